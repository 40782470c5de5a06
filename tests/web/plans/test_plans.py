import io

import openpyxl
import pytest

from frostlane import planning
from frostlane.freight.listings import TempRange
from frostlane.web.deals import booking, progress
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.listings import services as listings
from frostlane.web.plans import jobs, models, selection, services, views
from frostlane.web.plans.models import Plan
from frostlane.web.refusals import Refusal
from tests.web.builders import at, cargo, posted, truck


@pytest.fixture
def board(shipper, carrier):
    """Dumplings and meat share the large truck. The bananas can share with neither, and are too heavy for the van."""
    loads = [
        cargo(),
        cargo(goods="冻肉", destination="长沙", weight_kg=6000, pallets=6, deliver_by=at(3, 8), price_fen=420_000),
        cargo(goods="香蕉", temp=TempRange(13, 15), weight_kg=3000, pallets=3, price_fen=160_000),
    ]
    trucks = [truck(plate="豫A11111"), truck(payload_kg=1500, plate="豫A22222")]
    return [posted(shipper, one) for one in loads], [posted(carrier, one) for one in trucks]


def planned(user, board):
    plan = services.request_plan(user, *([row.pk for row in rows] for rows in board), 0.2, {})
    return solved(plan)


def solved(plan):
    jobs.solve_plans()
    return fresh(plan)


def fresh(plan):
    return Plan.objects.get(pk=plan.pk)


def carried(plan):
    return {int(trip.truck): sorted(map(int, trip.added)) for trip in plan.result.trips}


def refusal_code(action, *arguments, **options):
    with pytest.raises(Refusal) as refused:
        action(*arguments, **options)
    return refused.value.code


def book(user, plan):
    services.place(user, plan, book=True, prices={})


def test_a_plan_is_booked_once_in_its_own_order(dispatcher, board):
    (dumplings, meat, bananas), (large, _van) = board
    plan = planned(dispatcher, board)
    assert carried(plan) == {large.pk: [dumplings.pk, meat.pk]}
    assert [left.cargo for left in plan.result.unplanned] == [str(bananas.pk)]
    book(dispatcher, plan)
    book(dispatcher, plan)
    assert sorted(Deal.objects.values_list("cargo", "price_fen")) == [(dumplings.pk, 380_000), (meat.pk, 420_000)]
    booked = [(str(stop.cargo_id), stop.action) for stop in large.stops.all()]
    assert booked == [(stop.cargo.id, stop.action) for stop in plan.result.trips[0].stops]


def test_a_move_shows_what_it_breaks_and_planning_again_keeps_the_pin(dispatcher, board):
    (_dumplings, _meat, bananas), (large, _van) = board
    plan = planned(dispatcher, board)
    services.move(plan, str(bananas.pk), str(large.pk))
    plan = fresh(plan)
    assert "temperature" in {violation.code for violation in plan.result.trips[0].schedule.violations}
    assert refusal_code(book, dispatcher, plan) == "plan_broken"
    services.plan_again(plan)
    assert carried(solved(plan)) == {large.pk: [bananas.pk]}


def test_a_load_that_was_taken_off_stays_off(dispatcher, board):
    (dumplings, meat, _bananas), (large, _van) = board
    plan = planned(dispatcher, board)
    services.move(plan, str(meat.pk), None)
    services.plan_again(fresh(plan))
    assert carried(solved(plan)) == {large.pk: [dumplings.pk]}


def test_nobody_books_a_plan_other_than_the_one_they_saw(dispatcher, board):
    plan = planned(dispatcher, board)
    services.move(fresh(plan), str(board[0][1].pk), None)
    assert refusal_code(book, dispatcher, plan) == "edited_meanwhile"
    assert refusal_code(services.place, dispatcher, fresh(plan), book=True, prices={}, version=plan.version)


def test_nothing_is_booked_if_a_load_was_edited_or_taken_meanwhile(dispatcher, shipper, outsider, board):
    dumplings = board[0][0]
    plan = planned(dispatcher, board)
    listings.edit(shipper, dumplings, cargo(price_fen=100_000))
    assert refusal_code(book, dispatcher, plan) == "plan_outdated"
    rival = booking.book_now(outsider, dumplings, posted(outsider, truck()))
    assert refusal_code(book, dispatcher, plan)
    assert (list(Deal.objects.all()), fresh(plan).state) == ([rival], "ready")


def test_a_shippers_plan_offers_each_load_at_its_share_and_shows_no_plate(client_of, shipper, board):
    plan = planned(shipper, board)
    assert "豫A" not in client_of(shipper).get(plan.get_absolute_url()).text
    book(shipper, plan)
    assert not Deal.objects.exists()
    assert sum(offer.price_fen for offer in Offer.objects.all()) == pytest.approx(plan.result.total.cost_fen, abs=100)


