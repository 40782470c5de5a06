"""A company's public record. However often one counterparty rates it, that counterparty weighs only so much."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from django.db.models import Count, F, FloatField, Q, QuerySet, Sum
from django.db.models.functions import Cast, Least

from frostlane.web.deals.models import Deal, Rating, Standing, Tally

MAX_WEIGHT = 3
"""One counterparty counts as at most this many ratings, and as at most this many deliveries."""


def of(company_ids: Iterable[int]) -> dict[int, Standing]:
    wanted = set(company_ids)
    found = Standing.objects.in_bulk(wanted)
    return {pk: found.get(pk) or Standing(company_id=pk) for pk in wanted}


def reviews(company_id: int) -> QuerySet[Rating]:
    """The ratings that a company was given, newest first. Whoever shows them leaves out who gave them."""
    return Rating.objects.filter(company=company_id, struck=False).order_by("-pk")


def count(finished: Iterable[Deal] = (), ratings: Iterable[Rating] = ()) -> None:
    """Counts newly finished deals and newly given or struck ratings. The caller holds the journal's counter."""
    changes: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for deal in finished:
        if not deal.in_house:
            done = int(not deal.void)
            changes[deal.shipper_id, deal.partner_id].update(deals=done)
            changes[deal.partner_id, deal.shipper_id].update(
                deals=done, timed=int(deal.on_time is not None), on_time=int(bool(deal.on_time))
            )
    for rating in ratings:
        sign = -1 if rating.struck else 1
        changes[rating.company_id, rating.deal.company_id_of(rating.side)].update(
            ratings=sign, stars=sign * rating.stars
        )
    _add(changes)
    for company_id in sorted({company_id for company_id, _ in changes}):
        _add_up(company_id)


def _add(changes: dict[tuple[int, int], Counter[str]]) -> None:
    new = []
    for (company_id, counterparty_id), change in changes.items():
        pair = {"company_id": company_id, "counterparty_id": counterparty_id}
        if not Tally.objects.filter(**pair).update(**{name: F(name) + more for name, more in change.items()}):
            new.append(Tally(**pair, **change))
    Tally.objects.bulk_create(new, batch_size=1000)


def _add_up(company_id: int) -> None:
    rating_weight, weighted_stars = _capped("stars", "ratings")
    timing_weight, weighted_on_time = _capped("on_time", "timed")
    sums = Tally.objects.filter(company_id=company_id).aggregate(
        raters=Count("pk", filter=Q(ratings__gt=0)),
        rating_weight=rating_weight,
        weighted_stars=weighted_stars,
        timing_weight=timing_weight,
        weighted_on_time=weighted_on_time,
        all_deals=Sum("deals"),
        all_ratings=Sum("ratings"),
    )
    Standing(company_id=company_id, deals=sums.pop("all_deals"), ratings=sums.pop("all_ratings"), **sums).save()


def _capped(total: str, number: str) -> tuple[Sum, Sum]:
    """The sum of the counterparties' weights, and that of each one's mean times its weight."""
    weight = Least(number, MAX_WEIGHT)
    mean = Cast(total, FloatField()) / F(number)
    return Sum(weight), Sum(mean * weight, filter=Q(**{f"{number}__gt": 0}), default=0.0, output_field=FloatField())
