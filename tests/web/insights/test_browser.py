import pytest

from frostlane.web.dispatch import training
from frostlane.web.insights import evaluation, totals

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_dashboards_and_the_recommenders_page(language, page_of, market, operator, screenshot):
    for work in (totals.refresh, training.retrain, evaluation.refresh):
        work()
    page = page_of(market[0][0], language)
    page.goto("/dashboard/?step=week")
    page.click("details.card > summary")
    assert page.locator("svg.chart").count() == 6 and page.locator("tbody tr:visible").count() == 13
    screenshot(page, "dashboard-company")
    page.click("a[href='/partners/']")
    assert "Carrier0 Ltd" in page.inner_text("main")
    screenshot(page, "partners")

    page = page_of(operator, language)
    page.goto("/dashboard/")
    screenshot(page, "dashboard-exchange")
    page.goto("/recommender/")
    page.click("button[name=replay]")
    page.wait_for_selector("#replay [role=status]")
    evaluation.refresh()
    page.wait_for_selector("button[name=replay]")
    assert page.locator("#replay tbody tr").count() > 5
    screenshot(page, "recommender")
