import pytest

from frostlane.web.deals.models import Deal
from frostlane.web.plans import jobs
from tests.web.plans.test_plans import board  # noqa: F401


@pytest.mark.browser
def test_a_dispatcher_plans_edits_and_books(page_of, screenshot, dispatcher, board):  # noqa: F811
    from playwright.sync_api import expect

    (dumplings, meat, _bananas), (large, van) = board
    page = page_of(dispatcher)
    page.goto("/plans/")
    screenshot(page, "plan-new")
    page.get_by_role("button", name="Plan", exact=True).click()
    expect(page.get_by_text("Waiting for the planner.")).to_be_visible()
    jobs.solve_plans()
    expect(page.locator("#left-out")).to_contain_text("香蕉")
    expect(page.locator("svg.map")).to_be_visible()
    screenshot(page, "plan")

    def move(truck):
        page.select_option(f"[name=to-{meat.pk}]", str(truck.pk))
        page.click(f"[value='move {meat.pk}']")

    move(van)
    expect(page.locator(f"#truck-{van.pk} .notice.bad")).to_contain_text("4.5 t")
    expect(page.get_by_role("button", name="Book this plan")).to_have_count(0)
    screenshot(page, "plan-broken")
    move(large)
    page.get_by_role("button", name="Plan again").click()
    expect(page.get_by_text("Waiting for the planner.")).to_be_visible()
    jobs.solve_plans()
    expect(page.locator(f"#truck-{large.pk}")).to_contain_text("Pinned")
    page.get_by_role("button", name="Book this plan").click()
    expect(page.get_by_text("Booked: 2.")).to_be_visible()
    assert sorted(Deal.objects.values_list("cargo", "truck")) == [(dumplings.pk, large.pk), (meat.pk, large.pk)]
    page.get_by_role("link", name="Driver sheets").click()
    expect(page.locator(".sheet tbody tr")).to_have_count(4)
    screenshot(page, "plan-sheets")
