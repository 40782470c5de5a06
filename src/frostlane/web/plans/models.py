"""A load plan as the site keeps it, from the request to the booking."""

from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Self

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.planning import Problem, Result, from_json
from frostlane.web.accounts.models import Company, User
from frostlane.web.listings import reference


class PlanQuerySet(models.QuerySet["Plan"]):
    def of(self, user: User) -> Self:
        return self.all() if user.is_dispatcher else self.filter(company=user.company_id or 0)

    def unsolved(self) -> Self:
        return self.filter(state__in=[Plan.State.QUEUED, Plan.State.SOLVING])

    def summaries(self) -> Self:
        return self.defer("stored_problem", "stored_result", "editions").order_by("-pk")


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
        return replace(self._values[0], real_distances=reference.current().roads.real)

    @property
    def result(self) -> Result | None:
        return self._values[1]

    @cached_property
    def _values(self) -> tuple[Problem, Result | None]:
        return _decoded(self.pk, self.created_at, self.version)


@lru_cache(maxsize=4)
def _decoded(pk: int, _created_at: datetime, _version: int) -> tuple[Problem, Result | None]:
    """A large plan is megabytes of JSON, and takes longer to read than its page takes to render."""
    problem, result = Plan.objects.values_list("stored_problem", "stored_result").get(pk=pk)
    return from_json(Problem, problem), from_json(Result, result) if result else None
