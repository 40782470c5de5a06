"""Listings of one kind in numbered slots, each with a row of figures that can be scanned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from frostlane.freight.growing import grown
from frostlane.freight.listings import Cargo, Store, Truck
from frostlane.matching.kernels import blocks
from frostlane.matching.kernels.blocks import Blocks

Slots = NDArray[np.int64]


class Shelf[L: (Cargo, Truck, Store)]:
    """A slot is reused once it is free. Its row then reads minus infinity, which means "expired" to every scan."""

    def __init__(self, fields: int) -> None:
        self.slots: dict[str, int] = {}
        self.listings: dict[int, L] = {}
        self.sketches = np.zeros((0, fields), np.float32)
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
        self, listings: Sequence[L], sketches: Sequence[Sequence[float]], companies: list[int], until: list[float]
    ) -> list[int]:
        needed = self.size + len(listings)
        if needed > len(self.until):
            self._widen(needed)
        slots = [self._slot_for(listing.id) for listing in listings]
        self.listings.update(zip(slots, listings, strict=True))
        self.sketches[slots], self.companies[slots], self.until[slots] = sketches, companies, until
        return slots

    def remove(self, listing_id: str) -> int | None:
        slot = self.slots.pop(listing_id, None)
        if slot is not None:
            del self.listings[slot]
            self.sketches[slot] = self.until[slot] = -np.inf
            self._free.append(slot)
        return slot

    def expired(self, now_s: float) -> list[str]:
        until = self.until[: self.size]
        return [self.listings[slot].id for slot in np.flatnonzero((until < now_s) & (until > -np.inf)).tolist()]

    def _widen(self, slots: int) -> None:
        self.until = grown(self.until, slots)
        self.companies, self.serials = grown(self.companies, len(self.until)), grown(self.serials, len(self.until))
        self.sketches = grown(self.sketches, len(self.until))

    def _slot_for(self, listing_id: str) -> int:
        if listing_id not in self.slots:
            slot = self._free.pop() if self._free else self.size
            self.slots[listing_id], self.serials[slot] = slot, self._arrivals
            self._arrivals += 1
        return self.slots[listing_id]


class SortedShelf[L: (Cargo, Truck, Store)](Shelf[L]):
    """It also keeps similar sketches together. `weights` are the points that a unit of each field is worth."""

    def __init__(self, weights: Sequence[float]) -> None:
        super().__init__(fields := len(weights))
        self._weights = np.array(weights, np.float64)
        self.block_count = 1
        self.blocks = Blocks(
            nodes=np.array([(blocks.LEAF, 0, 0)], blocks.NODE),
            tables=np.zeros((1, fields, blocks.LANES), np.float32),
            members=np.zeros((1, blocks.LANES), np.int64),
            sizes=np.zeros(1, np.int32),
            lows=np.zeros((fields, 1), np.float32),
            highs=np.zeros((fields, 1), np.float32),
            places=np.zeros(0, np.int32),
        )

    def put(
        self, listings: Sequence[Any], sketches: Sequence[Sequence[float]], companies: list[int], until: list[float]
    ) -> list[int]:
        slots = super().put(listings, sketches, companies, until)
        self.blocks = self.blocks._replace(places=grown(self.blocks.places, self.size))
        waiting = np.array(slots, np.int64)
        while True:
            self.block_count, done = blocks.put_in(self.blocks, self.block_count, self.sketches, self._weights, waiting)
            if not len(waiting := waiting[done:]):
                return slots
            self._add_spare_blocks()

    def remove(self, listing_id: str) -> int | None:
        if (slot := super().remove(listing_id)) is not None:
            blocks.take_out(self.blocks, self.sketches, slot)
        return slot

    def _add_spare_blocks(self) -> None:
        # An odd number of cache lines, or the rows of a range would all compete for the same few places in the cache.
        old, count = self.blocks, 16 * (self.block_count // 8 + 1 | 1)
        tables, members, sizes = (grown(by_block, count) for by_block in (old.tables, old.members, old.sizes))
        lows, highs = (grown(by_field, count, axis=1) for by_field in (old.lows, old.highs))
        self.blocks = Blocks(grown(old.nodes, 2 * len(sizes)), tables, members, sizes, lows, highs, old.places)
