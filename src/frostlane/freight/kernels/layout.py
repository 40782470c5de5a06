"""How places, cargo and trucks lie in memory for the route rule. Times are Unix seconds, and distances metres.

A truck's route is a run of rows in `Routes.stops`: row 0 is where it starts, row `last` where it ends, and the rows
between are pickups and deliveries. Beside each row, `Routes.rooms` holds what is still free in each compartment on the
leg that leaves it. Nothing is aboard after row 0, so that row's rooms describe the empty truck.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from frostlane._compiled import kernel

type Record = Any
type Records = NDArray[Any]

# These kernels allocate nothing, so they are built without reference counting, which would cost more than their work.
entry = kernel(_nrt=False, no_cfunc_wrapper=True)
# Callable from other kernels only: leaving out the Python wrapper halves the time to compile them.
inner = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
inlined = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)

UNLIMITED = 1 << 50
NOWHERE = -1

# What a row is. At `WISH`, the way there counts as distance but has no deadline.
START, PICKUP, DELIVERY, END, WISH = range(5)

# The rules that a placement can break, as bits.
TEMPERATURE, WEIGHT, VOLUME, PALLETS, TIME, GOODS = (1 << bit for bit in range(6))

# The traits of goods that matter throughout the truck. Higher bits matter only within a compartment.
TRUCK_WIDE = 0xFF
NO_COMMODITY, MIXED_COMMODITIES = 0, -1


def record_type(**names_by_type: str) -> np.dtype[np.void]:
    return np.dtype([(name, kind) for kind, names in names_by_type.items() for name in names.split()], align=True)


# A unit vector, and the rows of the operator's distance table that stand for this place and for its city.
POINT = record_type(f8="x y z", i4="anchor city_anchor")

CARGO = record_type(
    i8="pickup_from pickup_to deliver_from deliver_by weight_kg volume_l pallets commodity",
    i4="origin destination pickup_s delivery_s traits shuns",
    f4="min_c max_c",
)

# Rows up to `done` have happened. Nothing can be put before row `fixed`, to which the truck is already on its way.
TRUCK = record_type(i8="first_stop first_room last compartments done fixed break_after_s break_s rest_after_s rest_s")

# `due` is the end of the window, and `closes` the same unless the stop was already late when it was packed.
# `latest` is the last start that keeps all later rows on time if no rest falls due. The leg is the one that leaves.
STOP = record_type(
    i8="opens due closes latest arrives_at leaves_at",
    i4="place service_s leg_m leg_s since_break_s since_rest_s cargo",
    i2="kind compartment",
)

ROOM = record_type(i8="weight_kg volume_l pallets commodity traits", f4="min_c max_c")


class Network(NamedTuple):
    """Distances and driving times: read from `table` where there is one, otherwise estimated from `points`."""

    table: NDArray[np.int32]
    """Metres and seconds, by origin and destination."""
    points: Records
    real_pairs: NDArray[np.int64]
    """Sorted, each `anchor << 32 | anchor`."""
    real_surplus_m: NDArray[np.int64]
    """By how much each pair's real distance exceeds its estimate."""
    road_factor: float
    seconds_per_m: float
    town_m: float
    town_seconds_per_m: float


class Routes(NamedTuple):
    trucks: Records
    stops: Records
    rooms: Records
