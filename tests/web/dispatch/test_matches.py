import io
from datetime import timedelta

import openpyxl
import pytest
from django.urls import reverse
from django.utils import timezone

from frostlane.freight.listings import TempRange
from frostlane.matching.results import Want
from frostlane.web.deals import booking, dismissals, progress
from frostlane.web.dispatch import announcing, live, schemas
from frostlane.web.dispatch.warmup import warm_up
from frostlane.web.listings import changes, services
from frostlane.web.listings.models import Change, Presets
from tests.web.builders import cargo, day, posted, store, truck


def found(api, listing, what="matches"):
    response = api.get(f"{listing.kind}/{listing.pk}/{what}")
    assert response.status_code == 200, response.content
    schema = schemas.MatchOut if what == "matches" else schemas.NearMissOut
    for item in response.json()["items"]:
        assert schema.model_validate(item).model_dump(mode="json", exclude_unset=True) == item
    return [(item["kind"], item["id"]) for item in response.json()["items"]]


def keys(*listings):
    return [(listing.kind, listing.pk) for listing in listings]


def test_the_api_matches_in_every_direction(shipper, carrier, keeper, api_of):
    load = posted(shipper, cargo(store_from=day(2), store_to=day(9)))
    far, near = posted(carrier, truck(location="开封")), posted(carrier, truck())
    small, room = posted(carrier, truck(payload_kg=2000)), posted(keeper, store())
    assert found(api_of(shipper), load) == keys(near, far, room)
    assert found(api_of(shipper), load, "near-misses") == keys(small)
    assert found(api_of(carrier), near) == found(api_of(keeper), room) == keys(load)
    assert len(api_of(shipper).get(f"cargo/{load.pk}/matches?limit=1").json()["items"]) == 2


@pytest.mark.parametrize("closed", [False, True])
def test_only_the_owner_and_dispatchers_see_matches(shipper, teammate, dispatcher, outsider, api_of, client_of, closed):
    load = posted(shipper, cargo())
    if closed:
        services.close(shipper, load)
    for user, status in (teammate, 200), (dispatcher, 200), (outsider, 404):
        assert api_of(user).get(f"cargo/{load.pk}/matches").status_code == status
        assert api_of(user).get(f"cargo/{load.pk}/near-misses").status_code == status
        assert client_of(user).get(f"/cargo/{load.pk}/matches.csv").status_code == status
    assert "Recommended trucks" not in client_of(outsider).get(load.get_absolute_url()).text


def test_every_process_sees_a_booking_and_its_cancellation_without_reloading(shipper, carrier):
    first, second, lorry = posted(shipper, cargo()), posted(shipper, cargo()), posted(carrier, truck(payload_kg=9000))
    processes = [live.Follower(), live.Follower()]
    boards = [process.board() for process in processes]

    def seen():
        assert [process.board() for process in processes] == boards
        return [len(board.matches(Want.TRUCKS, str(second.pk))) for board in boards]

    assert seen() == [1, 1]
    deal = booking.book_now(shipper, first, lorry)
    assert seen() == [0, 0]
    progress.cancel(shipper, deal, "Changed plans")
    assert seen() == [1, 1]
    services.close(carrier, lorry)
    assert seen() == [0, 0]


def test_a_booking_takes_down_other_listings_of_the_same_truck(shipper, carrier, api_of):
    first, second = posted(shipper, cargo()), posted(shipper, cargo())
    one, twin = (posted(carrier, truck(plate="豫A12345", location=where)) for where in ("郑州", "新郑"))
    assert found(api_of(shipper), second) == keys(one, twin)
    deal = booking.book_now(shipper, first, one)
    assert found(api_of(shipper), second) == keys(one)
    progress.cancel(shipper, deal, "Changed plans")
    assert found(api_of(shipper), second) == keys(one, twin)


def test_a_listing_expires_when_it_is_read(shipper, carrier, api_of, monkeypatch):
    load, lorry = posted(shipper, cargo()), posted(carrier, truck())
    assert found(api_of(carrier), lorry) == keys(load)
    monkeypatch.setattr(timezone, "now", lambda: load.pickup_to + timedelta(seconds=1))
    assert found(api_of(carrier), lorry) == []


