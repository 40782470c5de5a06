"""The site's planning pages on a large synthetic market, on SQLite or on the database of FROSTLANE_DATABASE_URL."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import connection
from django.test import Client
from django.utils import timezone

from benchmarks.planner import markets
from frostlane.web import children
from frostlane.web.accounts.models import ApiToken, Company, User
from frostlane.web.batches import batches
from frostlane.web.listings import services as listings
from frostlane.web.listings.models import Cargo
from frostlane.web.plans import jobs, models, services

OWN_LOADS = 80_000
REPEATS, PLANS = 9, 3
_TIMES = ("pickup_from", "pickup_to", "deliver_by", "available_from", "available_to")


def _user(name: str, **roles: bool) -> User:
    company = Company.objects.get_or_create(name=name, verified=True, **roles)[0] if roles else None
    return User.objects.get_or_create(username=name, company=company, is_dispatcher=not roles)[0]


def _client(user: User) -> Client:
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {ApiToken.objects.issue(user, 'timing')}"})
    client.force_login(user)
    return client


def _post(user: User, values: Iterable[Any]) -> list[int]:
    """The market's times are moved to tomorrow and after."""
    shift = timedelta(days=(timezone.now() - markets.NOW).days + 2)
    ahead = (replace(one, **{n: getattr(one, n) + shift for n in _TIMES if hasattr(one, n)}) for one in values)
    keyed = batches(((one, None) for one in ahead), 5000)
    return [row.pk for some in keyed for row in listings.post_many(user, user.company, some)]


def _plan(loads: int, seed: int) -> models.Plan:
    market = markets.market(loads, loads * 3 // 10, seed)
    cargo = _post(_user("shipper", ships=True), market.cargo)
    fleet = (replace(truck, heading_to=truck.location) if truck.must_return else truck for truck in market.trucks)
    trucks = _post(_user("carrier", carries=True), fleet)
    plan = services.request_plan(_user("dispatcher"), cargo, trucks, 1, {})
    jobs.solve_plans()
    return models.Plan.objects.get(pk=plan.pk)


def _report(name: str, requests: Iterable[Callable[[], Any]]) -> None:
    seconds, queries = [], []

    def count(execute: Any, *arguments: Any) -> Any:
        queries[-1] += 1
        return execute(*arguments)

    for request in requests:
        queries.append(0)
        with connection.execute_wrapper(count):
            started = time.perf_counter()
            response = request()
            seconds.append(time.perf_counter() - started)
        assert response.status_code in (200, 302), (name, response.status_code)
    print(f"| {name} | {statistics.median(seconds) * 1000:.0f} | {queries[-1]} |", flush=True)


def _time_choice() -> None:
    owner = _user("large shipper", ships=True)
    if not Cargo.objects.seeking_truck().filter(company=owner.company).exists():
        _post(owner, markets.market(1000, 0).cargo * (OWN_LOADS // 1000))
    get = _client(owner).get
    for name, query in (("all", ""), ("one lane", "?near=郑州&to=武汉"), ("a word that none has", "?q=absent")):
        _report(f"Choose among {OWN_LOADS:,} own loads: {name}", [partial(get, f"/plans/new/{query}")] * REPEATS)


def _time_editing(client: Client, plan: models.Plan) -> None:
    url, api, trips = plan.get_absolute_url(), f"/api/v1/plans/{plan.pk}", services.result_of(plan).trips

    def first_view() -> Any:
        models._decoded.cache_clear()
        return client.get(url)

    def move(number: int) -> Any:
        load, truck = trips[number].added[0], trips[(number + REPEATS) % len(trips)].truck
        return client.post(f"{url}change/", {"do": f"move {load}", f"to-{load}": truck}, follow=True)

    def move_back(number: int) -> Any:
        body = {"cargo": trips[number].added[0], "truck": trips[number].truck}
        return client.post(f"{api}/move", body, content_type="application/json")

    _report("A plan, the first time that a process shows it", [first_view] * REPEATS)
    for name, path in {"A plan": url, "Driver sheets": f"{url}sheets/", "Export to Excel": f"{url}export/"}.items():
        _report(name, [partial(client.get, path)] * REPEATS)
    _report("API: the whole plan", [partial(client.get, api)] * REPEATS)
    _report("Move a load, and the page that follows", [partial(move, number) for number in range(REPEATS)])
    _report("After those moves: the first time that a process shows it", [first_view] * REPEATS)
    _report("API: move a load, which returns the whole plan", [partial(move_back, number) for number in range(REPEATS)])


def measure(loads: int) -> None:
    client = _client(_user("dispatcher"))
    client.get("/plans/")
    children.load_kernels()
    print("| Request | Median ms | Queries |\n|---|---:|---:|")
    _time_editing(client, _plan(loads, 0))
    for action, name in (("book", "Book the plan"), ("offer", "Send it as offers")):
        plans = [_plan(loads, seed) for seed in range(PLANS)]
        for plan in plans:
            client.get(plan.get_absolute_url())
        _report(name, [partial(client.post, f"{plan.get_absolute_url()}change/", {"do": action}) for plan in plans])
        assert models.Plan.objects.filter(pk__in=[plan.pk for plan in plans], state="placed").count() == PLANS
    _time_choice()
