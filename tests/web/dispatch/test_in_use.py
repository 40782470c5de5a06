"""The pages in a browser, and the worker as a real process."""

import pytest

from frostlane.freight.listings import TempRange
from frostlane.web.deals import booking
from frostlane.web.dispatch import announcing
from tests.web.builders import at, cargo, day, posted, store, truck
from tests.web.live import eventually, tokens_for
from tests.web.site.test_serve import worker_of


@pytest.mark.browser
@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_a_shipper_weighs_matches_and_a_carrier_hears_of_the_cargo(
    page_of, screenshot, shipper, carrier, keeper, outsider, language
):
    booking.book_now(shipper, posted(shipper, cargo(weight_kg=4000)), posted(carrier, truck(heading_to="长沙")))
    for fields in (
        {"location": "开封"},
        {"payload_kg": 6000},
        {"temp": TempRange(0, 9)},
        {"available_from": at(1, 11, 40)},
    ):
        posted(outsider, truck(**fields))
    posted(keeper, store()), posted(keeper, store(pallets=5))
    announcing.announce_listings()
    load = posted(shipper, cargo(store_from=day(2), store_to=day(16)))
    announcing.announce_listings(), announcing.announce_deals()

    page = page_of(shipper, language)
    page.goto("/")
    screenshot(page, "home-shipper")
    page.goto(load.get_absolute_url())
    screenshot(page, "matches")
    actions = page.locator("#trucks form.match-actions:has(a)")
    assert (actions.count(), page.locator("#trucks details .match").count()) == (2, 3)
    with page.expect_response("**/dismiss/**"):
        actions.first.locator("button").click()
    page.reload()
    assert actions.count() == 1

    page = page_of(carrier, language)
    page.goto("/")
    screenshot(page, "home-carrier")
    page.goto("/lanes/")
    page.fill("[name=origin]", "郑州")
    page.fill("[name=destination]", "湖北")
    page.press("[name=destination]", "Enter")
    page.wait_for_selector(".match")
    screenshot(page, "lanes")
    page.goto("/inbox/")
    screenshot(page, "inbox")
    assert page.locator(f"a[href='{load.get_absolute_url()}']").count() == 1


@pytest.mark.live
def test_a_killed_worker_is_replaced_and_nobody_is_told_twice(site):
    shipper, carrier = tokens_for(site, "shipper", "carrier")
    load = {"origin": "郑州", "destination": "武汉", "goods": "冻鱼", "weight_kg": 8000}
    lorry = {"location": "郑州", "compartments": [{"payload_kg": 9000, "temp_min_c": -25, "temp_max_c": 0}]}
    lorry |= {"available_from": at(1, 7), "available_to": at(4, 0)}
    assert site.call(shipper, "POST", "cargo", load | {"pickup_from": at(1, 8), "pickup_to": at(1, 11)})[0] == 201

    def heard():
        return [item["listing_id"] for item in site.call(shipper, "GET", "inbox")[1]["items"]]

    first = site.call(carrier, "POST", "trucks", lorry)[1]["id"]
    assert eventually(heard) == [first]
    worker = worker_of(site)
    second = site.call(carrier, "POST", "trucks", lorry)[1]["id"]
    worker.kill()
    assert eventually(lambda: "The worker ended" in site.output)
    third = site.call(carrier, "POST", "trucks", lorry)[1]["id"]
    assert eventually(lambda: third in heard())
    assert heard() == [third, second, first]
