import re

import pytest
from django.utils.translation import gettext, override

from frostlane.web.accounts import services, setup
from frostlane.web.accounts.models import User
from tests.web.conftest import PASSWORD

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_from_an_empty_site_to_a_verified_company_with_a_team(page_of, screenshot, language):
    def press(page, label):
        with override(language):
            page.locator("main").get_by_role("button", name=gettext(label), exact=True).click()

    def fill(page, **fields):
        for name, value in fields.items():
            page.fill(f"[name={name}]", value)

    def visit(page, path, name):
        page.goto(path)
        screenshot(page, f"accounts-{name}")

    operator, manager, colleague = (page_of(None, language) for _ in range(3))
    visit(operator, "/", "sign-in")
    visit(operator, setup.secret_path(), "set-up")
    fill(operator, username="operator", password1=PASSWORD, password2=PASSWORD)
    press(operator, "Create the account")
    operator.wait_for_url("**/verification/")

    manager.goto("/accounts/signup/")
    fill(manager, name="中原冷运有限公司", contact_name="张伟", phone="0371-6666 8888", username="张伟")
    fill(manager, password1=PASSWORD, password2=PASSWORD)
    press(manager, "Sign up")
    manager.wait_for_selector(".errorlist")
    screenshot(manager, "accounts-sign-up")
    manager.check("[name=carries]")
    fill(manager, password1=PASSWORD, password2=PASSWORD)
    press(manager, "Sign up")
    manager.wait_for_selector(".notice.success")

    visit(operator, "/accounts/verification/", "verification")
    press(operator, "Verify")
    operator.wait_for_selector(".notice.success")

    manager.goto("/accounts/team/")
    press(manager, "Make an invitation")
    visit(colleague, manager.inner_text(".secret"), "join")
    fill(colleague, username="li", email="li@example.com", password1=PASSWORD, password2=PASSWORD)
    press(colleague, "Create the account")
    colleague.wait_for_selector(".notice.success")
    assert User.objects.get(username="li").company.verified

    press(manager, "Make an invitation")
    manager.wait_for_selector("text=li@example.com")
    screenshot(manager, "accounts-team")
    manager.goto("/accounts/tokens/")
    fill(manager, name="TMS")
    press(manager, "Make a token")
    assert re.fullmatch(r"fl_\S{43}", manager.inner_text(".secret"))
    screenshot(manager, "accounts-tokens")
    for path in ("", "company/", "password/", "reset/", "nothing/"):
        visit(manager, f"/accounts/{path}", path.strip("/") or "profile")
    visit(colleague, services.reset_path(User.objects.get(username="li")), "new-password")
    visit(operator, "/admin/", "admin")


def test_the_api_reference_works_without_the_internet(page_of):
    page = page_of()
    page.goto("/api/v1/docs")
    page.get_by_text("/api/v1/sign-up").click()
    assert page.get_by_text("Create a company and its first manager").text_content()
