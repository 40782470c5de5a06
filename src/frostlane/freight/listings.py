"""What is traded: cargo, trucks and cold stores, and the deals that came of them.

Quantities are integers with the unit in the name. Times carry a zone. None means "not stated".
"""

import math
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Literal

CHINA_ZONE = "Asia/Shanghai"


@dataclass(frozen=True, slots=True)
class Place:
    name: str
    lat: float
    lon: float
    zone: str = CHINA_ZONE
    code: str = ""
    """The six-digit Chinese division code (province, city, county), or empty for bare coordinates."""
    approximate: bool = False
    """The division has no position of its own, so this is its parent's."""


@dataclass(frozen=True, slots=True)
class TempRange:
    """A closed range in °C. None is an open end: "−18 or colder" is `TempRange(None, -18)`."""

    min_c: float | None = None
    max_c: float | None = None

    @property
    def bounds_c(self) -> tuple[float, float]:
        return -math.inf if self.min_c is None else self.min_c, math.inf if self.max_c is None else self.max_c

    def shared_with(self, other: TempRange) -> TempRange | None:
        """The temperatures inside both ranges, or None if there are none."""
        low = max((c for c in (self.min_c, other.min_c) if c is not None), default=None)
        high = min((c for c in (self.max_c, other.max_c) if c is not None), default=None)
        return None if low is not None and high is not None and low > high else TempRange(low, high)

    def __str__(self) -> str:
        if self.min_c is None:
            return "–" if self.max_c is None else f"≤ {self.max_c:g} °C"
        if self.max_c is None:
            return f"≥ {self.min_c:g} °C"
        return f"{self.min_c:g} °C" if self.min_c == self.max_c else f"{self.min_c:g} ~ {self.max_c:g} °C"


@dataclass(frozen=True, slots=True, kw_only=True)
class Cargo:
    """货源. Its windows bound the start of loading and unloading."""

    id: str
    company: str = ""
    origin: Place
    destination: Place
    goods: str
    """The name as the shipper typed it."""
    weight_kg: int
    volume_l: int | None = None
    pallets: int | None = None
    temp: TempRange
    pickup_from: datetime
    pickup_to: datetime
    deliver_from: datetime | None = None
    deliver_by: datetime | None = None
    price_fen: int | None = None
    whole_truck: bool = False
    halal: bool = False
    sealed: bool = False
    mixing_override: bool = False
    """A dispatcher has waived the "kept apart" rules for this load. The "never" rules still hold."""
    store_from: date | None = None
    store_to: date | None = None
    """With `store_from`, the days (inclusive) on which it wants a cold store near its destination."""
    storage_only: bool = False
    """It wants a cold store and no truck. Its origin is then its destination."""
    note: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Compartment:
    payload_kg: int
    volume_l: int | None = None
    pallets: int | None = None
    temp: TempRange
    """The range within which its one setpoint can be set."""


@dataclass(frozen=True, slots=True)
class Stop:
    cargo: Cargo
    action: Literal["pickup", "delivery"]
    compartment: int = 0
    done_at: datetime | None = None
    """When the truck finished this stop. Done stops lead the list, and nothing can be put before them."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Truck:
    """车源. It is empty at `location` from `available_from`, and must be finished by `available_to`."""

    id: str
    company: str = ""
    location: Place
    heading_to: Place | None = None
    """Where it would like to end up: a wish, unless `must_return` makes it a rule."""
    must_return: bool = False
    compartments: tuple[Compartment, ...]
    available_from: datetime
    available_to: datetime
    drivers: int = 1
    price_per_km_fen: int | None = None
    fixed_cost_fen: int | None = None
    """What it costs to use the truck at all."""
    length_cm: int | None = None
    plate: str = ""
    stops: tuple[Stop, ...] = ()
    """The stops already booked, in driving order."""
    note: str = ""

    @property
    def payload_kg(self) -> int:
        return sum(compartment.payload_kg for compartment in self.compartments)


@dataclass(frozen=True, slots=True)
class Stay:
    """A cargo booked into a cold store, both days inclusive."""

    cargo: Cargo
    first_day: date
    last_day: date
    pallets: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Store:
    """库源: one cold room, with one setpoint."""

    id: str
    company: str = ""
    location: Place
    temp: TempRange
    pallets: int
    available_from: date
    available_to: date
    price_per_pallet_day_fen: int | None = None
    handling_per_pallet_fen: int | None = None
    """In and out together."""
    dock_opens: time | None = None
    dock_closes: time | None = None
    closed_weekdays: frozenset[int] = frozenset()
    """Days on which nothing goes in or out; Monday is 0."""
    stays: tuple[Stay, ...] = ()
    note: str = ""


Listing = Cargo | Truck | Store


@dataclass(frozen=True, slots=True, kw_only=True)
class PastDeal:
    """One thing that happened between a shipper and a carrier or cold store. Preference is learned from these."""

    booked_at: datetime
    shipper: str
    partner: str
    kind: Literal["carrier", "store"] = "carrier"
    origin: Place | None = None
    destination: Place | None = None
    signal: Literal["booking", "offer", "dismissal"] = "booking"
    """An offer is weaker evidence than a booking; a dismissal ("not interested") counts against."""
    stars: float | None = None
    """What the shipper gave the partner, 1 to 5."""
    stars_for_shipper: float | None = None
    on_time: bool | None = None
    price_fen: int | None = None
