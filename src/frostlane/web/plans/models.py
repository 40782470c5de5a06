"""A load plan as the site keeps it, from the request to the booking."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane import planning
from frostlane.planning import LeftOut, Outline, Problem, Result, Trip, TripSummary
from frostlane.web.accounts.models import Company, User
from frostlane.web.batches import batches
from frostlane.web.listings import reference
from frostlane.web.refusals import Refusal


@dataclass
class _Searched:
    problem: Problem
    outline: Outline | None
    trips: dict[str, Trip] = field(default_factory=dict)
    """By truck, those that this process has read so far."""
    last_edit: Outline | None = None
    """The next edit differs from it in two trips, however many went before."""
    last_explained: Outline | None = None
    """The latest with every load's reasons, of which the next edit changes few."""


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
    """Its outline. The schedules are in `StoredTrip`."""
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
    def outline(self) -> Outline | None:
        """The result as edited. `whole` gives its trips their schedules, and `explained` gives loads their reasons."""
        searched, moved = self._searched, self.edits.get("routes")
        if searched.outline is None or moved is None:
            return searched.outline
        edited = searched.outline.plan.with_changes(planning.from_json(planning.Plan, moved).routes)
        outline = searched.last_edit = planning.outline(self.problem, edited, searched.last_edit or searched.outline)
        return outline

    @cached_property
    def result(self) -> Result | None:
        if (outline := self.outline) is None:
            return None
        result = Result(plan=outline.plan, trips=self.whole(outline.trips), unplanned=self.explained(outline.unplanned))
        self._searched.last_explained = result
        return result

    def whole(self, trips: Sequence[TripSummary]) -> tuple[Trip, ...]:
        """Reading schedules takes most of a large plan's time, so a page asks only for those that it shows."""
        read = self._searched.trips
        rows = StoredTrip.objects.filter(plan=self.pk, searched_version=self.searched_version)
        for trucks in batches(one.truck for one in trips if not isinstance(one, Trip) and one.truck not in read):
            stored = dict(rows.filter(truck__in=trucks).values_list("truck", _text_of("trip")))
            if len(stored) < len(trucks):
                raise changed_meanwhile()
            read |= {truck: planning.from_json(Trip, trip) for truck, trip in stored.items()}
        return tuple(one if isinstance(one, Trip) else read[one.truck] for one in trips)

    def explained(self, left_out: Sequence[LeftOut]) -> tuple[LeftOut, ...]:
        """A move may change any load's reasons, so a page asks only for those that it shows."""
        if self.outline is None or "routes" not in self.edits:
            return tuple(left_out)
        earlier = self._searched.last_explained or self._searched.outline
        return planning.explain(self.problem, self.outline.plan, [left.cargo for left in left_out], earlier)

    def as_edit(self, edited: planning.Plan) -> dict[str, Any]:
        """The routes that differ from those that the search found."""
        found = self._searched.outline
        assert found is not None
        return planning.to_json(planning.Plan(edited.changes_from(found.plan)))

    @cached_property
    def _searched(self) -> _Searched:
        return _decoded(self.pk, self.created_at, self.searched_version)


class StoredTrip(models.Model):
    """One trip as the search found it."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="+", db_index=False)
    searched_version = models.IntegerField()
    """So that a request which a new search overtakes cannot mix the two."""
    truck = models.CharField(max_length=20)
    trip = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["plan", "truck"], name="one_trip_per_truck")]

    def __str__(self) -> str:
        return f"{self.plan_id}: {self.truck}"


def changed_meanwhile() -> Refusal:
    return Refusal("edited_meanwhile", gettext("This plan has changed meanwhile. Look at it again."))


@lru_cache(maxsize=4)
def _decoded(pk: int, _created_at: datetime, _version: int) -> _Searched:
    problem, outline = Plan.objects.values_list(_text_of("stored_problem"), _text_of("stored_result")).get(pk=pk)
    return _Searched(planning.from_json(Problem, problem), outline and planning.from_json(Outline, outline))


def _text_of(column: str) -> Cast:
    """A large plan is megabytes of JSON, which is decoded in half the time if it is not made into dicts first."""
    return Cast(column, models.TextField())
