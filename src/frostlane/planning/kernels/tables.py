"""Tables of cargo against trucks, and of stops against stops."""

import math

import numpy as np

from frostlane.freight.kernels.insertion import best_insertion, count_bits, nearest_miss
from frostlane.freight.kernels.layout import UNLIMITED, Network, Record, Records, Routes, entry
from frostlane.freight.kernels.roads import road


@entry
def fill_extra_m(network: Network, routes: Routes, cargo: Records, extra_m: Records) -> None:
    """By cargo and truck, the distance that the cargo would add. Infinite where it does not fit."""
    for index in range(len(cargo)):
        for slot in range(extra_m.shape[1]):
            fit = best_insertion(network, routes, slot, cargo[index], np.int64(UNLIMITED), np.int64(0))
            extra_m[index, slot] = fit.extra_m if fit.found else math.inf


@entry
def nearest_truck(network: Network, routes: Routes, slots: Records, cargo: Record) -> int:
    """Of some trucks that cannot take a cargo, the one that breaks the fewest rules, and then is least late."""
    best, best_rank = 0, (UNLIMITED, 0)
    for slot in slots:
        miss = nearest_miss(network, routes, slot, cargo)
        rank = count_bits(miss.faults), miss.late_s
        if rank < best_rank:
            best, best_rank = slot, rank
        if rank == (1, 0):
            break
    return best


@entry
def fill_remoteness(network: Network, nodes: Records, first: int, remoteness: Records, weight: float) -> None:
    """How far some stops are from all others, in seconds: the drive, and a part of the gap between their windows."""
    for row in range(len(remoteness)):
        place, opens, closes = nodes[first + row, 0], nodes[first + row, 1], nodes[first + row, 2]
        for other in range(len(nodes)):
            gap = max(0, opens - nodes[other, 2], nodes[other, 1] - closes)
            remoteness[row, other] = road(network, place, nodes[other, 0])[1] + weight * gap
        remoteness[row, first + row] = -1
