"""The one lock under which capacity is checked and sold."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from frostlane.web.batches import batches
from frostlane.web.listings.models import AnyListing, Cargo, Store, Truck


def lock(*listings: AnyListing, asset: str = "") -> None:
    """Hold these listings until the transaction ends, and read them afresh.

    `asset` is a truck or room that an edit is about to move one of them to.
    """
    for model in (Truck, Store, Cargo):
        if own := [listing for listing in listings if isinstance(listing, model)]:
            hold(model, [listing.pk for listing in own], [(own[0].company_id, asset)] if asset else ())
    for listing in listings:
        rows: Any = type(listing).objects.select_related("company", *listing.places)
        listing.refresh_from_db(from_queryset=rows)


def hold(model: type[AnyListing], keys: Iterable[int], assets: Collection[tuple[int, str]] = ()) -> None:
    """Hold listings of one kind. Call it for trucks, then stores, then cargo, so that two callers cannot deadlock.

    Every current listing of the same truck or room is held too: of two rival transactions the later one sees both
    listings, so they always meet on one row.
    """
    if not transaction.get_connection().in_atomic_block:
        raise transaction.TransactionManagementError("A lock lasts as long as a transaction, and there is none.")
    keys, held = set(keys), set[int]()
    # Asked again once they are held, because a listing may have been given another plate while this waited for it.
    while wanted := (keys if model is Cargo else keys | _sharing_an_asset(model, keys, assets)) - held:
        for some in batches(sorted(wanted)):
            _take(model.objects.filter(pk__in=some))
        held |= wanted


def _take(rows: Any) -> None:
    """An UPDATE locks a row on every database, which SELECT FOR UPDATE does not."""
    if transaction.get_connection().vendor == "postgresql":
        # MySQL updates in the order of the keys, and PostgreSQL in whichever order the rows lie.
        list(rows.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    rows.update(version=F("version") + 1)


def _sharing_an_asset(model: Any, keys: set[int], more: Collection[tuple[int, str]]) -> set[int]:
    assets, found = set(more), set()
    for some in batches(keys):
        assets.update(model.objects.filter(~Q(asset=""), pk__in=some).values_list("company", "asset"))
    for names in batches({name for _company, name in assets}):
        current = model.objects.filter(asset__in=names, expires_at__gt=timezone.now())
        found |= {pk for pk, *whose in current.values_list("pk", "company", "asset") if tuple(whose) in assets}
    return found