def test_the_board_is_read_afresh_after_a_gap_in_the_log_or_a_new_preset(shipper, carrier, api_of):
    load = posted(shipper, cargo())
    live.current()
    lorry = posted(carrier, truck(location="开封"))
    Change.objects.all().delete()
    assert found(api_of(shipper), load) == keys(lorry)
    Presets.objects.create(changed={"speed_kmh": 10})
    changes.record_reference()
    assert found(api_of(shipper), load) == []


def test_todays_deal_moves_the_next_recommendation(shipper, carrier, outsider, api_of):
    load = posted(shipper, cargo())
    stranger, known = posted(outsider, truck()), posted(carrier, truck())
    assert found(api_of(shipper), load) == keys(stranger, known)
    booking.book_now(shipper, posted(shipper, cargo(whole_truck=True)), posted(carrier, truck()))
    assert found(api_of(shipper), load) == keys(known, stranger)


def test_not_interested_hides_a_match_from_that_side_only(shipper, carrier, api_of):
    load, lorry = posted(shipper, cargo()), posted(carrier, truck())
    before = api_of(carrier).get(f"trucks/{lorry.pk}/matches").json()
    dismissals.dismiss(shipper, load, lorry)
    assert found(api_of(shipper), load) == []
    assert api_of(carrier).get(f"trucks/{lorry.pk}/matches").json() == before


@pytest.mark.parametrize("trucks_come_later", [False, True])
def test_every_process_spreads_first_places_alike(shipper, carrier, api_of, trucks_come_later):
    loads = [posted(shipper, cargo()) for _ in range(3)]
    if trucks_come_later:
        announcing.announce_listings()
    lorries = [posted(carrier, truck()) for _ in range(3)]
    announcing.announce_listings()
    live.follower.cache_clear()
    assert [found(api_of(shipper), load)[0] for load in loads] == keys(*lorries)


def test_pages_show_matches_with_reasons_and_near_misses(shipper, carrier, client_of):
    load, lorry = posted(shipper, cargo()), posted(carrier, truck(location="开封"))
    posted(carrier, truck(payload_kg=6000))
    page = client_of(shipper).get(load.get_absolute_url()).text
    assert all(part in page for part in (lorry.get_absolute_url(), "km empty to the pickup", "Send 2 t less"))
    assert load.get_absolute_url() in client_of(carrier).get("/").text
    assert "空驶" in client_of(carrier).get("/", headers={"Accept-Language": "zh-hans"}).text
    download = client_of(shipper).get(f"/cargo/{load.pk}/matches.xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(download.getvalue())).active
    assert [row[0] for row in sheet.values] == ["Rank", 1, "Near miss"]


def test_only_a_dispatcher_is_led_from_a_near_miss_to_the_override(shipper, carrier, dispatcher, client_of):
    lorry, chilled = posted(carrier, truck()), {"temp": TempRange(0, 4)}
    booking.book_now(shipper, posted(shipper, cargo(goods="苹果", **chilled)), lorry)
    lettuce = posted(shipper, cargo(goods="生菜", **chilled))
    link = reverse("deals:propose", args=[lettuce.pk, "trucks", lorry.pk])
    assert [link in client_of(user).get(lettuce.get_absolute_url()).text for user in (dispatcher, shipper)] == [1, 0]
    assert link in client_of(dispatcher).get(lorry.get_absolute_url()).text


def test_the_home_page_pages_through_many_listings_in_bounded_queries(
    outsider, carrier, shipper, client_of, django_assert_max_num_queries
):
    loads = [posted(outsider, cargo()) for _ in range(12)]
    for listing in [truck()] * 5:
        posted(outsider, listing), posted(carrier, listing), posted(shipper, cargo())
    client = client_of(outsider)
    client.get("/")
    with django_assert_max_num_queries(25):
        assert "?kind=cargo" in client.get("/").text
    assert loads[0].get_absolute_url() in client.get("/?kind=cargo&page=2").text
    assert client.get("/?kind=x&page=-1").status_code == 200


def test_warming_up_needs_no_database(django_db_blocker):
    with django_db_blocker.block():
        assert warm_up() is None
