"""The worker solves the plans that wait, oldest first."""

import time
from dataclasses import replace
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from frostlane import planning
from frostlane.web.dispatch.worker import job
from frostlane.web.plans.models import Plan
from frostlane.web.plans.services import keep_result

KEEP_UNPLACED = timedelta(days=30)
_MOST_ATTEMPTS = 3
_REPORT_SECONDS = 0.5


@job(every=0.3)
def solve_plans() -> None:
    """A plan that is found half solved was left by a worker that died, and is solved again."""
    while plan := Plan.objects.unsolved().summaries().order_by("pk").first():
        row = Plan.objects.unsolved().filter(pk=plan.pk, version=plan.version)
        if plan.attempts >= _MOST_ATTEMPTS:
            row.update(state=Plan.State.FAILED)  # Or one plan that kills its worker would block all that follow.
        elif row.update(state=Plan.State.SOLVING, attempts=F("attempts") + 1):
            keep_result(plan, _solve(plan))


def _solve(plan: Plan) -> planning.Result:
    row, reported_at, stopping = Plan.objects.filter(pk=plan.pk, stop_asked=False), time.monotonic(), plan.stop_asked

    def report(progress: planning.Progress) -> None:
        nonlocal reported_at, stopping
        if time.monotonic() - reported_at > _REPORT_SECONDS:
            reported_at, stopping = time.monotonic(), not row.update(progress=progress.fraction, loads=progress.loads)

    wanted = replace(plan.problem, cargo=tuple(one for one in plan.problem.cargo if one.id not in plan.held_back))
    result = planning.solve(wanted, planning.Effort(seconds=plan.seconds), report, lambda: stopping)
    return planning.evaluate(plan.problem, result.plan) if plan.held_back else result


@job(every=3600)
def tidy() -> None:
    old = Plan.objects.filter(created_at__lt=timezone.now() - KEEP_UNPLACED)
    old.exclude(state=Plan.State.PLACED).only("pk").delete()
