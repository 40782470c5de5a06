"""What a plan comes to. Costs and emissions are estimates."""

from collections.abc import Iterable
from dataclasses import dataclass

from frostlane.freight.listings import Stop
from frostlane.freight.rules import Violation
from frostlane.freight.schedules import Schedule
from frostlane.planning.problem import Plan
from frostlane.text import Text

BASELINE = Text(
    "Estimated against sending each load alone, on the same kind of truck, from where this one last stood empty."
)


@dataclass(frozen=True, slots=True)
class Footprint:
    distance_m: int = 0
    cost_fen: int = 0
    co2e_g: int = 0

    def __add__(self, other: Footprint) -> Footprint:
        return Footprint(self.distance_m + other.distance_m, self.cost_fen + other.cost_fen, self.co2e_g + other.co2e_g)

    def __sub__(self, other: Footprint) -> Footprint:
        return self + Footprint(-other.distance_m, -other.cost_fen, -other.co2e_g)


def _summed(footprints: Iterable[Footprint]) -> Footprint:
    return Footprint(*map(sum, zip(*((one.distance_m, one.cost_fen, one.co2e_g) for one in footprints), strict=True)))


@dataclass(frozen=True, slots=True, kw_only=True)
class Share:
    """One load's part of a trip, by its mass times its own direct distance."""

    cargo: str
    booked: bool
    """It was on the truck before this plan."""
    fraction: float
    part: Footprint
    alone: Footprint
    """If it were sent alone: see `BASELINE`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TripSummary:
    """A trip without its schedule, which is nine tenths of its size."""

    truck: str
    feasible: bool
    total: Footprint
    """Of the whole trip, with its booked stops and empty legs."""
    shares: tuple[Share, ...]
    revenue_fen: int
    """The prices of the loads that the plan adds, as far as they have one."""
    added_cost_fen: int
    """Beyond what the truck would have spent anyway, on its booked stops or on a way home that it must drive."""

    @property
    def added(self) -> tuple[str, ...]:
        return tuple(share.cargo for share in self.shares if not share.booked)

    @property
    def saving(self) -> Footprint:
        return _summed(share.alone for share in self.shares) - self.total


@dataclass(frozen=True, slots=True, kw_only=True)
class Trip(TripSummary):
    schedule: Schedule
    """Its violations are those that the plan causes."""

    @property
    def stops(self) -> tuple[Stop, ...]:
        return tuple(visit.stop for visit in self.schedule.visits)


@dataclass(frozen=True, slots=True)
class LeftOut:
    cargo: str
    reasons: tuple[Violation, ...]
    """From the trucks that come nearest to taking it. Each sentence names its truck."""
    trucks: tuple[str, ...] = ()
    """The ids of those trucks, unless a pin left no choice."""

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(reason.code for reason in self.reasons))


@dataclass(frozen=True, slots=True, kw_only=True)
class Outline:
    """Enough of a result for its totals and for editing it. Cargo that is left out may lack its reasons."""

    plan: Plan
    trips: tuple[TripSummary, ...]
    unplanned: tuple[LeftOut, ...]

    @property
    def feasible(self) -> bool:
        return all(trip.feasible for trip in self.trips)

    @property
    def loads(self) -> int:
        return sum(len(trip.added) for trip in self.trips)

    @property
    def total(self) -> Footprint:
        return _summed(trip.total for trip in self.trips)

    @property
    def saving(self) -> Footprint:
        """See `BASELINE`."""
        return _summed(share.alone for trip in self.trips for share in trip.shares) - self.total

    @property
    def revenue_fen(self) -> int:
        return sum(trip.revenue_fen for trip in self.trips)

    @property
    def profit_fen(self) -> int:
        """What planning maximises, once pinned cargo and cargo without a price are aboard."""
        return self.revenue_fen - sum(trip.added_cost_fen for trip in self.trips)


@dataclass(frozen=True, slots=True, kw_only=True)
class Result(Outline):
    trips: tuple[Trip, ...]
    iterations: int = 0
    interrupted: bool = False

    @property
    def outline(self) -> Outline:
        return Outline(plan=self.plan, trips=self.trips, unplanned=self.unplanned)
