import pytest

from frostlane.web.deals import progress
from scripts.sample_bodies import cargo_body, truck_body
from tests.web import builders
from tests.web.builders import posted
from tests.web.deals.conftest import clock_at, delivered


def answered(response, status=200):
    assert response.status_code == status, response.content
    return response.json()


def test_a_transport_deal_from_offer_to_rating(shipper, carrier, cargo, truck, api_of):
    ours, theirs, pair = api_of(shipper), api_of(carrier), {"cargo_id": cargo.pk, "truck_id": truck.pk}
    quote = answered(theirs.get("quote", pair))
    assert (quote["fits"], quote["listed_price_fen"]) == (True, 380_000)
    offer = answered(ours.post("offers", pair | {"price_fen": 300_000, "editions": quote["editions"]}), 201)
    assert answered(theirs.get("offers?waiting=true")) == {
        "items": [answered(ours.get(f"offers/{offer['id']}"))],
        "count": 1,
    }
    counter = answered(theirs.post(f"offers/{offer['id']}/counter", {"price_fen": 340_000}), 201)
    deal = answered(ours.post(f"offers/{counter['id']}/accept"), 201)
    assert deal["co2e_g"] > 0 and deal["partner"] == {"id": carrier.company_id, "name": "Carrier Ltd"}
    path = f"deals/{deal['id']}"
    assert answered(ours.get(f"{path}/contacts"))["partner"]["plate"] == "豫A·12345"
    assert answered(theirs.post(f"{path}/store", {"temp_c": -20}), 409)["code"] == "wrong_state"
    answered(theirs.post(f"{path}/pickup", {"temp_c": -20}))
    done = answered(theirs.post(f"{path}/deliver", {"temp_c": -15, "note": "Door was open"}))
    assert (done["state"], done["out_of_range"], done["on_time"]) == ("delivered", True, True)
    answered(ours.post(f"{path}/ratings", {"stars": 3, "comment": "Warm"}), 201)
    events = answered(ours.get(f"{path}/events"))["items"]
    assert [event["what"] for event in events] == ["offered", "countered", "booked", "picked_up", "delivered", "rated"]
    assert (events[4]["who"], events[4]["reason"], events[4]["temp_c"]) == ("Carrier Ltd", "Door was open", -15)
    profile = answered(ours.get(f"companies/{carrier.company_id}"))
    assert profile["standing"] == {"stars": 3.375, "ratings": 1, "raters": 1, "deals": 1, "on_time_share": 1}
    assert answered(ours.get(f"companies/{carrier.company_id}/ratings")) == answered(ours.get(f"{path}/ratings"))


def test_a_storage_deal_from_booking_to_release(shipper, keeper, cargo, store, api_of):
    body = {"cargo_id": cargo.pk, "store_id": store.pk, "price_fen": 30_000}
    deal = answered(api_of(shipper).post("deals", body), 201)
    for step, state in (("store", "stored"), ("release", "released")):
        assert answered(api_of(keeper).post(f"deals/{deal['id']}/{step}", {"temp_c": -21}))["state"] == state


def test_declining_and_withdrawing_need_no_body(shipper, carrier, cargo, truck, api_of):
    for user, step, state in ((carrier, "decline", "declined"), (shipper, "withdraw", "withdrawn")):
        offer = answered(
            api_of(shipper).post("offers", {"cargo_id": cargo.pk, "truck_id": truck.pk, "price_fen": 9}), 201
        )
        assert answered(api_of(user).generic("POST", f"offers/{offer['id']}/{step}"))["state"] == state


def test_an_offer_reads_as_expired_once_its_listing_has(shipper, cargo, truck, api_of):
    api = api_of(shipper)
    offer = answered(api.post("offers", {"cargo_id": cargo.pk, "truck_id": truck.pk, "price_fen": 9}), 201)
    with clock_at(cargo.pickup_to):
        assert answered(api.get(f"offers/{offer['id']}"))["state"] == "expired"


