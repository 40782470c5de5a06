"""Listings of one kind in numbered slots, each with a column of figures that can be scanned."""

from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from frostlane.freight.growing import grown
from frostlane.freight.listings import Cargo, Store, Truck
from frostlane.matching.kernels.sketches import Table

L = TypeVar("L", Cargo, Truck, Store)
Slots = NDArray[np.int64]


class Shelf(Generic[L]):
    """A slot is reused once it is free. Its column then reads minus infinity, which means "expired" to every scan."""

    def __init__(self, fields: int) -> None:
        self.slots: dict[str, int] = {}
        self.listings: dict[int, L] = {}
        self.table: Table = np.zeros((fields, 0), np.float32)
        self.companies = np.zeros(0, np.int32)
        self.serials = np.zeros(0, np.int64)
        """The order in which the listings first came, which breaks ties."""
        self.until = np.zeros(0, np.float64)
        """When each expires, in Unix seconds."""
        self._free: list[int] = []
        self._arrivals = 0

    @property
    def size(self) -> int:
        """How many slots have ever been used."""
        return len(self.slots) + len(self._free)

    def put(
        self, listings: Sequence[L], columns: Sequence[Sequence[float]], companies: list[int], until: list[float]
    ) -> list[int]:
        needed = self.size + len(listings)
        if needed > len(self.until):
            self._widen(needed)
        slots = [self._slot_for(listing.id) for listing in listings]
        self.listings.update(zip(slots, listings, strict=True))
        self.table[:, slots] = np.array(columns, np.float32).T
        self.companies[slots], self.until[slots] = companies, until
        return slots

    def remove(self, listing_id: str) -> int | None:
        slot = self.slots.pop(listing_id, None)
        if slot is not None:
            del self.listings[slot]
            self.table[:, slot] = self.until[slot] = -np.inf
            self._free.append(slot)
        return slot

    def expired(self, now_s: float) -> list[str]:
        until = self.until[: self.size]
        return [self.listings[slot].id for slot in np.flatnonzero((until < now_s) & (until > -np.inf)).tolist()]

    def _widen(self, slots: int) -> None:
        self.until = grown(self.until, slots)
        self.companies, self.serials = grown(self.companies, len(self.until)), grown(self.serials, len(self.until))
        # An odd number of cache lines, or the rows would all compete for the same few places in the cache.
        self.table = grown(self.table, 16 * (len(self.until) // 16 + 1 | 1), axis=1)

    def _slot_for(self, listing_id: str) -> int:
        if listing_id not in self.slots:
            slot = self._free.pop() if self._free else self.size
            self.slots[listing_id], self.serials[slot] = slot, self._arrivals
            self._arrivals += 1
        return self.slots[listing_id]
