import pytest

from tests.web.builders import cargo, day, posted, truck

BODIES = {
    "cargo": {
        "origin": "郑州",
        "destination": "武汉",
        "goods": "速冻水饺",
        "weight_kg": 8000,
        "pickup_from": f"{day(1)}T08:00",
        "pickup_to": f"{day(1)}T11:00",
    },
    "trucks": {
        "location": "郑州",
        "plate": "豫A12345",
        "compartments": [{"payload_kg": 18_000, "temp_min_c": -25, "temp_max_c": 15}],
        "available_from": f"{day(1)}T07:00",
        "available_to": f"{day(3)}T07:00",
    },
    "stores": {
        "location": "武汉",
        "room": "1",
        "pallets": 200,
        "temp_max_c": -18,
        "available_from": str(day(0)),
        "available_to": str(day(30)),
    },
}


@pytest.mark.parametrize("kind", BODIES)
def test_post_edit_close_and_repost(api_of, outsider, kind):
    api = api_of(outsider)
    first, again = (api.post(kind, BODIES[kind], headers={"Idempotency-Key": "k"}) for _ in range(2))
    assert (first.status_code, first.json()) == (201, again.json())
    url = f"{kind}/{first.json()['id']}"
    assert api.put(url, BODIES[kind] | {"note": "Gate 3"}).json()["note"] == "Gate 3"
    assert api.post(f"{url}/close").json()["state"] == "closed"
    assert api.get(kind).json() == {"items": [], "count": 0}
    copy = api.post(f"{url}/repost").json()
    assert [item["id"] for item in api.get(f"{kind}?mine=true").json()["items"]] == [copy["id"]]
    assert api.get(f"{kind}?mine=true&ended=true").json()["count"] == 2


def test_times_are_local_to_each_stop(api_of, shipper):
    abroad = {"origin": "41.88,-87.63 America/Chicago", "destination": "33.45,-112.07 America/Phoenix"}
    shown = api_of(shipper).post("cargo", BODIES["cargo"] | abroad | {"deliver_by": f"{day(4)}T12:00Z"}).json()
    assert shown["pickup_from"] in (f"{day(1)}T08:00:00-06:00", f"{day(1)}T08:00:00-05:00")
    assert shown["deliver_by"] == f"{day(4)}T05:00:00-07:00"
    assert (shown["temp_min_c"], shown["temp_max_c"]) == (-25, -18)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"origin": "朝阳"}, "朝阳"),
        ({"deliverby": "2027-01-01"}, "deliverby"),
        ({"pickup_to": "0001-01-01T00:00"}, "year"),
    ],
)
def test_a_bad_body_is_refused_with_the_cause(api_of, shipper, change, cause):
    response = api_of(shipper).post("cargo", BODIES["cargo"] | change)
    assert (response.status_code, response.json()["code"]) == (422, "invalid")
    assert cause in response.json()["message"]


def test_others_read_a_listing_without_its_private_parts_and_cannot_change_it(api_of, carrier, outsider):
    row = posted(carrier, truck(id="T1", plate="豫A12345", fixed_cost_fen=30_000, note="13812345678"))
    api = api_of(outsider)
    shown = api.get(f"trucks/{row.pk}").json()
    assert [shown[name] for name in ("reference", "plate", "fixed_cost_fen", "note")] == ["", "", None, "•••"]
    assert (
        api.put(f"trucks/{row.pk}", BODIES["trucks"]).status_code
        == api.post(f"trucks/{row.pk}/close").status_code
        == 404
    )


def test_the_board_is_filtered_and_paged(api_of, shipper):
    ids = [posted(shipper, cargo(weight_kg=tonnes * 1000)).pk for tonnes in (1, 2, 3, 4)]
    page = api_of(shipper).get("cargo?min_t=2&limit=1&offset=1").json()
    assert ([item["id"] for item in page["items"]], page["count"]) == ([ids[2]], 3)
    assert api_of(shipper).get("cargo?near=nowhere").status_code == 422


def test_the_fleet_and_rooms_follow_what_was_posted(api_of, outsider):
    api = api_of(outsider)
    for kind, kept in (("trucks", "vehicles"), ("stores", "rooms")):
        api.post(kind, BODIES[kind])
        (one,) = api.get(kept).json()["items"]
        assert api.delete(f"{kept}/{one['id']}").status_code == 204
        assert (api.get(kept).json()["count"], api.get(kind).json()["count"]) == (0, 1)
