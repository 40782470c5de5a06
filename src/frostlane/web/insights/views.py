from dataclasses import asdict

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from frostlane.matching.preference import Replay, Settings
from frostlane.web.accounts.access import SignedIn
from frostlane.web.deals.models import Kind
from frostlane.web.dispatch import live, training
from frostlane.web.insights import charts, dashboard, evaluation, partners, totals
from frostlane.web.insights.forms import NAMES, ScopeForm, SettingsForm


@require_safe
def overview(request: SignedIn) -> HttpResponse:
    scope = ScopeForm(request.GET, request.user)
    company = dashboard.company_for(request.user, scope.cleaned_data.get("company"))
    shown = dashboard.read(company, scope.cleaned_data.get("role"), scope.cleaned_data.get("step") or "day")
    labels = [f"{start:%Y-%m}" if shown.step == "month" else f"{start:%m-%d}" for start in shown.starts]
    series = [one for one in shown.series if one.overall is not None]
    columns = [[one.metric.show(value) for value in one.values] for one in series]
    context = {
        "scope": scope,
        "dashboard": shown,
        "roles": dashboard.roles_of(company),
        "steps": dashboard.STEPS,
        "panels": [
            (one.metric, one.metric.show(one.overall), charts.draw(one, labels, number % 6 + 1))
            for number, one in enumerate(series)
        ],
        "rows": list(zip(labels, *columns, strict=True))[::-1],
        "catching_up": totals.is_catching_up(),
    }
    return render(request, "insights/dashboard.html", context)


@require_safe
def suggested_partners(request: SignedIn) -> HttpResponse:
    scope = ScopeForm(request.GET, request.user)
    company = dashboard.company_for(request.user, scope.cleaned_data.get("company") or request.user.company_id)
    groups = []
    if company:
        groups.append((_("Carriers"), partners.suggested(company, "carrier")))
        groups.append((_("Cold store operators"), partners.suggested(company, "store")))
    return render(request, "insights/partners.html", {"scope": scope, "groups": groups})


@require_http_methods(["GET", "HEAD", "POST"])
def recommender(request: SignedIn) -> HttpResponse:
    if not request.user.is_operator:
        raise PermissionDenied
    if "replay" in request.POST:
        evaluation.request()
        return redirect(request.path)
    chosen = training.chosen()
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=asdict(chosen))
    if form.is_valid():
        training.choose(Settings(**form.cleaned_data))
        messages.success(request, _("Saved."))
        return redirect(request.path)
    preference, last = live.current().preference, evaluation.last()
    report = preference.star_report
    context = {
        "form": form,
        "model": training.published(),
        "retraining": preference.settings != chosen,
        "report": report,
        "in_use": NAMES[report.in_use],
        "errors": [(NAMES[error.algorithm], error) for error in report.errors],
        "weights": sorted(preference.weights(), key=lambda weight: -weight[1]),
        "evaluation": last,
        "replays": [(kind.label, Replay.from_json(last.replays[kind])) for kind in Kind if kind in last.replays],
        "most_learned": evaluation.MOST_LEARNED,
        "most_scored": evaluation.MOST_SCORED,
    }
    return render(request, "insights/recommender.html", context)
