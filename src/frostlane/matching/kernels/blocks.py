"""Sketches that are alike, kept together in blocks, so that a search can pass over a whole block at once.

The blocks are the leaves of a k-d tree, and a full one is split in two. The tree only says where a new sketch goes.
Each block's range comes from its members, so a poor split costs time and never a match.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from frostlane.cf.kernels.rows import signed
from frostlane.freight.kernels.layout import Record, Records, entry, inner, record_type
from frostlane.matching.kernels.sketches import Table

LANES = 32
LEAF, BY_CHANCE = -1, -2

# A leaf's `next` is its block. Otherwise it is the node for values up to `at` in `field`, and the other node follows.
NODE = record_type(i8="field next", f4="at")


class Blocks(NamedTuple):
    nodes: Records
    tables: NDArray[np.float32]
    """A table for each block, with a column for each of its members."""
    members: NDArray[np.int64]
    sizes: NDArray[np.int32]
    lows: Table
    """The least of each field, with a column for each block."""
    highs: Table
    places: NDArray[np.int32]
    """By slot: block × `LANES` + lane + 1, or 0 for a slot that is in no block."""


@inner
def _side(node: Record, sketches: Table, slot: int) -> int:
    if node.field == BY_CHANCE:
        return int(slot * node.next * 0x9E3779B1 >> 31 & 1)  # A hash of the slot, and another for each node.
    return int(sketches[slot, node.field] > node.at)


@inner
def _append(blocks: Blocks, block: int, sketches: Table, slot: int) -> None:
    lane = blocks.sizes[block]
    for field in range(sketches.shape[1]):
        value = blocks.tables[block, field, lane] = sketches[slot, field]
        blocks.lows[field, block] = min(blocks.lows[field, block], value) if lane else value
        blocks.highs[field, block] = max(blocks.highs[field, block], value) if lane else value
    blocks.members[block, lane], blocks.places[slot] = slot, block * LANES + lane + 1
    blocks.sizes[block] += 1


@inner
def _choose_cut(node: Record, table: Table, weights: NDArray[np.float64]) -> None:
    """At the mean of the field that varies most. That keeps a cluster whole, where the median would halve it."""
    node.field, widest = BY_CHANCE, 0.0
    for field in range(len(weights)):
        mean = spread = 0.0
        for value in table[field]:
            mean += value / LANES
        for value in table[field]:
            spread += (weights[field] * (value - mean)) ** 2
        # Under a point, the mean might round to the greatest value, and then nothing would be cut off.
        if spread > max(widest, LANES * (1 + weights[field] * abs(mean) * 1e-6) ** 2):
            node.field, node.at, widest = field, mean, spread


@inner
def _split(blocks: Blocks, count: int, leaf: int, sketches: Table, weights: NDArray[np.float64]) -> None:
    node, halves = blocks.nodes[leaf], (blocks.nodes[leaf].next, count)
    _choose_cut(node, blocks.tables[halves[0]], weights)
    node.next = 2 * count - 1
    for side in range(2):
        blocks.nodes[node.next + side].field, blocks.nodes[node.next + side].next = LEAF, halves[side]
        blocks.sizes[halves[side]] = 0
    # In place: a member that stays moves to an earlier lane, or to its own.
    for lane in range(LANES):
        slot = blocks.members[halves[0], lane]
        _append(blocks, halves[_side(node, sketches, slot)], sketches, slot)


@entry
def take_out(blocks: Blocks, sketches: Table, slot: int) -> None:
    if blocks.places[slot]:
        block = (blocks.places[slot] - 1) // LANES
        size, blocks.sizes[block], blocks.places[slot] = blocks.sizes[block], 0, 0
        for lane in range(size):
            if blocks.members[block, lane] != slot:
                _append(blocks, block, sketches, blocks.members[block, lane])


@entry
def put_in(
    blocks: Blocks, count: int, sketches: Table, weights: NDArray[np.float64], slots: NDArray[np.int64]
) -> tuple[int, int]:
    """Returns how many blocks are now in use, and how many of the slots were placed before the spare blocks ran out.

    `sketches` has a row for each slot, and `weights` says how many points a unit of each field is roughly worth.
    """
    for done, slot in enumerate(slots):
        take_out(blocks, sketches, slot)
        at = signed(0)
        while blocks.nodes[at].field != LEAF or blocks.sizes[blocks.nodes[at].next] == LANES:
            if blocks.nodes[at].field == LEAF:
                if count == len(blocks.sizes):
                    return count, done
                _split(blocks, count, at, sketches, weights)
                count += 1
            at = blocks.nodes[at].next + _side(blocks.nodes[at], sketches, slot)
        _append(blocks, blocks.nodes[at].next, sketches, slot)
    return count, len(slots)
