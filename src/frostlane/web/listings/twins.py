"""Twins are listings of one company's truck or room whose times overlap. Only one of them may hold bookings.

Nobody proves that a plate is theirs, so another company's listing is never a twin: it could block this one, and learn
when it is booked.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from frostlane.web.batches import batches
from frostlane.web.listings.models import Store, Truck


def are_twins(one: Truck | Store, other: Truck | Store) -> bool:
    if not one.asset or (one.company_id, one.asset) != (other.company_id, other.asset) or one.pk == other.pk:
        return False
    start: Any = max(one.available_from, other.available_from)
    end = min(one.available_to, other.available_to)
    # A room's last day is one of its days.
    return bool(start <= end if isinstance(one, Store) else start < end)


def twins_of(listings: Sequence[Truck | Store]) -> dict[int, list[int]]:
    """For each of these listings of one kind, the ids of its twins. An edit that is not saved yet counts."""
    same_asset: dict[str, list[Truck | Store]] = defaultdict(list)
    for assets in batches({listing.asset for listing in listings} - {""}):
        since = min(listing.available_from for listing in listings)
        rows: Any = type(listings[0]).objects.filter(asset__in=assets, available_to__gte=since)
        for row in rows.only("company", "asset", "available_from", "available_to"):
            same_asset[row.asset].append(row)
    return {one.pk: [other.pk for other in same_asset[one.asset] if are_twins(one, other)] for one in listings}
