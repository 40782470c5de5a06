import pytest

from frostlane.web.deals.models import Deal, Offer
from frostlane.web.demo import seeding
from frostlane.web.listings.models import KINDS
from tests.web.builders import day


@pytest.mark.once
def test_the_sample_market_is_made_once_a_day_and_has_no_passwords(db, django_user_model):
    def counts():
        return [model.objects.count() for model in (*KINDS.values(), Deal, Offer)]

    seeding.seed()
    first = counts()
    seeding.seed()
    assert counts() == first
    assert min(first) > 0
    assert all(model.objects.live().count() > 10 for model in KINDS.values())
    assert not any(user.has_usable_password() for user in django_user_model.objects.all())


def test_a_real_site_has_no_one_click_sign_in(client, shipper):
    assert client.post("/demo/sign-in/", {"role": "shipper"}).status_code == 404
    assert 'name="role"' not in client.get("/", follow=True).text


def test_the_demo_refuses_the_folder_of_a_real_site(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {})
    (tmp_path / "frostlane.sqlite3").touch()
    code, _out, error = cli("demo", "--data-dir", tmp_path)
    assert (code, "holds a real site" in error) == (2, True)


@pytest.mark.browser
@pytest.mark.once
def test_a_shipper_posts_and_the_carrier_finds_the_cargo_on_its_home_page(new_site, open_page, screenshot):
    from playwright.sync_api import expect

    site = new_site("demo")
    site.start()
    page = open_page(site.url, "zh-hans")
    page.goto("/")
    screenshot(page, "demo-sign-in")
    page.get_by_role("button", name="货主").click()
    page.get_by_role("link", name="发布货源").click()
    typed = {
        "origin": "郑州",
        "destination": "武汉",
        "pickup": f"{day(2)} 8:00-16:00",
        "weight": "7吨",
        "pallets": "7",
        "price": "800/吨",
    }
    for name, text in typed.items():
        page.fill(f"[name={name}]", text)
    page.locator("[name=goods]").press_sequentially("冻虾")
    expect(page.locator("[name=temp]")).to_have_value("-25 ~ -18")
    page.get_by_text("目的地冷库存放").click()
    page.fill("[name=store_from]", str(day(3)))
    page.fill("[name=store_to]", str(day(9)))
    page.get_by_role("button", name="发布", exact=True).click()
    for heading, link in (("推荐车源", "/trucks/"), ("推荐库源", "/stores/")):
        expect(page.locator(".card", has_text=heading).locator(f".match a[href^='{link}']").first).to_be_visible()
    screenshot(page, "demo-posted")
    path = page.url.removeprefix(site.url)
    page.get_by_role("button", name="承运商").click()
    expect(page.locator(f".match a[href='{path}']").first).to_be_visible()
    screenshot(page, "demo-carrier-home")
