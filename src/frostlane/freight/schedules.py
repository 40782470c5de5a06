"""A truck's stops with their times and loads: what the route rule says about a route."""

from dataclasses import dataclass
from datetime import datetime

from frostlane.freight.listings import Place, Stop, TempRange
from frostlane.freight.rules import Caution, Violation


@dataclass(frozen=True, slots=True, kw_only=True)
class Load:
    """What one compartment holds on one leg."""

    cargo_ids: tuple[str, ...]
    weight_kg: int
    volume_l: int
    pallets: int
    temp: TempRange | None
    """The temperatures that suit the compartment and all that is in it. None if there are none."""
    setpoint_c: float | None
    """None when it is empty, or when nothing in it states a temperature."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Visit:
    """One stop. Its times are local to its place."""

    stop: Stop
    place: Place
    distance_m: int
    """Of the leg that leads here."""
    rest_s: int
    """Breaks and rests on that leg."""
    arrives_at: datetime
    starts_at: datetime
    leaves_at: datetime
    loads: tuple[Load, ...]
    """By compartment, on the leg that leaves here."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    visits: tuple[Visit, ...]
    leaves_at: datetime
    """From the truck's own location."""
    finishes_at: datetime
    """The end of the last stop, or the arrival home of a truck that must return."""
    distance_m: int
    """All of it: with `empty_m`, and the way home of a truck that must return."""
    empty_m: int
    rest_s: int
    """All the breaks and rests on the road."""
    violations: tuple[Violation, ...]
    warnings: tuple[Caution, ...]

    @property
    def feasible(self) -> bool:
        return not self.violations
