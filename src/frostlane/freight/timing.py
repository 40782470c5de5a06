"""Reading a schedule off a route that the kernels have timed."""

import functools
from collections.abc import Set
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from frostlane.freight import cautions, faults
from frostlane.freight.listings import Place, Truck
from frostlane.freight.packing import Fleet, home_of, seconds
from frostlane.freight.rules import Violation
from frostlane.freight.schedules import Load, Schedule, Visit, loads_after, place_of


def local_time(unix_s: int, place: Place) -> datetime:
    """Not by `fromtimestamp`, which on Windows fails for far dates."""
    zone, epoch = _clock_in(place.zone)
    return zone.fromutc(epoch + timedelta(0, unix_s))


@functools.cache
def _clock_in(name: str) -> tuple[ZoneInfo, datetime]:
    zone = ZoneInfo(name)
    return zone, datetime(1970, 1, 1, tzinfo=zone)


class Timing:
    """A truck whose stops lie in this slot of a fleet. Row 0 is its start, and the last row its end."""

    def __init__(self, truck: Truck, fleet: Fleet, slot: int) -> None:
        self.truck, self._rules = truck, fleet.atlas.roads.rules
        rows = fleet.routes.stops[fleet.routes.trucks["first_stop"][slot] :][: len(truck.stops) + 2]
        self._due, self._closes, self._arrives_at, self._leaves_at, self._leg_m, self._leg_s = (
            rows[name].tolist() for name in ("due", "closes", "arrives_at", "leaves_at", "leg_m", "leg_s")
        )
        self._visits = tuple(self._visit(row, loads) for row, loads in enumerate(loads_after(truck)) if row)

    def schedule(self, added: Set[str] | None) -> Schedule:
        truck, visits = self.truck, self._visits
        loaded_legs = [False, *(any(load.cargo_ids for load in visit.loads) for visit in visits)]
        ends_at = home_of(truck) if truck.must_return or not visits else visits[-1].place
        return Schedule(
            visits=visits,
            leaves_at=local_time(self._leaves_at[0], truck.location),
            finishes_at=local_time(self._arrives_at[-1], ends_at),
            distance_m=sum(self._leg_m[:-1]),
            empty_m=sum(leg_m for leg_m, loaded in zip(self._leg_m, loaded_legs, strict=False) if not loaded),
            rest_s=sum(visit.rest_s for visit in visits) + self._rest_s(len(visits) + 1),
            violations=tuple(self.violations(added)),
            warnings=tuple(cautions.for_route(truck, visits, self._rules)),
        )

    def violations(self, added: Set[str] | None) -> list[Violation]:
        """Every rule that the stops break or, given the cargo that was added, those that are its doing."""
        truck, visits, limits = self.truck, self._visits, self._due if added is None else self._closes
        found = list(faults.of_loads(truck, visits, added))
        for visit, limit in zip(visits, limits[1:], strict=False):
            if not visit.stop.done_at and (late_s := seconds(visit.starts_at) - limit) > 0:
                found.append(faults.late_stop(visit, late_s))
        unfinished = truck.must_return or (visits and not visits[-1].stop.done_at)
        if unfinished and (late_s := self._arrives_at[-1] - limits[-1]) > 0:
            found.append(faults.late_finish(truck, late_s))
        return found

    def _visit(self, row: int, loads: tuple[Load, ...]) -> Visit:
        stop = self.truck.stops[row - 1]
        place, leaves_at = place_of(stop), seconds(stop.done_at) if stop.done_at else self._leaves_at[row]
        return Visit(
            stop=stop,
            place=place,
            distance_m=self._leg_m[row - 1],
            rest_s=0 if stop.done_at else self._rest_s(row),
            arrives_at=local_time(self._arrives_at[row], place),
            starts_at=local_time(leaves_at - 60 * self._rules.stop_minutes, place),
            leaves_at=local_time(leaves_at, place),
            loads=loads,
        )

    def _rest_s(self, row: int) -> int:
        return int(self._arrives_at[row] - self._leaves_at[row - 1] - self._leg_s[row - 1])
