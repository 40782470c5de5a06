"""The price hint, on deals written in bulk."""

from datetime import timedelta

import pytest
from django.utils import timezone

from frostlane.web.deals import backfill, journal, pricing, standing
from tests.web import builders
from tests.web.builders import past_deals, posted
from tests.web.conftest import make_trader
from tests.web.deals.conftest import fresh, to_store

EVEN = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0)]
PRICES = [300_000, 320_000, 340_000, 360_000, 380_000, 400_000]


@pytest.fixture
def past(db):
    """`past(pairs, prices)` writes finished deals between the numbered shippers and partners."""
    shippers = [make_trader(f"s{n}", ships=True) for n in range(3)]
    partners = [make_trader(f"p{n}", carries=True, stores=True) for n in range(3)]

    def written(pairs, prices, days_ago=5, provider=builders.truck, **cargo):
        booked = timezone.now() - timedelta(days=days_ago)
        times = booked, booked, booked + timedelta(days=1)
        return backfill.record(
            [
                backfill.Finished(
                    posted(shippers[s], to_store(**cargo)), posted(partners[p], provider()), price, *times, 4
                )
                for (s, p), price in zip(pairs, prices, strict=False)
            ]
        )

    return written


def test_the_hint_scales_means_of_recent_rates_to_the_cargo(past, shipper, api_of):
    past(EVEN, PRICES)
    cargo = posted(shipper, builders.cargo(origin="郑州市金水区", weight_kg=10_000))
    hints = api_of(shipper).get(f"cargo/{cargo.pk}/price-hint").json()
    assert hints["transport"] == {"low_fen": 400_000, "typical_fen": 440_000, "high_fen": 480_000, "deals": 6}
    assert hints["storage"] is None


def test_storage_is_priced_by_the_pallet_day(past, cargo):
    past(EVEN, [8 * 2 * 400] * 6, provider=builders.store)
    assert pricing.hint(cargo, "store").typical_fen == 8 * 5 * 400 and pricing.hint(cargo, "carrier") is None


@pytest.mark.parametrize(
    ("pairs", "other"),
    [
        (EVEN[:5], {}),
        ([(s % 2, p) for s, p in EVEN], {}),
        ([(s, p % 2) for s, p in EVEN], {}),
        ([(0, 0)] * 4 + EVEN[1:3], {}),
        (EVEN, {"days_ago": 0}),
        (EVEN, {"days_ago": 100}),
        (EVEN, {"weight_kg": 1500}),
        (EVEN, {"destination": "长沙"}),
    ],
    ids=["five deals", "two shippers", "two carriers", "one pair", "today", "old", "part loads", "another lane"],
)
def test_there_is_no_hint_without_enough_to_hide_each_deal(pairs, other, past, cargo):
    past(pairs, PRICES, **other)
    assert pricing.hint(cargo, "carrier") is None


def test_deals_written_in_bulk_are_whole_and_make_no_news(past, dispatcher, client_of):
    deal = fresh(past(EVEN, PRICES)[0])
    assert (deal.state, deal.driven_m, deal.cargo.wants_truck) == ("delivered", deal.distance_m, False)
    assert standing.of([deal.partner_id])[deal.partner_id].stars == (10.5 + 8) / 5
    assert [past.stars for past in past_deals()] == [4] * 6
    assert not any(news.company_ids for news in journal.news(0))
    assert "Picked up" in client_of(dispatcher).get(deal.get_absolute_url()).text
