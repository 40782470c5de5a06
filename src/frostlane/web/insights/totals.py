"""Keeping each day's totals up to date. A day is always worked out whole, so repeating the work changes nothing."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Count, Max, Min
from django.utils import timezone

from frostlane.freight.listings import CHINA_ZONE
from frostlane.web.batches import batches
from frostlane.web.deals import journal
from frostlane.web.deals.models import Deal, Kind
from frostlane.web.insights.models import EXCHANGE, DayTotal, Role, StaleDay, Watermark
from frostlane.web.listings import changes
from frostlane.web.listings.models import Cargo, Store, Truck

ZONE = ZoneInfo(CHINA_ZONE)
HORIZON = timedelta(days=366)
"""No dashboard looks further back."""

_LISTINGS: tuple[tuple[Any, str, Role], ...] = (
    (Cargo, "cargo", Role.SHIPPER),
    (Truck, "truck", Role.CARRIER),
    (Store, "store", Role.STORE),
)
_DEAL_SUMS = ("price_fen", "driven_m", "empty_m", "carried_kg_km", "payload_kg_km", "co2e_g")
_COLUMNS = ("company_id", "role", *DayTotal.SUMS)
_BATCH = 900

_Row = tuple[Any, ...]
_Figures = Iterator[tuple[int, Role, dict[str, int]]]


def day_of(moment: datetime) -> date:
    return moment.astimezone(ZONE).date()


def today() -> date:
    return day_of(timezone.now())


def refresh(seconds: float = 20) -> None:
    """Works out stale days, newest first, for about that long. Only one process may run this at a time."""
    _find_stale_days()
    deadline = time.monotonic() + seconds
    for day in list(StaleDay.objects.order_by("-day").values_list("day", flat=True)):
        _store(day, _totals_of(day))
        if time.monotonic() > deadline:
            return


def _store(day: date, totals: set[_Row]) -> None:
    """Writes only the rows that differ, because on SQLite every booking waits while this writes."""
    stored = {row[1:]: row[0] for row in DayTotal.objects.filter(day=day).values_list("pk", *_COLUMNS)}
    outdated = [pk for row, pk in stored.items() if row not in totals]
    new = [DayTotal(day=day, **dict(zip(_COLUMNS, row, strict=True))) for row in totals - stored.keys()]
    with transaction.atomic():
        for some in batches(outdated):
            DayTotal.objects.filter(pk__in=some).delete()
        DayTotal.objects.bulk_create(new, _BATCH)
        StaleDay.objects.filter(day=day).delete()


def is_catching_up() -> bool:
    """Whether more than today's figures are still to come, as on a new site or after a large import."""
    return not Watermark.objects.exists() or StaleDay.objects.filter(day__lt=today() - timedelta(days=1)).exists()


def _find_stale_days() -> None:
    seen = Watermark.objects.first() or Watermark(pk=1)
    now = Watermark(pk=1, deal_revision=journal.latest(), board_revision=changes.latest(), day=today())
    if (now.deal_revision, now.board_revision, now.day) == (seen.deal_revision, seen.board_revision, seen.day):
        return
    last = today()
    # Ids are not committed in order, but a listing that is missed here was posted since the last look.
    since = [seen.day or last]
    for model, _column, _role in _LISTINGS:
        newest = seen.newest_listings.get(model.kind, 0)
        new = model.objects.filter(pk__gt=newest).aggregate(first=Min("created_at"), newest=Max("pk"))
        now.newest_listings[model.kind] = new["newest"] or newest
        since += [day_of(new["first"])] if new["first"] else []
    changed = Deal.objects.filter(revision__gt=seen.deal_revision)
    since.append(changed.aggregate(first=Min("first_day"))["first"] or last)
    first = max(min(since), last - HORIZON)
    days = {first + timedelta(days=n) for n in range((last - first).days + 1)}
    # After an import in bulk, every day is stale already.
    if first > last - HORIZON:
        times = changed.values_list("booked_at", "cargo__created_at", "truck__created_at", "store__created_at")
        days.update(day_of(moment) for row in times.iterator() for moment in row if moment)
    with transaction.atomic():
        stale = (StaleDay(day) for day in days if day >= last - HORIZON)
        StaleDay.objects.bulk_create(stale, ignore_conflicts=True)
        now.save()


def _totals_of(day: date) -> set[_Row]:
    start = datetime.combine(day, datetime.min.time(), ZONE)
    end = start + timedelta(days=1)
    sums: dict[tuple[int, Role], dict[str, int]] = defaultdict(lambda: dict.fromkeys(DayTotal.SUMS, 0))
    for source in (_posted(start, end), _booked(start, end), _occupancy(day, start, end)):
        for company_id, role, figures in source:
            total = sums[company_id, role]
            for name, figure in figures.items():
                total[name] += figure
    return {(*whose, *figures.values()) for whose, figures in sums.items()}


def _posted(start: datetime, end: datetime) -> _Figures:
    for model, column, role in _LISTINGS:
        posted = model.objects.filter(created_at__gte=start, created_at__lt=end).values_list("company")
        deals = Deal.objects.standing().filter(
            **{f"{column}__created_at__gte": start, f"{column}__created_at__lt": end}
        )
        matched = Counter(company_id for company_id, _pk in set(deals.values_list(f"{column}__company", column)))
        for company_id, count in posted.annotate(count=Count("*")):
            figures = {"posted": count, "matched": matched[company_id]}
            yield company_id, role, figures
            if model is Cargo:
                yield EXCHANGE, Role.EXCHANGE, figures


def _booked(start: datetime, end: datetime) -> _Figures:
    booked = Deal.objects.standing().filter(booked_at__gte=start, booked_at__lt=end)
    for shipper, partner, kind, *values in booked.values_list("shipper", "partner", "kind", *_DEAL_SUMS):
        figures = dict(zip(_DEAL_SUMS, values, strict=True), deals=1)
        yield shipper, Role.SHIPPER, figures
        yield partner, Role.STORE if kind == Kind.STORE else Role.CARRIER, figures
        yield EXCHANGE, Role.EXCHANGE, figures


def _occupancy(day: date, start: datetime, end: datetime) -> _Figures:
    stays = Deal.objects.standing().filter(last_day__gte=day, first_day__lte=day)
    booked: Counter[int] = Counter()
    for store_id, pallets in stays.values_list("store", "pallets"):
        booked[store_id] += pallets
    rooms = Store.objects.filter(available_from__lte=day, available_to__gte=day, created_at__lt=end)
    by_room: dict[object, tuple[int, int, int]] = {}
    for pk, asset, company_id, pallets, closed_at in rooms.values_list(
        "pk", "asset", "company", "pallets", "closed_at"
    ):
        if booked[pk] or closed_at is None or closed_at >= start:
            # A room in two listings counts once: as the listing that holds the bookings.
            by_room[asset or pk] = max(by_room.get(asset or pk, (0, 0, 0)), (booked[pk], pallets, company_id))
    for used, pallets, company_id in by_room.values():
        figures = {"pallets_booked": used, "pallets_listed": pallets}
        yield company_id, Role.STORE, figures
        yield EXCHANGE, Role.EXCHANGE, figures
