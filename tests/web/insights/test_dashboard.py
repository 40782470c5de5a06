from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from frostlane.web.deals import booking, progress
from frostlane.web.insights import charts, dashboard, totals
from frostlane.web.insights.models import DayTotal, StaleDay, Watermark
from frostlane.web.listings import reference
from tests.web import builders
from tests.web.builders import at, posted
from tests.web.deals.conftest import clock_at, to_store
from tests.web.insights.conftest import backdated


def figures(api, **query):
    totals.refresh()
    return api.get("dashboard", query).json()


def test_one_trip_gives_the_figures_worked_out_by_hand(shipper, carrier, operator, api_of):
    roads, places = reference.current().roads, [builders.place(name) for name in ("开封", "郑州", "武汉")]
    empty_km, loaded_km = (roads.distance_m(*places[n : n + 2]) / 1000 for n in range(2))
    cargo, _unmatched = (posted(shipper, builders.cargo(weight_kg=9000)) for _load in range(2))
    booking.book_now(carrier, cargo, posted(carrier, builders.truck(location="开封", available_from=at(1, 5))))
    litres = 0.29 * (empty_km + loaded_km)
    expected = {
        "match_rate": 0.5,
        "fill": 0.5 * loaded_km / (empty_km + loaded_km),
        "empty_km": empty_km,
        "money_yuan": 3800,
        "co2e_t": litres * 1.12 * reference.current().rules.co2e_g_per_litre / 1e6,
        "deals": 1,
    }
    for user, differs in ((shipper, {}), (operator, {}), (carrier, {"match_rate": 1})):
        found = figures(api_of(user))
        assert {name: found["overall"][name] for name in expected} == pytest.approx(expected | differs, rel=1e-4)
        assert found["items"][-1] == {"start": totals.today().isoformat(), **found["overall"]}


def test_a_booking_and_its_cancellation_reach_back_to_the_day_of_posting(shipper, carrier, api_of):
    [cargo] = backdated(shipper, [builders.cargo()], [timezone.now() - timedelta(days=3)])
    truck, api = posted(carrier, builders.truck()), api_of(shipper)
    assert figures(api)["items"][-4]["match_rate"] == 0
    deal = booking.book_now(carrier, cargo, truck)
    assert figures(api)["items"][-4]["match_rate"] == 1
    progress.cancel(shipper, deal, "No goods")
    found = figures(api)
    assert (found["items"][-4]["match_rate"], found["overall"]["money_yuan"]) == (0, 0)


def test_a_second_load_lowers_the_first_ones_share_of_the_trip(shipper, outsider, carrier, api_of):
    truck = posted(carrier, builders.truck())
    booking.book_now(carrier, posted(shipper, builders.cargo()), truck)
    alone = figures(api_of(shipper))["overall"]
    booking.book_now(carrier, posted(outsider, builders.cargo()), truck)
    shared = figures(api_of(shipper))["overall"]
    assert (shared["co2e_t"], shared["fill"]) == pytest.approx((alone["co2e_t"] / 2, alone["fill"] * 2), rel=1e-4)


def test_a_cold_stores_fill_follows_the_days_of_each_stay(shipper, keeper, api_of):
    booking.book_now(shipper, posted(shipper, to_store(pallets=50)), posted(keeper, builders.store()))
    totals.refresh()
    with clock_at(at(7, 12)):
        days = figures(api_of(keeper))["items"][-9:]
    assert [day["occupancy"] for day in days] == [None, 0, 0, 0.25, 0.25, 0.25, 0.25, 0.25, 0]


def test_totals_kept_in_slices_equal_totals_made_afresh(market, operator, api_of):
    def stored():
        return sorted(DayTotal.objects.values_list("company_id", "role", "day", *DayTotal.SUMS))

    totals.refresh(seconds=0)
    assert api_of(operator).get("dashboard").json()["catching_up"]
    while StaleDay.objects.exists():
        totals.refresh(seconds=0.01)
    sliced = stored()
    for model in (DayTotal, Watermark):
        model.objects.all().delete()
    for step in ("week", "month"):
        found = figures(api_of(operator), step=step)
        assert sum(period["deals"] for period in found["items"]) == found["overall"]["deals"] == 42
    assert stored() == sliced and not found["catching_up"]


def test_only_a_dispatcher_sees_another_company(shipper, carrier, dispatcher, api_of, client_of):
    booking.book_now(carrier, posted(shipper, builders.cargo()), posted(carrier, builders.truck()))
    posted(carrier, builders.truck())
    assert figures(api_of(dispatcher), company_id=carrier.company_id) == figures(api_of(carrier))
    assert api_of(shipper).get("dashboard", {"company_id": carrier.company_id}).status_code == 404
    page = client_of(shipper).get("/dashboard/", {"company": "Carrier Ltd", "role": "exchange", "step": "x"})
    assert (page.context["dashboard"].company, page.context["dashboard"].role) == (shipper.company, "shipper")
    assert "Revenue" in client_of(dispatcher).get("/dashboard/", {"company": "Carrier Ltd"}).text
    assert "No company has this name" in client_of(dispatcher).get("/dashboard/", {"company": "?"}).text


def test_the_page_reads_no_deal(market, operator, client_of, django_assert_max_num_queries):
    totals.refresh()
    client = client_of(operator)
    with django_assert_max_num_queries(8) as queries:
        page = client.get("/dashboard/?step=month")
    assert page.text.count('<svg class="chart"') == 6 and "¥147,000" in page.text
    assert not any("deals_deal" in query["sql"] for query in queries)


@given(
    st.lists(st.none() | st.just(0.0) | st.floats(1e-6, 1e13), min_size=1, max_size=30),
    st.sampled_from(dashboard.METRICS["shipper"]),
)
def test_every_value_is_drawn_inside_the_chart(values, metric):
    svg = ElementTree.fromstring(charts.draw(dashboard.Series(metric, values, None), ["<day>"] * len(values), 1))
    tops = [float(mark.get("y") or mark.get("cy")) for mark in svg if mark.tag in ("rect", "circle")]
    assert len(tops) == sum(value is not None for value in values) and len(svg.findall("line")) <= 5
    assert all(0 <= top <= charts.HEIGHT for top in tops)
