"""The cold stores and the cargo that wants one. Figures here rank and rule out; only the cold-store rule lets in."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from frostlane.freight.bodies import body_for_payload
from frostlane.freight.listings import Cargo, Place, Store
from frostlane.freight.packing import Atlas
from frostlane.freight.roads import Roads
from frostlane.freight.storage import pallets_to_store
from frostlane.matching.kernels.scores import road_km
from frostlane.matching.kernels.sketches import Single
from frostlane.matching.results import Want
from frostlane.matching.shelf import Shelf, Slots

# For ranking a store that states no rent. It is never shown as a price.
USUAL_RENT_FEN = 350


class _Sketch(NamedTuple):
    """Of a store or of a cargo's stay: a value each, or an array each."""

    place: Single
    min_c: Single
    max_c: Single
    first_day: Single
    last_day: Single
    pallets: Single
    rent_fen: Single = 0
    handling_fen: Single = 0
    per_km_fen: Single = 0


def _end_of(day: date, place: Place) -> float:
    return datetime.combine(day, time.max, ZoneInfo(place.zone)).timestamp()


def lanes_of(cargo: Iterable[Cargo]) -> NDArray[np.float64]:
    degrees: list[float] = []
    for one in cargo:
        degrees += one.origin.lat, one.origin.lon, one.destination.lat, one.destination.lon
    return np.array(degrees).reshape(-1, 4)


class Stock:
    def __init__(self, roads: Roads) -> None:
        self.stores: Shelf[Store] = Shelf(len(_Sketch._fields))
        self.cargo: Shelf[Cargo] = Shelf(len(_Sketch._fields))
        self._rules = roads.rules
        self._atlas = Atlas(roads)

    def put_stores(self, stores: Sequence[Store], companies: list[int]) -> None:
        sketches = [
            _Sketch(
                self._atlas.index(store.location),
                *store.temp.bounds_c,
                first_day=store.available_from.toordinal(),
                last_day=store.available_to.toordinal(),
                pallets=store.pallets,
                rent_fen=USUAL_RENT_FEN if store.price_per_pallet_day_fen is None else store.price_per_pallet_day_fen,
                handling_fen=store.handling_per_pallet_fen or 0,
            )
            for store in stores
        ]
        self.stores.put(stores, sketches, companies, [_end_of(store.available_to, store.location) for store in stores])

    def put_cargo(self, cargo: Sequence[Cargo], companies: list[int]) -> None:
        days = [(one.store_from or date.min, one.store_to or date.min) for one in cargo]
        sketches = [
            _Sketch(
                self._atlas.index(one.destination),
                *one.temp.bounds_c,
                first_day=first.toordinal(),
                last_day=last.toordinal(),
                pallets=pallets_to_store(one, self._rules),
                per_km_fen=body_for_payload(one.weight_kg).price_per_km_fen,
            )
            for one, (first, last) in zip(cargo, days, strict=True)
        ]
        until = [_end_of(first, one.destination) for one, (first, _) in zip(cargo, days, strict=True)]
        self.cargo.put(cargo, sketches, companies, until)

    def hopefuls(self, want: Want, slot: int) -> tuple[Slots, NDArray[np.float64]]:
        """The listings that may fit, and their scores if they do."""
        slots, km = self._within(want, slot, most_faults=0)
        store, stay = self._sides(want, slot, slots)
        days = stay.last_day - stay.first_day + 1
        price_km = stay.pallets * (days * store.rent_fen + store.handling_fen) / stay.per_km_fen
        # The shipper pays the price and drives there and back. The store earns the price, and near cargo is likelier.
        return slots, -price_km - 2 * km if want is Want.STORES else price_km - km

    def nearest_first(self, want: Want, slot: int) -> Slots:
        """The listings that may break just one rule."""
        slots, km = self._within(want, slot, most_faults=1)
        serials = (self.stores if want is Want.STORES else self.cargo).serials
        return slots[np.lexsort((serials[slots], km))]

    def lanes(self, slots: Slots) -> NDArray[np.float64]:
        return lanes_of(self.cargo.listings[slot] for slot in slots.tolist())

    def _sides(self, want: Want, slot: int, others: Slots | None = None) -> tuple[_Sketch, _Sketch]:
        own, other = (self.cargo, self.stores) if want is Want.STORES else (self.stores, self.cargo)
        asker = _Sketch(*own.sketches[slot])
        found = _Sketch(*other.sketches[slice(other.size) if others is None else others].T)
        return (found, asker) if want is Want.STORES else (asker, found)

    def _within(self, want: Want, slot: int, most_faults: int) -> tuple[Slots, NDArray[np.float64]]:
        """The listings that are not certain to break more rules than this, and how far away they are."""
        store, stay = self._sides(want, slot)
        faults = 2 * np.isinf(store.place + stay.place).astype(np.int8)
        faults += (store.min_c > stay.max_c) | (stay.min_c > store.max_c)
        faults += stay.pallets > store.pallets
        faults += (stay.last_day > store.last_day) | (stay.last_day < store.first_day)
        slots = np.flatnonzero(faults <= most_faults)
        ends, km = np.empty((2, len(slots)), np.int64), np.empty(len(slots))
        ends[0], ends[1] = (stay.place, store.place[slots]) if want is Want.STORES else (stay.place[slots], store.place)
        road_km(self._atlas.network, ends, km)
        kept = faults[slots] + (km > self._rules.store_radius_km) <= most_faults
        return slots[kept], km[kept]
