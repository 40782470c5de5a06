"""What saves a dispatcher from typing or clicking the same thing twice."""

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from frostlane.freight.goods import identify
from frostlane.web.listings import reference
from frostlane.web.listings.models import Cargo, OwnGoods, Truck
from tests.web.builders import cargo, day, posted, truck
from tests.web.imports.sheets import HEAD, row
from tests.web.listings.test_pages import CUCUMBERS, shown


def as_filled(client, url):
    form = client.get(url).context["form"]
    return {field.name: field.value() for field in form if field.value()}


def expire(*listings):
    moved = {name: F(name) - timedelta(days=3) for name in ("pickup_from", "pickup_to", "deliver_by", "expires_at")}
    Cargo.objects.filter(pk__in=[listing.pk for listing in listings]).update(**moved)


def test_a_refused_load_needs_only_its_last_day_to_seek_a_store(client_of, shipper, dispatcher, outsider):
    refused = posted(shipper, cargo())
    url, client = f"/cargo/new/?store={refused.pk}", client_of(dispatcher)
    client.post(url, as_filled(client, url) | {"store_to": day(3)})
    waiting = Cargo.objects.latest("pk")
    assert (waiting.storage_only, waiting.store_from, waiting.price_fen) == (True, day(0), None)
    for name in ("company", "destination", "goods", "temp", "pallets"):
        assert getattr(waiting, name) == getattr(refused, name)
    assert client_of(outsider).get(url).status_code == 404


def test_a_truck_posted_for_a_load_fits_it_and_leads_back_to_it(client_of, shipper, carrier):
    load = posted(shipper, cargo())
    url, client = f"/trucks/new/?suit=cargo-{load.pk}", client_of(carrier)
    page = client.post(url, as_filled(client, url) | {"length": "9.6", "temp": "-25~15"}, follow=True)
    assert f"/deals/new/{load.pk}/trucks/{Truck.objects.get().pk}/" in page.text
    expire(load)
    assert "location" not in as_filled(client, url)


def test_a_market_after_the_city_is_kept_in_the_note(client_of, shipper):
    client_of(shipper).post("/cargo/new/", CUCUMBERS | {"destination": "广州江南市场", "note": "Gate 3"})
    assert Cargo.objects.get().note == "To: 广州江南市场\nGate 3"


@pytest.mark.parametrize("send", [("post", "/cargo/new/", "origin"), ("get", "/trucks/", "near")])
def test_an_unclear_place_offers_its_meanings(client_of, shipper, send):
    method, url, field = send
    page = getattr(client_of(shipper), method)(url, CUCUMBERS | {field: "朝阳"})
    assert f'data-pick="{field}" value="Chaoyang, Beijing"' in page.text


def test_a_search_finds_references_and_plates_only_for_their_owner(client_of, carrier, shipper, dispatcher):
    own = posted(carrier, truck(id="T-77", plate="豫A12345"))
    for words in ("t-77", "A123"):
        found = [shown(client_of(user), f"/trucks/?q={words}") for user in (carrier, dispatcher, shipper)]
        assert found == [[own.pk], [own.pk], []]
    assert shown(client_of(shipper), f"/trucks/?q={carrier.company.name}") == [own.pk]
    _dumplings, fish = posted(shipper, cargo()), posted(shipper, cargo(goods="冻鱼"))
    assert shown(client_of(carrier), "/cargo/?q=鱼") == [fish.pk]


def test_the_expired_are_posted_again_together_and_once(client_of, shipper, outsider):
    first, second, booked, still_open = (posted(shipper, cargo(weight_kg=kg)) for kg in (1000, 2000, 3000, 4000))
    Cargo.objects.filter(pk=booked.pk).update(wants_truck=False)
    expire(first, second, booked)
    client, ticked = client_of(shipper), {"listing": [first.pk, second.pk, still_open.pk]}
    assert shown(client, "/cargo/?mine=expired") == [second.pk, first.pk]
    assert client_of(outsider).post("/cargo/several/", ticked | {"do": "close"}).status_code == 404
    for _click in range(2):
        client.post("/cargo/several/", ticked | {"do": "repost"})
    assert sorted(Cargo.objects.live().values_list("weight_kg", flat=True)) == [1000, 2000, 4000]
    assert all(one["copy"] for one in client.get("/cargo/?mine=expired").context["rows"])
    client.post("/cargo/several/", {"listing": [still_open.pk], "do": "close"})
    assert Cargo.objects.live().count() == 2


def test_the_operator_ticks_the_traits_of_their_own_goods(client_of, operator):
    client, typed = client_of(operator), {"chinese": "刺梨干", "min_c": 0, "max_c": 4}
    client.post("/admin/listings/owngoods/add/", typed | {"traits": ["produce", "ethylene"], "family": ["pear"]})
    reference.current()
    assert identify("刺梨干").makes_ethylene
    url = f"/admin/listings/owngoods/{OwnGoods.objects.get().pk}/change/"
    assert client.get(url).text.count(" checked") == 3
    client.post(url, typed)
    assert OwnGoods.objects.get().traits == ""


@pytest.mark.parametrize("page", ["form", "sheet"])
def test_a_chinese_reader_is_offered_each_namesake_with_its_province(client_of, shipper, page):
    client, chinese = client_of(shipper), {"Accept-Language": "zh-CN"}
    if page == "form":
        answer = client.post("/cargo/new/", CUCUMBERS | {"origin": "朝阳"}, headers=chinese)
        offered = re.findall(r'data-pick="origin" value="(.*?)"', answer.text)
    else:
        sheet = SimpleUploadedFile("a.csv", (HEAD + row(origin="朝阳")).encode())
        answer = client.post("/import/", {"kind": "cargo", "file": sheet}, headers=chinese, follow=True)
        offered = re.findall(r'name="answer:朝阳"[^>]*> (.*?)</label>', answer.text)
    assert sorted(offered) == ["北京市朝阳区", "吉林省长春市朝阳区", "辽宁省朝阳市"]
