"""Teams, invitations, tokens, and a user's and a company's own details."""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from frostlane.web.accounts import forms, services
from frostlane.web.accounts.models import ApiToken, Company, Invitation, User
from frostlane.web.refusals import Refusal
from tests.web.conftest import PASSWORD, ApiClient, make_trader, make_user

pytestmark = pytest.mark.django_db


def join(secret, name):
    return ApiClient().post("join", {"secret": secret, "user": {"username": name, "password": PASSWORD}})


def test_an_invitation_lets_one_person_in(client_of, shipper):
    link = re.search(r"/accounts/join/[\w-]+/", client_of(shipper).post("/accounts/team/", {"email": ""}).text)[0]
    account = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}
    assert Client().post(link, account).url == "/"
    assert Client().post(link, account | {"username": "late"}).status_code == 404
    assert list(shipper.company.users.order_by("pk").values_list("username", "is_manager")) == [
        ("shipper", True),
        ("new", False),
    ]


def test_two_people_who_opened_one_invitation_cannot_both_join(shipper):
    invitation, _, _ = services.invite(shipper, "")
    first, second = (forms.NewUserForm({"username": n, "password1": PASSWORD, "password2": PASSWORD}) for n in "ab")
    assert first.is_valid() and second.is_valid()
    services.join(invitation, first)
    with pytest.raises(Refusal, match="has been used"):
        services.join(invitation, second)


def test_an_invitation_ends_when_it_is_withdrawn_or_old_or_its_maker_leaves(api_of, shipper, teammate):
    api = api_of(shipper)
    api.patch(f"team/{teammate.pk}", {"is_manager": True})
    withdrawn, old, orphaned, good = (
        api_of(who).post("invitations", {}).json() for who in [shipper] * 2 + [teammate, shipper]
    )
    api.delete(f"invitations/{withdrawn['invitation']['id']}")
    Invitation.objects.filter(pk=old["invitation"]["id"]).update(created_at=timezone.now() - timedelta(days=8))
    api.delete(f"team/{teammate.pk}")
    assert [join(each["secret"], "new").status_code for each in (withdrawn, old, orphaned, good)] == [404] * 3 + [201]


def test_only_a_verified_company_has_its_invitations_mailed(api_of, shipper, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    for manager in (shipper, make_trader("stranger", verified=False)):
        assert api_of(manager).post("invitations", {"email": "a@example.com"}).json()["mailed"] is (manager == shipper)
    assert len(mailoutbox) == 1


def test_a_removed_colleague_is_out_at_once(api_of, client_of, shipper, teammate):
    browser, api = client_of(teammate), api_of(teammate)
    client_of(shipper).post(f"/accounts/team/{teammate.pk}/remove/")
    assert browser.get("/accounts/").status_code == 302
    assert api.get("me").status_code == 401
    assert [each["username"] for each in api_of(shipper).get("team").json()["items"]] == ["shipper"]


def test_a_company_always_keeps_a_manager(shipper, teammate):
    teammate = services.set_manager(shipper, teammate.pk, True)
    with pytest.raises(Refusal, match="another manager"):
        services.remove_member(shipper, shipper.pk)
    services.set_manager(shipper, teammate.pk, False)
    with pytest.raises(Refusal, match="Only a manager"):  # The request was read while they still were one.
        services.set_manager(teammate, shipper.pk, False)


def test_a_manager_cannot_close_a_dispatchers_account(api_of, shipper):
    dispatcher = make_user("desk", shipper.company, is_dispatcher=True)
    assert api_of(shipper).delete(f"team/{dispatcher.pk}").status_code == 403


def test_only_a_manager_changes_the_company_and_never_its_name(api_of, client_of, shipper, teammate):
    change = {"phone": "021-55556666", "carries": True, "name": "Other", "verified": False}
    assert api_of(teammate).patch("me/company", change).status_code == 403
    assert client_of(teammate).post("/accounts/company/", change).status_code == 403
    changed = api_of(shipper).patch("me/company", change).json()
    assert changed | change | {"name": "Shipper Ltd", "verified": True, "ships": True} == changed


def test_saving_details_does_not_undo_the_operators_change(shipper):
    form = forms.CompanyForm({"ships": True, "contact_name": "Li", "phone": "12345"}, instance=shipper.company)
    assert form.is_valid()
    Company.objects.update(verified=False)
    services.save_details(form)
    assert Company.objects.values_list("verified", "contact_name").get() == (False, "Li")


def test_changing_the_e_mail_address_needs_the_password(api_of, shipper):
    api = api_of(shipper)
    assert api.patch("me", {"language": "zh-hans"}).json()["language"] == "zh-hans"
    assert api.patch("me", {"email": "new@example.com"}).json()["fields"][0]["field"] == "password"
    assert api.patch("me", {"email": "new@example.com", "password": PASSWORD}).json()["email"] == "new@example.com"
    assert User.objects.get().check_password(PASSWORD)


def test_changing_the_password_signs_out_other_browsers(client_of, api_of, shipper):
    here, there = client_of(shipper), client_of(shipper)
    change = {"old_password": PASSWORD, "new_password1": "another-good-1", "new_password2": "another-good-1"}
    here.post("/accounts/password/", change)
    assert (here.get("/accounts/").status_code, there.get("/accounts/").status_code) == (200, 302)
    api = api_of(shipper)
    assert api.post("me/password", {"old_password": PASSWORD, "new_password": "a-third-one-2"}).status_code == 422
    assert api.post("me/password", {"old_password": "another-good-1", "new_password": PASSWORD}).status_code == 204


def test_a_token_is_shown_once_stored_as_a_hash_and_revocable(client_of, shipper):
    browser = client_of(shipper)
    secret = re.search(r"fl_[\w-]+", browser.post("/accounts/tokens/", {"name": "TMS"}).text)[0]
    api = ApiClient(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in browser.get("/accounts/tokens/").text + str(list(ApiToken.objects.values()))
    (token,) = api.get("tokens").json()["items"]
    assert token["last_used_on"] == timezone.now().date().isoformat()
    browser.post(f"/accounts/tokens/{token['id']}/revoke/")
    assert api.get("me").json()["code"] == "unauthorized"


def test_a_session_does_not_open_the_api(client_of, shipper):
    assert client_of(shipper).get("/api/v1/me").status_code == 401


def test_a_language_follows_the_account_to_another_browser(client_of, shipper):
    client_of(shipper).post("/accounts/language/", {"language": "zh-hans", "next": "/accounts/"})
    other = client_of(shipper)
    assert '<html lang="zh-hans">' in other.get("/accounts/").text
    other.cookies["django_language"] = "en"
    assert '<html lang="en">' in other.get("/accounts/").text


def test_the_operator_adds_a_dispatcher_on_the_admin_site(client_of, operator):
    account = {"username": "desk", "password1": PASSWORD, "password2": PASSWORD, "is_dispatcher": "on"}
    admin = client_of(operator)
    page = admin.post("/admin/accounts/user/add/", account).url
    assert User.objects.named("desk").get().acts_for(1)
    assert "already exists" in admin.post(page, {"username": "Operator"}).text
