"""Finding the listing on the board that a row of a sheet is, or is a changed form of."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from operator import attrgetter

from django.utils import timezone

from frostlane.freight.listings import Cargo, Listing, Store, Truck
from frostlane.freight.names import identifying_plate, plain_plate
from frostlane.web.accounts.models import Company
from frostlane.web.batches import batches
from frostlane.web.listings.models import KINDS, AnyListing

_NOT_TERMS = {"id", "company", "note", "stops", "stays", "mixing_override"}
_TERMS = {
    kind: attrgetter(*(field.name for field in dataclasses.fields(kind) if field.name not in _NOT_TERMS))
    for kind in (Cargo, Truck, Store)
}
# Enough to tell, without loading a listing, that no row of the sheet can have its terms.
_OUTLINE = {
    "cargo": ("origin.name", "weight_kg", "pickup_from"),
    "trucks": ("location.name", "payload_kg", "available_from"),
    "stores": ("location.name", "pallets"),
}


def terms_of(listing: Listing) -> tuple[Hashable, ...]:
    terms: tuple[Hashable, ...] = _TERMS[type(listing)](listing)
    return terms


def split_id(typed: str) -> tuple[str, int | None]:
    """An export adds the site's own number, as `#12#`, to an id that would not name one listing."""
    found = re.fullmatch(r"(.*)#([0-9]{1,15})#", typed, re.DOTALL)
    return (found[1], int(found[2])) if found else (typed, None)


def exported_id(reference: str, pk: int) -> str:
    return f"{reference}#{pk}#"


class Board:
    """A company's unexpired listings that resemble some row. Each can be claimed by one row only."""

    def __init__(self, company: Company, kind: str, rows: Sequence[Listing], claimed: Collection[int]) -> None:
        self._by_terms: dict[Hashable, list[AnyListing]] = defaultdict(list)
        self._by_name: dict[Hashable, list[tuple[AnyListing, Listing]]] = defaultdict(list)
        self._claimed: set[int] = set()
        for pks in batches([pk for pk in _resembling(company, kind, rows) if pk not in claimed]):
            for listing in KINDS[kind].objects.for_page().filter(pk__in=pks).order_by("pk"):
                terms = listing.to_domain()
                self._by_terms[terms_of(terms)].append(listing)
                for name in (listing.pk, listing.reference, _asset(terms)):
                    self._by_name[name].append((listing, terms))

    def claim_same(self, row: Listing) -> AnyListing | None:
        reference, _pk = split_id(row.id)
        same = self._by_terms.get(terms_of(row), []) if self._by_terms else []
        # Its namesake first, or it could take the only listing that a later row matches.
        namesake = self._claim([one for one in same if one.reference == reference])
        return namesake or self._claim([one for one in same if not reference or not one.reference])

    def claim_changed(self, row: Listing) -> AnyListing | None:
        reference, pk = split_id(row.id)
        named = self._by_name.get(name, []) if self._by_name and (name := pk or reference or _asset(row)) else []
        return self._claim([one for one, terms in named if not one.closed_at and (pk or _same_occasion(row, terms))])

    def _claim(self, listings: list[AnyListing]) -> AnyListing | None:
        found = next((listing for listing in listings if listing.pk not in self._claimed), None)
        if found:
            self._claimed.add(found.pk)
        return found


def _resembling(company: Company, kind: str, rows: Sequence[Listing]) -> list[int]:
    unexpired = KINDS[kind].objects.filter(company=company, expires_at__gt=timezone.now()).order_by("pk")
    outline = attrgetter(*_OUTLINE[kind])
    outlines = set(map(outline, rows))
    names = {name for row in rows for name in split_id(row.id) if name}
    plates = {_asset(row) for row in rows if isinstance(row, Truck)} - {None}
    columns = [name.replace(".", "__") for name in _OUTLINE[kind]]
    listed = unexpired.values_list("pk", "reference", "plate" if kind == "trucks" else "reference", *columns)
    return [
        pk
        for pk, reference, plate, *rest in listed.iterator()
        if pk in names or reference in names or tuple(rest) in outlines or (plates and (plain_plate(plate),) in plates)
    ]


def _asset(listing: Listing) -> Hashable:
    """What tells a truck or a room where the sheet gives no id. Two loads may be alike in everything."""
    if isinstance(listing, Truck) and (plate := identifying_plate(listing.plate)):
        return (plate,)
    return (listing.location, listing.temp, listing.pallets) if isinstance(listing, Store) else None


def _same_occasion(row: Listing, posted: Listing) -> bool:
    """Firms use an id again from one day to the next, so an id alone does not make it the same listing."""
    if isinstance(row, Cargo) and isinstance(posted, Cargo):
        same_lane = (row.origin, row.destination, row.goods) == (posted.origin, posted.destination, posted.goods)
        return same_lane or row.pickup_from.date() == posted.pickup_from.date()
    if isinstance(row, Truck) and isinstance(posted, Truck):
        return row.available_from < posted.available_to and posted.available_from < row.available_to
    if isinstance(row, Store) and isinstance(posted, Store):
        return row.available_from <= posted.available_to and posted.available_from <= row.available_to
    return False
