"""Getting in: the first administrator, sign-up, verification, sign-in and a forgotten password."""

import re
import time
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.test import Client
from django.utils import timezone

from frostlane.web.accounts import forms, services, setup
from frostlane.web.accounts.models import Company, User
from frostlane.web.refusals import Refusal
from tests.web.conftest import PASSWORD, ApiClient

pytestmark = pytest.mark.django_db

USER = {"username": "张三", "email": "zhang@example.com", "password1": PASSWORD, "password2": PASSWORD}
COMPANY = {"name": "中原冷运（郑州）有限公司", "carries": "on", "contact_name": "张三", "phone": "0371-6666 8888"}


@pytest.fixture
def mail_server(settings):
    settings.EMAIL_ENABLED = True


def sign_in(name, password=PASSWORD, address="127.0.0.1"):
    client = Client(REMOTE_ADDR=address)
    return client.post("/accounts/login/", {"username": name, "password": password}).status_code


def test_the_set_up_link_makes_one_administrator(client):
    link = setup.secret_path()
    assert "no administrator yet" in client.get("/accounts/login/").text
    assert client.post(link, USER).url == "/accounts/verification/"
    assert User.objects.get().is_operator
    assert Client().post(link, USER | {"username": "second"}).status_code == 404
    assert User.objects.count() == 1


def test_a_guessed_or_old_set_up_link_is_refused(client, monkeypatch):
    link, now = setup.secret_path(), time.time()
    assert client.post(link[:-3] + "xx/", USER).status_code == 404
    monkeypatch.setattr(time, "time", lambda: now + 25 * 3600)
    assert client.post(link, USER).status_code == 404
    assert not User.objects.exists()


def test_a_new_company_waits_for_the_operator(client, client_of, operator, mail_server, mailoutbox):
    claims = {"verified": "on", "is_staff": "on", "is_dispatcher": "on"}
    assert client.post("/accounts/signup/", COMPANY | USER | claims, HTTP_ACCEPT_LANGUAGE="zh-CN").url == "/"
    user = User.objects.get(username="张三")
    assert (user.is_manager, user.is_staff, user.is_dispatcher, user.company.verified) == (True, False, False, False)
    assert client.post(f"/accounts/verification/{user.company_id}/verify/").status_code == 403

    assert COMPANY["name"] in client_of(operator).get("/accounts/verification/").text
    for _ in range(2):
        client_of(operator).post(f"/accounts/verification/{user.company_id}/verify/")
    assert Company.objects.get().verified
    assert [mail.to for mail in mailoutbox] == [[operator.email], [user.email]]
    assert "已通过认证" in mailoutbox[1].subject


def test_a_company_that_is_turned_down_cannot_sign_in(client, api_of, operator, shipper):
    client.post("/accounts/signup/", COMPANY | USER)
    (waiting,) = api_of(operator).get("verification").json()["items"]
    assert api_of(operator).post(f"verification/{waiting['id']}/turn-down").status_code == 200
    assert api_of(operator).get("verification").json()["count"] == 0
    assert client.get("/accounts/").status_code == 302
    assert api_of(operator).post(f"verification/{shipper.company_id}/turn-down").status_code == 404


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"name": "shipper  LTD"}, "here already"),
        ({"name": "Cold Co 139 0000 1111"}, "registered name only"),
        ({"name": "中原冷运13812345678"}, "registered name only"),
        ({"name": "<b>Cold</b>"}, "registered name only"),
        ({"carries": ""}, "at least one"),
        ({"phone": "ask me"}, "Enter a phone number"),
        ({"username": "SHIPPER"}, "already exists"),
        ({"password1": "password", "password2": "password"}, "too common"),
    ],
)
def test_a_faulty_sign_up_says_why_and_saves_nothing(client, shipper, change, complaint):
    assert complaint in client.post("/accounts/signup/", COMPANY | USER | change).text
    assert (Company.objects.count(), User.objects.count()) == (1, 1)


def test_a_name_taken_after_the_check_leaves_no_half_made_company():
    company, manager = forms.NewCompanyForm(COMPANY), forms.NewUserForm(USER)
    assert company.is_valid() and manager.is_valid()
    User.objects.create_user(USER["username"])
    with pytest.raises(Refusal, match="just been taken"):
        services.sign_up(company, manager, "127.0.0.1")
    assert not Company.objects.exists()