def test_a_repeated_key_returns_the_first_deal_even_after_it_was_cancelled(carrier, cargo, truck, api_of):
    api, body, key = api_of(carrier), {"cargo_id": cargo.pk, "truck_id": truck.pk}, {"Idempotency-Key": "7"}
    deal = answered(api.post("deals", body, headers=key), 201)
    answered(api.post(f"deals/{deal['id']}/cancel", {"reason": "No driver"}))
    assert answered(api.post("deals", body, headers=key), 201)["id"] == deal["id"]
    assert answered(api.get(f"deals/{deal['id']}/contacts"), 409)["code"] == "wrong_state"


def test_a_refusal_carries_the_rules_that_failed(carrier, cargo, api_of):
    pair = {"cargo_id": cargo.pk, "truck_id": posted(carrier, builders.truck(payload_kg=5000, pallets=6)).pk}
    refusal = answered(api_of(carrier).post("deals", pair), 409)
    assert (refusal["code"], refusal["reasons"]) == ("does_not_fit", ["weight", "pallets"])
    assert [reason["code"] for reason in answered(api_of(carrier).get("quote", pair))["reasons"]] == refusal["reasons"]


@pytest.mark.parametrize("change", [{"store_id": 1}, {"truck_id": None}, {"price": 1}, {"price_fen": 0}, {"side": "x"}])
def test_a_malformed_booking_books_nothing(change, carrier, cargo, truck, api_of):
    assert answered(api_of(carrier).post("deals", {"cargo_id": cargo.pk, "truck_id": truck.pk} | change), 422)
    assert not cargo.deals.exists()


def test_incidents_and_breakdowns(shipper, carrier, truck, deal, api_of):
    progress.start(carrier, deal, -20)
    assert answered(api_of(shipper).post(f"deals/{deal.pk}/incident", {"reason": "No news"}))["state"] == "incident"
    assert answered(api_of(carrier).post(f"trucks/{truck.pk}/breakdown", {"reason": "Axle", "stranded_at": "?"}), 422)
    [ended] = answered(api_of(carrier).post(f"trucks/{truck.pk}/breakdown", {"reason": "Axle", "stranded_at": "信阳"}))
    assert (
        answered(api_of(shipper).post(f"deals/{deal.pk}/settle", {"reason": "Again"}))["relisted_id"]
        == ended["relisted_id"]
    )
    assert answered(api_of(shipper).get(f"cargo/{ended['relisted_id']}"))["origin"]["name"].endswith("信阳市")


def test_lists_are_paged_and_filtered(shipper, carrier, outsider, deal, api_of):
    done = [delivered(shipper, carrier), delivered(outsider, carrier), delivered(shipper, outsider)]

    def ids(query):
        page = answered(api_of(shipper).get(f"deals?{query}"))
        return [item["id"] for item in page["items"]], page["count"]

    assert ids("limit=2") == ([done[2].pk, done[0].pk], 3)
    assert ids("limit=2&offset=2") == ([deal.pk], 3)
    assert ids("under_way=true") == ids(f"cargo_id={deal.cargo_id}") == ([deal.pk], 1)


def test_a_dismissal_can_be_taken_back(carrier, cargo, truck, api_of):
    api = api_of(carrier)
    assert api.post("dismissals", {"cargo_id": cargo.pk, "truck_id": truck.pk}).status_code == 204
    assert truck.dismissals.get().side == "partner"
    assert api.delete(f"dismissals?cargo_id={cargo.pk}&truck_id={truck.pk}").status_code == 204
    assert not truck.dismissals.exists()


def test_posting_and_booking_read_nothing_twice_over(shipper, carrier, api_of, django_assert_max_num_queries):
    ours, theirs = api_of(shipper), api_of(carrier)

    def trade(to_post, to_book):
        with django_assert_max_num_queries(to_post):
            cargo = answered(ours.post("cargo", cargo_body()), 201)
        with django_assert_max_num_queries(to_post):
            truck = answered(theirs.post("trucks", truck_body()), 201)
        with django_assert_max_num_queries(to_book):
            answered(ours.post("deals", {"cargo_id": cargo["id"], "truck_id": truck["id"]}), 201)

    trade(100, 100)  # The first also makes the places and the counters.
    trade(14, 35)
