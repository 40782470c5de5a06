"""The exact best few of a board, found by judging only those whose ceiling could still place them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import signed
from frostlane.cf.kernels.select import EXACTLY, cutoff, in_stretches
from frostlane.cf.kernels.vectors import prefetch
from frostlane.freight.kernels.layout import Records, entry, inlined, inner
from frostlane.matching.kernels import ceilings, scores
from frostlane.matching.kernels.blocks import LANES, Blocks
from frostlane.matching.kernels.sketches import Packed, Scale

_FIRST_BLOCKS = 64
_VECTOR = 16
_LOWEST = float(np.finfo(np.float32).min)


class Question(NamedTuple):
    slot: int
    finds_trucks: bool
    score: int
    """`FOR_SHIPPER`, `FOR_CARRIER` or `NEARNESS`."""
    n: int
    within: float
    """How far below the n-th best score to look."""


class Barred(NamedTuple):
    """The listings that are not shown to the asker, whatever their score."""

    companies: NDArray[np.int32]
    company: int
    until: NDArray[np.float64]
    now_s: float
    slots: NDArray[np.int64]


@inlined
def is_allowed(barred: Barred, slot: int) -> bool:
    for hidden in barred.slots:
        if hidden == slot:
            return False
    return bool(barred.companies[slot] != barred.company and barred.until[slot] >= barred.now_s)


@kernel
def allowed(barred: Barred, slots: NDArray[np.int64]) -> NDArray[np.bool_]:
    mask = np.empty(len(slots), np.bool_)
    for place, slot in enumerate(slots):
        mask[place] = is_allowed(barred, slot)
    return mask


class Queue(NamedTuple):
    """Blocks or listings that wait their turn."""

    ceilings: NDArray[np.float32]
    numbers: NDArray[np.int32]


class Room(NamedTuple):
    """What a search works in. Each part has a place for every slot and every block, and `LANES` to spare."""

    blocks: Queue
    listings: Queue
    taken: NDArray[np.int32]
    line: NDArray[np.float32]
    trips: Records

    @classmethod
    def of_size(cls, size: int) -> Room:
        size = in_stretches(size)
        blocks, listings, spare = (Queue(np.empty(size, np.float32), np.empty(size, np.int32)) for _ in range(3))
        return cls(blocks, listings, spare.numbers, spare.ceilings, np.empty(size, scores.TRIP))


@inner
def _take_best(queue: Queue, size: int, about: int, floor: float, taken: NDArray[np.int32]) -> tuple[int, int]:
    """Move about so many of the highest to `taken`, and drop those below the floor. Returns how many, and the rest."""
    level = max(floor, cutoff(queue.ceilings, size, about, about // 4)[0]) if size > about else floor
    count = left = np.uint64(0)
    for ceiling, number in zip(queue.ceilings[:size], queue.numbers[:size]):  # noqa: B905
        taken[count] = queue.numbers[left] = number
        queue.ceilings[left] = ceiling
        count += np.uint64(ceiling >= level)
        left += np.uint64((ceiling >= floor) & (ceiling < level))
    return signed(count), signed(left)


@inlined
def _enqueue(queue: Queue, size: int, ceiling: float, number: int, floor: float) -> int:
    queue.ceilings[np.uint64(size)], queue.numbers[np.uint64(size)] = ceiling, number
    return size + (ceiling >= floor)


@entry
def search(
    packed: Packed, scale: Scale, blocks: Blocks, count: int, question: Question, barred: Barred, room: Room
) -> tuple[int, float]:
    """Fill `room.trips` with all that are within reach of the n-th best. Returns how many, and a score above the rest.

    Each round opens the blocks with the highest ceilings, and judges the listings with the highest, twice as many as
    the round before. What they score raises the floor under the next.
    """
    asker, n, line, trips = (question.slot, question.finds_trucks, question.score), question.n, room.line, room.trips
    floor, closed, waiting, judged = _LOWEST, signed(0), signed(0), signed(0)
    ceilings.of_blocks(packed, *asker, blocks.lows, blocks.highs, scale, line[:count])
    for block in range(count):
        closed = _enqueue(room.blocks, closed, line[block], block, floor if blocks.sizes[block] else np.inf)
    blocks_at_once, listings_at_once = signed(_FIRST_BLOCKS), n + n // 2
    while closed or waiting:
        opened, closed = _take_best(room.blocks, closed, blocks_at_once, floor, room.taken)
        for place, block in enumerate(room.taken[:opened]):
            _fetch(blocks, room.taken[min(place + 2, opened - 1)])
            size = blocks.sizes[block]
            ceilings.of_listings(packed, *asker, blocks.tables[block], scale, line[: -(-size // _VECTOR) * _VECTOR])
            for lane in range(size):
                waiting = _enqueue(room.listings, waiting, line[lane], blocks.members[block, lane], floor)
        taken, waiting = _take_best(room.listings, waiting, listings_at_once, floor, room.taken)
        first = judged
        for slot in room.taken[:taken]:
            trips[judged].slot = slot
            judged += is_allowed(barred, signed(slot))
        scores.judge(packed, *asker, scale, trips[first:judged])
        judged = _keep_from(trips[:judged], floor)
        if judged >= n:
            floor = max(floor, _nth_best(trips[:judged], n, line) - question.within)
        blocks_at_once, listings_at_once = 2 * blocks_at_once, 2 * listings_at_once
    return _keep_from(trips[:judged], floor), floor


@inlined
def _fetch(blocks: Blocks, block: int) -> None:
    fields = blocks.tables.shape[1]
    for lane in range(0, blocks.sizes[block], _VECTOR):
        prefetch(blocks.members, block * LANES + lane)
        for field in range(fields):
            prefetch(blocks.tables, (block * fields + field) * LANES + lane)


@inlined
def _nth_best(trips: Records, n: int, line: NDArray[np.float32]) -> float:
    for place, trip in enumerate(trips):
        line[place] = trip.score
    bound, least = cutoff(line, len(trips), n, EXACTLY)[0], np.inf
    for place, trip in enumerate(trips):
        least = min(least, trip.score if line[place] >= bound else np.inf)
    return least


@inlined
def _keep_from(trips: Records, floor: float) -> int:
    kept = 0
    for trip in trips:
        if trip.score >= floor:
            trips[kept] = trip
            kept += 1
    return kept
