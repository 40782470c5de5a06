"""The one lock under which capacity is checked and sold."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from frostlane.web.accounts.models import Company
from frostlane.web.listings.models import AnyListing, Cargo, Store, Truck


def lock(*listings: AnyListing, assets: Iterable[str] = ()) -> None:
    """Hold these listings until the transaction ends, and read them afresh.

    An UPDATE locks a row on every database, which SELECT FOR UPDATE does not. Rows are taken in one order, so two
    callers cannot deadlock. Every current listing of the same truck or room (and of `assets`) is held too: of two
    rival transactions the later one sees both listings, so they always meet on one row.
    """
    if not transaction.get_connection().in_atomic_block:
        raise transaction.TransactionManagementError("A lock lasts as long as a transaction, and there is none.")
    for model in (Truck, Store, Cargo):
        own = [listing for listing in listings if isinstance(listing, model)]
        keys = {listing.pk for listing in own}
        shared = {*assets, *(getattr(listing, "asset", "") for listing in own)} - {""}
        if shared and model is not Cargo:
            current: QuerySet[Any] = model.objects.filter(expires_at__gt=timezone.now())
            keys.update(current.filter(asset__in=shared).values_list("pk", flat=True))
        for key in sorted(keys):
            model.objects.filter(pk=key).update(version=F("version") + 1)
    for listing in listings:
        listing.refresh_from_db()


def take_turn(company: Company) -> None:
    """Make one company's posts wait for each other, so that a double click finds what the first click stored.

    Call it before any insert: on MySQL an insert shares the company's row, and two sharers who then want it deadlock.
    """
    Company.objects.filter(pk=company.pk).update(verified=F("verified"))
