from dataclasses import replace
from datetime import time

import pytest

from frostlane.freight.listings import Compartment, TempRange
from frostlane.web.listings import board_views, reference, services
from frostlane.web.listings.models import Cargo, Store, Truck, Vehicle
from frostlane.web.listings.twins import twins_of
from tests.web.builders import at, cargo, day, place, posted, store, truck
from tests.web.listings.test_services import load

CUCUMBERS = {
    "origin": "山东寿光",
    "destination": "沪",
    "goods": "黄瓜",
    "weight": "十二吨",
    "price": "500/吨",
    "once": "a",
}
CUCUMBERS["pickup"] = f"{day(1)} 8:00-12:00"


def shown(client, url):
    return [listing.pk for listing in client.get(url).context["listings"]]


def test_a_cargo_is_posted_as_people_type_it_and_a_double_click_posts_one(client_of, shipper):
    responses = [client_of(shipper).post("/cargo/new/", CUCUMBERS) for _ in range(2)]
    row = Cargo.objects.get()
    assert [response.url for response in responses] == [row.get_absolute_url()] * 2
    assert (row.weight_kg, row.price_fen, row.temp, row.pickup_from) == (12_000, 600_000, TempRange(10, 13), at(1, 8))


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"origin": "朝阳"}, "origin"),
        ({"origin": ""}, "origin"),
        ({"goods": "冻肉", "temp": "18度"}, "temp"),
        ({"goods": "widgets"}, "temp"),
        ({"weight": "heavy", "price": ""}, "weight"),
        ({"storage_only": "on", "store_to": "明天"}, "store_from"),
    ],
)
def test_a_field_that_cannot_be_read_is_marked(client_of, shipper, typed, field):
    assert list(client_of(shipper).post("/cargo/new/", CUCUMBERS | typed).context["form"].errors) == [field]
    assert not Cargo.objects.exists()


def test_a_dispatcher_posts_for_a_company(client_of, dispatcher, shipper):
    client_of(dispatcher).post("/cargo/new/", CUCUMBERS | {"company": shipper.company.name})
    assert Cargo.objects.get().company == shipper.company


HOLDS = (
    Compartment(payload_kg=5250, volume_l=20_500, pallets=6, temp=TempRange(-25, -18)),
    Compartment(payload_kg=800, temp=TempRange(0, None)),
)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize(
    ("kind", "terms"),
    [
        (
            "cargo",
            cargo(temp=TempRange(2, 8), price_fen=123_456, weight_kg=1234, pickup_to=at(2, 9), deliver_from=at(2, 10)),
        ),
        ("cargo", cargo(origin="北京朝阳", halal=True, price_fen=None, store_from=day(2), store_to=day(9))),
        ("cargo", cargo(destination=place("33.45,-112.07 America/Phoenix"), temp=TempRange(-1.5, 0))),
        ("trucks", truck(compartments=HOLDS, heading_to="长沙", plate="豫A12345", length_cm=960, fixed_cost_fen=0)),
        ("stores", store(dock_opens=time(6), dock_closes=time(22, 30), closed_weekdays=frozenset({5, 6}))),
    ],
)
def test_saving_the_edit_form_untouched_changes_nothing(client_of, outsider, kind, terms, language):
    row, client = posted(outsider, terms), client_of(outsider)
    client.cookies["django_language"] = language
    form = client.get(f"/{kind}/{row.pk}/edit/").context["form"]
    typed = {field.name: field.value() for field in form if field.value() is not None}
    response = client.post(f"/{kind}/{row.pk}/edit/", typed)
    assert response.status_code == 302, response.context["form"].errors
    row.refresh_from_db()
    assert (row.edition, replace(row.to_domain(), id="", company="")) == (1, terms)


def test_a_posted_truck_joins_the_fleet_and_fills_the_next_form(client_of, carrier):
    client = client_of(carrier)
    when = {"location": "郑州", "available_from": f"{day(1)} 7:00", "available_to": str(day(3))}
    client.post("/trucks/new/", when | {"plate": "豫A·12345", "length": "9米6", "temp": "-25~15", "drivers": 1})
    assert Truck.objects.get().payload_kg == 13_000
    form = client.get(f"/trucks/new/?kept={Vehicle.objects.get().pk}").context["form"]
    assert (form["plate"].value(), form["payload"].value()) == ("豫A12345", "13")
    assert "豫A12345" in client.get("/fleet/").text


def test_two_listings_of_one_room_are_twins(client_of, keeper):
    typed = {
        "location": "武汉",
        "temp": "-25~-18",
        "pallets": 200,
        "available_from": str(day(0)),
        "available_to": str(day(9)),
    }
    for name in ("A号库", "a号库"):
        client_of(keeper).post("/stores/new/", typed | {"room": name})
    first, second = Store.objects.order_by("pk")
    assert twins_of([first]) == {first.pk: [second.pk]}