def test_a_company_sees_no_third_partys_bookings_in_a_plan(outsider, carrier, shipper, board):
    (dumplings, meat, _bananas), (large, van) = board
    booking.book_now(carrier, dumplings, large)
    own = posted(outsider, cargo(weight_kg=1000))
    assert [one.id for one in planned(outsider, ([own], [large, van])).problem.trucks] == [str(van.pk)]
    assert refusal_code(planned, outsider, ([meat], [van])) == "forbidden"


def test_one_truck_in_two_listings_is_planned_once(dispatcher, carrier, board):
    twin = posted(carrier, truck(plate="豫A11111"))
    assert planned(dispatcher, (board[0], [*board[1], twin])).truck_count == 2


def test_a_plan_left_by_a_dead_worker_is_solved_again_but_not_for_ever(dispatcher, board):
    plan = planned(dispatcher, board)
    for attempts, state in ((1, "ready"), (3, "failed")):
        Plan.objects.update(state="solving", attempts=attempts, stored_result=None)
        assert solved(plan).state == state


def test_a_plan_is_its_companys_alone(client_of, api_of, carrier, shipper, dispatcher, board):
    plan = planned(carrier, board)
    for user, status in ((carrier, 200), (dispatcher, 200), (shipper, 404)):
        urls = [plan.get_absolute_url() + tail for tail in ("", "sheets/", "export/", "progress/")]
        assert {client_of(user).get(url).status_code for url in urls} == {status}
        assert api_of(user).get(f"plans/{plan.pk}").status_code == status


def test_the_export_has_a_row_for_each_stop_and_each_load_left_out(client_of, carrier, board):
    content = client_of(carrier).get(f"/plans/{planned(carrier, board).pk}/export/").content
    assert openpyxl.load_workbook(io.BytesIO(content)).active.max_row == 1 + 4 + 1


def test_the_api_plans_moves_and_books(api_of, carrier, board):
    (dumplings, meat, bananas), (large, van) = board
    api = api_of(carrier)
    asked = api.post(
        "plans", {"cargo": [dumplings.pk, meat.pk, bananas.pk], "trucks": [large.pk, van.pk], "seconds": 0.2}
    )
    assert (asked.status_code, asked.json()["state"]) == (202, "queued")
    url = f"plans/{asked.json()['id']}"
    assert api.post(f"{url}/place", {}).json()["code"] == "plan_not_ready"
    jobs.solve_plans()
    (route,) = api.get(url).json()["result"]["routes"]
    assert [(stop["cargo"], stop["action"]) for stop in route["stops"][2:]] == [
        (dumplings.pk, "delivery"),
        (meat.pk, "delivery"),
    ]
    broken = api.post(f"{url}/move", {"cargo": meat.pk, "truck": van.pk}).json()["result"]["routes"][1]
    assert [(one["code"], one["amount"]) for one in broken["violations"]] == [("weight", 4500)]
    api.post(f"{url}/move", {"cargo": meat.pk, "truck": large.pk})
    assert len(api.post(f"{url}/place", {}).json()["deal_ids"]) == 2


def test_scenario_6_two_loads_bring_a_truck_home(client_of, api_of, shipper, carrier):
    lorry = posted(carrier, truck(location="广州", heading_to="郑州", available_to=at(7, 0)))
    heavy = {"weight_kg": 15_000, "deliver_by": None}
    first = posted(shipper, cargo(origin="广州", destination="长沙", price_fen=500_000, **heavy))
    later = {"pickup_from": at(2, 8), "pickup_to": at(3, 18)}
    second = posted(shipper, cargo(origin="长沙", destination="郑州", price_fen=550_000, **heavy, **later))
    posted(shipper, cargo(origin="广州", destination="昆明", price_fen=1_100_000, **heavy))
    assert api_of(carrier).get(f"trucks/{lorry.pk}/ways-home").json()["items"][0]["cargo"] == [first.pk, second.pk]
    client, url = client_of(carrier), f"/trucks/{lorry.pk}/way-home/"
    plan_url = client.post(url, {"way": client.get(url).context["ways"][0]["key"]}).url
    client.post(f"{plan_url}change/", {"do": "book"})
    assert sorted(Deal.objects.values_list("cargo", flat=True)) == [first.pk, second.pk]


def test_an_edited_plan_reads_as_if_it_were_worked_out_afresh(dispatcher, board):
    (dumplings, meat, bananas), (large, van) = board
    plan = planned(dispatcher, board)
    expected = plan.result.plan
    for load, to in [(meat, van), (dumplings, None), (bananas, large), (meat, None), (bananas, None), (meat, large)]:
        ids = str(load.pk), to and str(to.pk)
        expected = planning.move(plan.problem, expected, *ids)
        services.move(plan, *ids)
        plan = fresh(plan)
        afresh = planning.evaluate(plan.problem, expected)
        assert (plan.result.trips, plan.result.unplanned, plan.loads) == (afresh.trips, afresh.unplanned, afresh.loads)


