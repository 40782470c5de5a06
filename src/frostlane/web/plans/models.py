"""A load plan as the site keeps it, from the request to the booking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane import planning
from frostlane.planning import LeftOut, Problem, Result
from frostlane.web.accounts.models import Company, User
from frostlane.web.listings import reference


@dataclass
class _Searched:
    problem: Problem
    result: Result | None
    last_edit: Result | None = None
    """The next edit differs from it in two trips, however many went before."""


class PlanQuerySet(models.QuerySet["Plan"]):
    def of(self, user: User) -> Self:
        return self.all() if user.is_dispatcher else self.filter(company=user.company_id or 0)

    def unsolved(self) -> Self:
        return self.filter(state__in=[Plan.State.QUEUED, Plan.State.SOLVING])

    def summaries(self) -> Self:
        return self.defer("stored_problem", "stored_result", "edits", "prices", "editions").order_by("-pk")


class Plan(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        SOLVING = "solving", _("Planning")
        READY = "ready", _("Ready")
        PLACED = "placed", _("Booked or offered")
        FAILED = "failed", _("Failed")

    company = models.ForeignKey(Company, models.CASCADE, null=True, blank=True, related_name="+")
    """None for a dispatcher's plan, which may show any company's bookings."""
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    version = models.IntegerField(default=1)
    """Rises with each change, so that nobody edits or books a plan other than the one they see."""
    seconds = models.FloatField()
    attempts = models.PositiveSmallIntegerField(default=0)
    stop_asked = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    cargo_count = models.PositiveIntegerField()
    truck_count = models.PositiveIntegerField()
    loads = models.PositiveIntegerField(default=0)
    """How many of the cargo are on a truck."""
    stored_problem = models.JSONField()
    stored_result = models.JSONField(null=True, blank=True)
    searched_version = models.IntegerField(default=0)
    """The version at which those two were written. Editing leaves them as they are, so a process reads them once."""
    edits = models.JSONField(default=dict)
    """The `pins` and the changed `routes`, where the user has changed any since the search."""
    prices = models.JSONField(default=dict)
    """Fen by cargo id, as the user typed them."""
    editions = models.JSONField()
    """By kind and id, the editions of the listings as they were planned."""
    held_back = models.JSONField(default=list)
    """Cargo that the user took off, and that planning again leaves off."""
    deal_ids = models.JSONField(default=list)
    offer_ids = models.JSONField(default=list)

    objects = PlanQuerySet.as_manager()

    def __str__(self) -> str:
        return str(_("Plan %(number)s") % {"number": self.pk})

    def get_absolute_url(self) -> str:
        return reverse("plans:detail", args=[self.pk])

    @property
    def is_unsolved(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.SOLVING)

    @cached_property
    def problem(self) -> Problem:
        """With the operator's road distances, which are too many to store with each plan."""
        stored = self._searched.problem
        return replace(stored, pins=self.edits.get("pins", stored.pins), real_distances=reference.current().roads.real)

    @cached_property
    def outline(self) -> Result | None:
        """The result as edited. Once a load has been moved, those that are left out need `explained`."""
        searched, moved = self._searched, self.edits.get("routes")
        if searched.result is None or moved is None:
            return searched.result
        changed = planning.from_json(planning.Plan, moved).routes
        routes = {route.truck: route for route in (*searched.result.plan.routes, *changed)}
        edited = planning.Plan(tuple(route for route in routes.values() if route.stops))
        outline = searched.last_edit = planning.outline(self.problem, edited, searched.last_edit or searched.result)
        return outline

    @cached_property
    def result(self) -> Result | None:
        return self.outline and replace(self.outline, unplanned=self.explained(self.outline.unplanned))

    def explained(self, left_out: Sequence[LeftOut]) -> tuple[LeftOut, ...]:
        """Finding reasons takes most of a large plan's time, so a page asks only for those that it shows."""
        if self.outline is None or "routes" not in self.edits:
            return tuple(left_out)
        return planning.explain(self.problem, self.outline, [left.cargo for left in left_out])

    def as_edit(self, edited: planning.Plan) -> dict[str, Any]:
        """The routes that differ from those that the search found. A truck that is no longer used has no stops."""
        found = self._searched.result
        assert found is not None
        before, after = ({route.truck: route for route in one.routes} for one in (found.plan, edited))
        emptied = (planning.Route(truck, ()) for truck in before if truck not in after)
        changed = (route for truck, route in after.items() if route != before.get(truck))
        return planning.to_json(planning.Plan((*emptied, *changed)))

    @cached_property
    def _searched(self) -> _Searched:
        return _decoded(self.pk, self.created_at, self.searched_version)


@lru_cache(maxsize=4)
def _decoded(pk: int, _created_at: datetime, _version: int) -> _Searched:
    """A large plan is megabytes of JSON, and takes longer to read than its page takes to render."""
    problem, result = Plan.objects.values_list("stored_problem", "stored_result").get(pk=pk)
    return _Searched(planning.from_json(Problem, problem), planning.from_json(Result, result) if result else None)