def test_the_board_filters_by_place_temperature_dates_and_size(client_of, shipper, carrier):
    frozen = posted(shipper, cargo()).pk
    later = {"pickup_from": at(3, 8), "pickup_to": at(3, 9), "deliver_by": None}
    chilled = posted(
        shipper, cargo(origin="开封", destination="上海", temp=TempRange(0, 4), weight_kg=2000, **later)
    ).pk
    client = client_of(carrier)
    expected = {
        "": [chilled, frozen],
        "near=郑州": [chilled, frozen],
        "near=郑州&radius_km=20": [frozen],
        "near=河南&radius_km=0": [chilled, frozen],
        "to=Shanghai": [chilled],
        "temp=2~8": [chilled],
        "temp=-20": [frozen],
        f"since={day(2)}": [chilled],
        f"until={day(1)}": [frozen],
        "min_t=3": [frozen],
        "sort=size": [frozen, chilled],
        "near=nowhere": [],
    }
    assert {query: shown(client, f"/cargo/?{query}") for query in expected} == expected


def test_an_ended_listing_is_its_owners_alone(client_of, shipper, teammate, outsider):
    row = posted(shipper, cargo())
    services.close(shipper, row)
    assert shown(client_of(teammate), "/cargo/?mine=1") == [row.pk]
    assert shown(client_of(outsider), "/cargo/") == []
    assert [client_of(user).get(row.get_absolute_url()).status_code for user in (teammate, outsider)] == [200, 404]


def test_others_see_what_is_left_but_no_plate_note_number_or_markup(client_of, shipper, carrier, outsider):
    lorry = posted(carrier, truck(plate="豫A12345", note="<script>call 13812345678", id="REF-9"))
    load(lorry, posted(shipper, cargo()))
    response = client_of(outsider).get(lorry.get_absolute_url())
    assert [leg.free_kg for leg in response.context["legs"]] == [10_000, 18_000]
    assert not any(
        secret in response.text for secret in ("豫A12345", "13812345678", "REF-9", "<script>call", "Shipper Ltd")
    )


@pytest.mark.parametrize(("kind", "build"), [("cargo", cargo), ("trucks", truck), ("stores", store)])
def test_the_board_takes_the_same_few_queries_for_any_length(
    client_of, outsider, django_assert_max_num_queries, kind, build
):
    services.post_many(outsider, outsider.company, [(build(), None)] * 40)
    client = client_of(outsider)
    with django_assert_max_num_queries(10):
        assert len(shown(client, f"/{kind}/")) == 30


def test_the_board_pages_on_past_what_it_first_counted(client_of, shipper, monkeypatch):
    for name, value in {"PER_PAGE": 2, "COUNTED_AHEAD": 3, "MOST_PAGES": 4}.items():
        monkeypatch.setattr(board_views, name, value)
    newest = [row.pk for row in services.post_many(shipper, shipper.company, [(cargo(), None)] * 9)][::-1]
    client = client_of(shipper)
    pages = [shown(client, f"/cargo/?page={number}") for number in ("x", 0, 2, 3, 4, 5)]
    assert pages == [newest[:2], newest[:2], newest[2:4], newest[4:6], newest[6:8], newest[6:8]]
    assert "More than 3 found" in client.get("/cargo/").text
    assert ['rel="next"' in client.get(f"/cargo/?page={number}").text for number in (3, 4)] == [True, False]
    services.close(shipper, Cargo.objects.get(pk=newest[0]))
    assert ">8 found" in client.get("/cargo/?page=4").text


def test_typing_goods_suggests_names_and_a_temperature(client_of, shipper):
    client = client_of(shipper)
    assert client.get("/complete/goods/?q=黄瓜").json()["fill"] == "+10 ~ +13"
    assert "Shouguang, Shandong" in [item["value"] for item in client.get("/complete/places/?q=shoug").json()["items"]]
    assert client.get("/complete/companies/?q=a").status_code == 404


def test_the_operator_changes_presets_and_roads_in_the_admin_site(client_of, operator):
    client = client_of(operator)
    url = client.get("/admin/listings/presets/").url
    typed = {field.name: field.value() for field in client.get(url).context["adminform"].form}
    client.post(url, typed | {"speed_kmh": 70, "china_rests_rest_minutes": 540})
    client.post("/admin/listings/roaddistance/add/", {"origin": "大连", "destination": "烟台", "distance_m": 1_400_000})
    now = reference.current()
    assert (now.rules.speed_kmh, now.rules.china_rests.rest_minutes) == (70, 540)
    assert now.roads.distance_m(place("大连"), place("烟台")) == 1_400_000