def test_a_page_reads_only_the_trips_that_it_shows(client_of, dispatcher, shipper, carrier, monkeypatch):
    monkeypatch.setattr(views, "TRIPS_PER_PAGE", 2)
    loads = [posted(shipper, cargo(whole_truck=True, price_fen=None)) for _ in range(3)]
    plan = planned(dispatcher, (loads, [posted(carrier, truck()) for _ in loads]))
    page = client_of(dispatcher).get(plan.get_absolute_url())
    assert "3 / 3" in page.text
    assert list(plan._searched.trips.values()) == [shown["trip"] for shown in page.context["trips"]]
    assert len(plan._searched.trips) == 2


def test_a_request_that_a_new_search_overtakes_does_not_mix_the_two(dispatcher, board):
    plan = planned(dispatcher, board)
    summaries = plan.outline.trips
    services.plan_again(fresh(plan))
    assert solved(plan).result.trips
    assert refusal_code(plan.whole, summaries) == "edited_meanwhile"


def test_an_old_plan_is_removed_with_its_trips(dispatcher, board):
    planned(dispatcher, board)
    Plan.objects.update(created_at=at(-40, 0))
    assert models.StoredTrip.objects.exists()
    jobs.tidy()
    assert not Plan.objects.exists() and not models.StoredTrip.objects.exists()


def test_typed_prices_outlast_other_edits(client_of, shipper, board):
    dumplings, meat, _bananas = board[0]
    plan, client = planned(shipper, board), client_of(shipper)
    url = f"{plan.get_absolute_url()}change/"
    assert client.post(url, {"do": "offer", f"price-{meat.pk}": "0"}).status_code == 422
    client.post(url, {"do": f"pin {meat.pk}", "version": plan.version, f"price-{dumplings.pk}": "250/t"})
    client.post(url, {"do": "offer", "version": fresh(plan).version, f"price-{meat.pk}": "1234.5"})
    assert dict(Offer.objects.values_list("cargo", "price_fen")) == {dumplings.pk: 200_000, meat.pk: 123_450}


def test_a_load_that_was_cancelled_after_planning_is_not_booked_again(dispatcher, shipper, carrier, board):
    (dumplings, meat, _bananas), (large, _van) = board
    deal = booking.book_now(carrier, dumplings, large)
    plan = planned(dispatcher, ([meat], [large]))
    progress.cancel(shipper, deal, "Not this carrier")
    assert refusal_code(book, dispatcher, plan) == "plan_outdated"


def test_a_truck_that_is_booked_through_another_listing_is_not_planned(dispatcher, shipper, carrier, board):
    booking.book_now(carrier, posted(shipper, cargo()), posted(carrier, truck(plate="豫A11111")))
    assert [one.id for one in planned(dispatcher, board).problem.trucks] == [str(board[1][1].pk)]


@pytest.mark.parametrize("many", [1, 100])
def test_a_shipper_plans_all_of_its_own_loads_although_they_are_not_counted(
    client_of, shipper, outsider, board, monkeypatch, many
):
    monkeypatch.setattr(selection, "_MANY", many)
    monkeypatch.setattr(views, "SHOWN_TO_CHOOSE", 1)
    posted(outsider, cargo())
    client = client_of(shipper)
    assert "Also the 2 that are not shown" in client.get("/plans/new/").text
    monkeypatch.setattr(views, "MOST_COUNTED", 1)
    assert "up to 5000 in all" in client.get("/plans/new/").text
    client.post("/plans/new/", {"more_cargo": "on", "trucks": board[1][0].pk})
    assert {int(one.id) for one in Plan.objects.get().problem.cargo} == {row.pk for row in board[0]}


def test_an_unticked_load_stays_out_although_the_board_has_shifted(client_of, dispatcher, shipper, board, monkeypatch):
    monkeypatch.setattr(views, "SHOWN_TO_CHOOSE", 2)
    client = client_of(dispatcher)
    ticked, unticked = (row.pk for row in client.get("/plans/new/").context["pools"][0]["listings"])
    sooner = [posted(shipper, cargo(pickup_to=at(1, 9))).pk for _load in range(2)]
    form = {"cargo": ticked, "shown_cargo": [ticked, unticked], "more_cargo": "on", "trucks": board[1][0].pk}
    client.post("/plans/new/", form)
    assert {int(one.id) for one in Plan.objects.get().problem.cargo} == {*sooner, *(r.pk for r in board[0])} - {
        unticked
    }
