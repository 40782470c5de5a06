"""Saying "not interested" to a match hides it, and tells the recommender."""

from django.db import transaction

from frostlane.web.accounts.models import User
from frostlane.web.deals import history, sides
from frostlane.web.deals.models import Dismissal, Provider, Side, pairing
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import AnyListing, Cargo


def dismiss(user: User, cargo: Cargo, provider: Provider, side: str | None = None) -> Dismissal:
    acting = sides.acting(user, cargo.company_id, provider.company_id, side)
    with transaction.atomic():
        lock(cargo, provider)
        dismissal, new = Dismissal.objects.get_or_create(side=acting, **pairing(cargo, provider))
        if new and cargo.company_id != provider.company_id:
            history.note_signals("dismissal", [dismissal])
    return dismissal


def restore(user: User, cargo: Cargo, provider: Provider, side: str | None = None) -> None:
    acting = sides.acting(user, cargo.company_id, provider.company_id, side)
    with transaction.atomic():
        lock(cargo, provider)
        if dismissal := Dismissal.objects.filter(side=acting, **pairing(cargo, provider)).first():
            dismissal.delete()
            history.note_signals("dismissal", [dismissal], void=True)


def hidden_from(listing: AnyListing) -> dict[str, set[int]]:
    """The ids, by kind, of what this listing's owner has dismissed for it."""
    hidden: dict[str, set[int]] = {"cargo": set(), "trucks": set(), "stores": set()}
    if not isinstance(listing, Cargo):
        hidden["cargo"].update(listing.dismissals.filter(side=Side.PARTNER).values_list("cargo", flat=True))
        return hidden
    for truck_id, store_id in listing.dismissals.filter(side=Side.SHIPPER).values_list("truck", "store"):
        hidden["trucks" if truck_id else "stores"].add(truck_id or store_id)
    return hidden
