"""The rows of `listings/stops.html`. A plan's page has hundreds, and a template takes twice as long to word them."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from django.utils.translation import gettext as _

from frostlane.freight.listings import Compartment, Truck
from frostlane.freight.schedules import Load, Schedule, Visit
from frostlane.web import wording
from frostlane.web.contacts import mask
from frostlane.web.listings.templatetags.freight import bar


class StopTable:
    """For one page, in its reader's language. `notes` are by cargo id."""

    def __init__(self, notes: Mapping[str, str]) -> None:
        self._notes = {id: mask(note) for id, note in notes.items() if note}
        self._actions = {"pickup": _("Pickup"), "delivery": _("Delivery")}
        self._compartment, self._rest = _("Compartment %(number)s"), _("+ %(time)s rest")
        self._tonnes, self._goods = cache(wording.tonnes), cache(wording.goods_name)
        self._minutes = cache(wording.minutes)

    def rows(self, truck: Truck, schedule: Schedule) -> list[dict[str, Any]]:
        """Each visit, with what every compartment holds on the leg that follows."""
        return [self._row(number, visit, truck) for number, visit in enumerate(schedule.visits, 1)]

    def _row(self, number: int, visit: Visit, truck: Truck) -> dict[str, Any]:
        stop, cargo = visit.stop, visit.stop.cargo
        return {
            "number": str(number),
            "is_pickup": stop.action == "pickup",
            "action": self._actions[stop.action],
            "place": wording.place_name(visit.place),
            "done": stop.done_at is not None,
            "cargo": f"#{cargo.id} {self._goods(cargo.goods)} {self._tonnes(cargo.weight_kg)}",
            "compartment": self._compartment % {"number": stop.compartment + 1} if len(visit.loads) > 1 else "",
            "note": self._notes.get(cargo.id),
            "at_dock": wording.local(visit.starts_at, visit.place, visit.leaves_at),
            "distance": wording.km(visit.distance_m) if visit.distance_m else "",
            "rest": self._rest % {"time": self._minutes(visit.rest_s / 60)} if visit.rest_s else "",
            "holds": [self._hold(*pair) for pair in zip(truck.compartments, visit.loads, strict=True)],
        }

    def _hold(self, compartment: Compartment, load: Load) -> dict[str, str]:
        # Adding zero turns −0 into 0.
        setpoint = "" if load.setpoint_c is None else f"{round(load.setpoint_c, 1) + 0:g} °C"
        fill = bar(load.weight_kg, compartment.payload_kg)
        return {"fill": fill, "weight": self._tonnes(load.weight_kg), "setpoint": setpoint}