def test_the_api_signs_up_by_the_same_rules():
    body = {"company": COMPANY | {"carries": True}, "user": {"username": "li", "password": "12345678"}}
    refused = ApiClient().post("sign-up", body).json()
    assert (refused["code"], {each["field"] for each in refused["fields"]}) == ("invalid", {"password"})
    body["user"]["password"] = PASSWORD
    token = ApiClient().post("sign-up", body).json()["token"]
    me = ApiClient(headers={"Authorization": f"Bearer {token}"}).get("me").json()
    assert (me["username"], me["company"]["verified"]) == ("li", False)


def test_a_username_signs_in_whatever_its_case(shipper):
    assert sign_in("Shipper") == 302


def test_the_first_sign_in_gives_an_account_its_language(client, dispatcher):
    client.post("/accounts/login/", {"username": "dispatcher", "password": PASSWORD}, HTTP_ACCEPT_LANGUAGE="zh-CN")
    assert User.objects.get().language == "zh-hans"


def test_five_wrong_passwords_lock_that_name_at_that_address_for_a_while(shipper, carrier):
    names = ["shipper", "Shipper", "SHIPPER", "shippeR", "shipper"]
    assert [sign_in(name, "wrong") for name in names] == [200, 200, 200, 200, 429]
    assert sign_in("shipper") == 429
    assert ApiClient().post("sign-in", {"username": "shipper", "password": PASSWORD}).json()["code"] == "locked_out"
    assert sign_in("carrier") == 302
    assert sign_in("shipper", address="127.0.0.2") == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in("shipper") == 302


def test_the_api_counts_wrong_passwords_and_keeps_none(shipper):
    answers = [ApiClient().post("sign-in", {"username": "shipper", "password": "my-typo"}) for _ in range(5)]
    assert [answer.status_code for answer in answers] == [401, 401, 401, 401, 429]
    sign_in("carrier", "my-typo")
    assert "my-typo" not in str(list(AccessAttempt.objects.values()))


def test_a_very_long_username_is_only_wrong():
    assert sign_in("x" * 5000) == 200


def test_the_admin_site_has_no_sign_in_of_its_own(client, client_of, shipper, operator):
    answer = client.post("/admin/login/", {"username": "operator", "password": PASSWORD})
    assert answer.url.startswith("/accounts/login/")
    assert client_of(shipper).get("/admin/", follow=True).status_code == 403


def test_a_reset_link_works_once_and_lifts_a_lock(client, shipper, mail_server, mailoutbox):
    for _ in range(5):
        sign_in("shipper", "wrong")
    known = client.post("/accounts/reset/", {"email": shipper.email.upper()}, HTTP_HOST="localhost")
    unknown = client.post("/accounts/reset/", {"email": "nobody@example.com"})
    assert known.url == unknown.url
    (mail,) = mailoutbox
    link = re.search(r"http://127.0.0.1:8000(/\S+)", mail.body)[1]
    client.post(client.get(link).url, {"new_password1": "another-good-1", "new_password2": "another-good-1"})
    assert sign_in("shipper", "another-good-1") == 302
    assert "has been used" in Client().get(link).text


def test_without_a_mail_server_the_operator_makes_the_reset_link(client, client_of, shipper, operator):
    assert "Ask its operator" in client.get("/accounts/reset/").text
    assert ApiClient().post("password-reset", {"email": shipper.email}).json()["code"] == "no_email"
    action = {"action": "make_reset_links", "_selected_action": shipper.pk}
    page = client_of(operator).post("/admin/accounts/user/", action, follow=True).text
    link = re.search(r"/accounts/reset/[\w/-]+", page)[0]
    assert 'name="new_password1"' in client.get(link, follow=True).text


def test_a_mail_server_that_is_down_fails_no_sign_up(client, operator, mail_server, monkeypatch, caplog):
    def refuse(*message):
        raise ConnectionRefusedError

    monkeypatch.setattr("frostlane.web.accounts.mail.send_mail", refuse)
    assert client.post("/accounts/signup/", COMPANY | USER).url == "/"
    assert "could not be sent" in caplog.text
