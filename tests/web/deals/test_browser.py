"""Whole deals in Chromium, from posting to rating. The carrier and the storekeeper are on phones."""

import pytest
from django.utils import translation
from playwright.sync_api import expect

from frostlane.web.deals.models import Deal
from tests.web.browser import PHONE

pytestmark = [pytest.mark.browser, pytest.mark.parametrize("language", ["en", "zh-hans"])]

DUMPLINGS = {"destination": "武汉", "goods": "速冻水饺", "temp": "≤ -18", "weight": "8", "pallets": "8"}


def said(page, words):
    with translation.override(page.locator("html").get_attribute("lang")):
        return translation.gettext(words)


def press(page, words):
    page.locator("main").get_by_text(said(page, words), exact=True).locator(
        "xpath=self::*[not(self::h1 or self::h2)]"
    ).first.click()


def fill(page, **fields):
    for name, value in fields.items():
        page.fill(f"main [name$='{name}']:visible", value)


def post(page, kind, *, storage_only=False, **fields):
    page.goto(f"/{kind}/new/")
    for folded in page.locator("main details").all():
        folded.evaluate("details => details.open = true")
    for name, value in fields.items():
        page.fill(f"main [name={name}]", value)
    if storage_only:
        page.check("[name=storage_only]")
    with page.expect_navigation():
        page.click("main button.primary")
    assert "/new/" not in page.url, page.locator(".errorlist, .notice:visible").all_inner_texts()


def rate(page, stars, comment):
    page.reload()
    page.get_by_label(f"{stars} ★").check()
    fill(page, comment=comment)
    press(page, "Send the rating")
    page.wait_for_selector(f"p:has-text('{comment}')")


def test_a_usual_temperature_that_arrives_late_gives_way_to_typing(language, page_of, shipper):
    desk, held = page_of(shipper, language), []
    desk.goto("/cargo/new/")
    desk.route("**/*q=beef", lambda route: held.append(route))
    with desk.expect_request("**/*q=beef"):
        desk.fill("[name=goods]", "beef")
    desk.focus("[name=temp]")
    while not held:
        desk.wait_for_timeout(10)
    held[0].continue_()
    expect(desk.locator("[name=temp]")).to_have_value("0 ~ +4")
    desk.keyboard.type("2")
    assert desk.input_value("[name=temp]") == "2"


def test_a_transport_deal(language, page_of, shipper, carrier, screenshot):
    desk, cab = page_of(shipper, language), page_of(carrier, language, PHONE)
    free = {"available_from": "明天 7:00", "available_to": "大后天 20:00"}
    post(cab, "trucks", location="郑州", plate="豫A12345", length="9.6", temp="-25 ~ 15", price_per_km="6", **free)
    post(desk, "cargo", origin="郑州", pickup="明天 8:00-11:00", price="3800", note="3号门 13712345678", **DUMPLINGS)
    desk.click("a[href^='/deals/new/']")
    screenshot(desk, "propose")
    fill(desk, price="3000", message="Tail lift needed, call 13712345678")
    press(desk, "Send the offer")
    screenshot(desk, "offer-made")

    cab.goto("/deals/")
    screenshot(cab, "deals-to-do")
    press(cab, "Answer")
    assert "13712345678" not in cab.content() and shipper.company.phone not in cab.content()
    press(cab, "Make a counter-offer")
    fill(cab, price="420/吨")
    screenshot(cab, "offer-received")
    press(cab, "Send the counter-offer")
    cab.wait_for_selector(".price:has-text('¥3,360')")

    desk.reload()
    press(desk, "Open the latest offer")
    desk.get_by_role("button", name=said(desk, "Accept and book")).dblclick()
    desk.wait_for_selector(f"a[href='tel:{carrier.company.phone}']")
    cab.goto(Deal.objects.get().truck.get_absolute_url())
    screenshot(cab, "truck-with-a-deal")
    press(cab, "Report a breakdown")
    screenshot(cab, "breakdown")
    cab.goto(Deal.objects.get().get_absolute_url())
    screenshot(cab, "deal-booked")
    fill(cab, temp_c="-20")
    press(cab, "Record pickup")
    cab.wait_for_selector("[name=finish-temp_c]")
    fill(cab, temp_c="-15.5")
    press(cab, "Record delivery")
    cab.check("[name=finish-confirmed]")
    screenshot(cab, "deal-out-of-range")
    press(cab, "Record delivery")
    cab.wait_for_selector("[name=rate-stars]")

    rate(desk, 4, "A little warm")
    screenshot(desk, "deal-rated")
    rate(cab, 5, "Quick loading")
    press(desk, "Receipt")
    desk.wait_for_selector(".signatures")
    screenshot(desk, "receipt")
    desk.emulate_media(media="print")
    assert not desk.is_visible("header.top") and "-15.5 °C" in desk.inner_text("table")
    cab.click(f"a[href='/companies/{carrier.company_id}/']")
    cab.wait_for_selector("text=A little warm")
    screenshot(cab, "company")
    deal = Deal.objects.get()
    assert (deal.state, deal.price_fen, deal.out_of_range, deal.ratings.count()) == ("delivered", 336_000, True, 2)


def test_a_storage_deal(language, page_of, shipper, keeper, screenshot):
    desk, dock = page_of(shipper, language), page_of(keeper, language, PHONE)
    days = {"available_from": "今天", "available_to": "大后天"}
    post(dock, "stores", location="武汉", temp="-25 ~ -18", pallets="200", rent="3.5", handling="20", **days)
    room = dock.url
    post(desk, "cargo", storage_only=True, store_from="今天", store_to="后天", **DUMPLINGS)
    desk.goto(room)
    screenshot(desk, "anothers-store")
    press(desk, "Offer or book")
    screenshot(desk, "propose-storage")
    desk.click("button:has-text('¥244')")
    desk.wait_for_selector(".steps")

    dock.goto("/deals/?show=deals")
    screenshot(dock, "deals-all")
    dock.click("td.lead a")
    fill(dock, temp_c="-21")
    press(dock, "Record arrival in store")
    press(dock, "Report an incident")
    fill(dock, reason="Two cartons are torn")
    press(dock, "Report the incident")
    dock.wait_for_selector("aside .notice.bad")
    screenshot(dock, "storage-incident")
    fill(dock, temp_c="-22")
    press(dock, "Record release")
    dock.wait_for_selector("[name=rate-stars]")
    rate(desk, 5, "Well kept")
    rate(dock, 4, "Paid promptly")
    deal = Deal.objects.get()
    assert (deal.state, deal.price_fen, deal.ratings.count()) == ("released", 24_400, 2)
