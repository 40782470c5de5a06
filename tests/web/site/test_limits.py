"""What every request is checked for, and how failures are answered."""

import errno
import json

import pytest
from django.db import connection
from django.test import Client

from frostlane.web import limits
from frostlane.web.accounts import services
from frostlane.web.refusals import Refusal
from scripts.sample_bodies import cargo_body

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"name": "a\\u0000b"}', 422, "cannot be stored"),
        ('{"name": "a\\ud800"}', 422, "cannot be stored"),
        ('{"name": "a", "\\u0000": 1}', 422, "cannot be stored"),
        ('{"name": "a", "n": NaN}', 422, "too large"),
        ('{"name": "a", "n": [1e999]}', 422, "too large"),
        ('{"name": "a", "n": -10000000000000000}', 422, "too large"),
        pytest.param('{"n": ' + "9" * 5000 + "}", 400, "not JSON", id="5000 digits"),
        pytest.param("[" * 33 + "]" * 33, 422, "nested", id="33 deep"),
        pytest.param("[" * 200_000, 422, "nested", id="200,000 deep"),
        pytest.param(json.dumps({"name": "x" * (5 << 20)}), 413, "larger than 4 MB", id="5 MB"),
        ('"name"', 422, "JSON object"),
        ("name=a", 400, "not JSON"),
        (b"\xff\xfe\xfd", 400, "not JSON"),
        ('{"name": 5}', 422, "name: "),
    ],
)
def test_a_bad_body_is_refused_with_its_cause(api_of, shipper, body, status, cause):
    answer = api_of(shipper).post("tokens", body)
    assert (answer.status_code, cause in answer.json()["message"]) == (status, True)
    assert shipper.tokens.count() == 1


def test_emoji_and_markup_stay_text(api_of, client_of, shipper):
    name = "🧊<script>'; DROP TABLE x; --"
    api_of(shipper).post("tokens", {"name": name})
    assert shipper.tokens.filter(name=name).exists()
    assert "🧊&lt;script&gt;" in client_of(shipper).get("/accounts/tokens/").text


def test_nul_is_refused_in_a_path_a_query_and_a_form(client):
    answers = [
        client.get("/accounts/join/a%00/"),
        client.get("/accounts/login/?next=%00"),
        client.post("/accounts/login/", {"username": "a\0", "password": "b"}),
    ]
    assert [(each.status_code, "cannot be stored" in each.text) for each in answers] == [(422, True)] * 3


def test_an_absurd_id_or_page_is_not_an_error_of_ours(api_of, shipper):
    assert api_of(shipper).delete(f"tokens/{10**30}").json()["code"] == "not_found"
    assert api_of(shipper).get(f"tokens?offset={10**30}").json()["fields"][0]["field"] == "offset"


def test_an_upload_is_refused_by_its_stated_size(client_of, shipper):
    answer = client_of(shipper).post("/accounts/tokens/", {"name": "a"}, CONTENT_LENGTH=str(33 << 20))
    assert (answer.status_code, "larger than 32 MB" in answer.text) == (413, True)


def test_the_api_answers_wrong_paths_and_methods_in_json(api_of, shipper):
    api = api_of(shipper)
    assert api.get("nothing").json()["code"] == "not_found"
    wrong = api.delete("me")
    assert (wrong.json()["code"], set(wrong["Allow"].split(", "))) == ("method_not_allowed", {"GET", "PATCH"})


def test_the_api_speaks_the_callers_language(api_of, dispatcher):
    assert "企业" in api_of(dispatcher).get("team", headers={"Accept-Language": "zh-CN"}).json()["message"]


def test_a_rate_holds_for_each_account_until_its_period_ends(api_of, shipper, carrier, settings, monkeypatch):
    settings.RATE_LIMITS = True
    monkeypatch.setattr(limits, "WRITES", limits.Rate(2, 60))
    monkeypatch.setattr(limits.time, "monotonic", lambda: 45.0)
    api = api_of(shipper)
    answers = [api.post("tokens", {"name": "a"}) for _ in range(3)]
    assert [each.status_code for each in answers] == [201, 201, 429]
    assert answers[2]["Retry-After"] == "15"
    assert (api.get("me").status_code, api_of(carrier).post("tokens", {"name": "a"}).status_code) == (200, 201)
    monkeypatch.setattr(limits.time, "monotonic", lambda: 60.0)
    assert api.post("tokens", {"name": "a"}).status_code == 201


def test_guessing_many_names_from_one_address_is_slowed(client, settings, monkeypatch):
    settings.RATE_LIMITS = True
    monkeypatch.setattr(limits, "ANONYMOUS_WRITES", limits.Rate(2, 10**9))
    tries = [client.post("/accounts/login/", {"username": name, "password": "x"}) for name in "abc"]
    assert [each.status_code for each in tries] == [200, 200, 429]


def fail_with(monkeypatch, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(services, "issue_token", fail)


def test_a_refused_form_returns_to_its_page_with_the_reason(client_of, shipper, monkeypatch):
    fail_with(monkeypatch, Refusal("no", "Not today."))
    browser = client_of(shipper)

    def post(origin, **more):
        return browser.post("/accounts/tokens/", {"name": "a"}, headers={"Referer": origin, **more}, follow=True)

    back = post("http://testserver/accounts/team/")
    assert (back.request["PATH_INFO"], "Not today." in back.text) == ("/accounts/team/", True)
    assert post("http://testserver/", **{"HX-Request": "true"})["HX-Refresh"] == "true"
    assert post("https://elsewhere.example/").status_code == 409


def test_a_full_disk_is_named(api_of, client_of, shipper, monkeypatch):
    fail_with(monkeypatch, OSError(errno.ENOSPC, "No space left on device"))
    assert api_of(shipper).post("tokens", {"name": "a"}).json()["code"] == "storage_full"
    page = client_of(shipper).post("/accounts/tokens/", {"name": "a"})
    assert (page.status_code, "disk is full" in page.text) == (503, True)


def test_a_fault_of_ours_is_a_500_that_shows_nothing_of_it(api_of, shipper, monkeypatch):
    def bad_sql(*arguments):
        connection.cursor().execute("SELECT secret_column")

    monkeypatch.setattr(services, "issue_token", bad_sql)
    api = api_of(shipper)
    api.raise_request_exception = False
    answer = api.post("tokens", {"name": "a"})
    assert (answer.status_code, answer.json()["code"], "secret" in answer.text) == (500, "server_error", False)


def test_an_unknown_host_is_told_which_setting_names_it(client):
    answer = client.get("/accounts/login/", HTTP_HOST="other.example")
    assert (answer.status_code, "FROSTLANE_URL" in answer.text) == (400, True)


def test_a_form_without_its_csrf_token_is_refused(shipper):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(shipper)
    assert "form has expired" in browser.post("/accounts/tokens/", {"name": "a"}).text
    assert not shipper.tokens.exists()


def test_a_panel_whose_session_has_ended_sends_the_whole_page_to_sign_in(client):
    assert client.get("/accounts/", headers={"HX-Request": "true"})["HX-Redirect"] == "/accounts/login/"


def test_a_value_of_the_wrong_type_or_range_is_described_in_the_clients_language(api_of, shipper):
    wrong = {"weight_kg": 0, "pallets": "x", "goods": "x" * 999, "pickup_from": "soon", "halal": [], "colour": 1}
    body = {name: value for name, value in cargo_body(**wrong).items() if name != "origin"}

    def described(language):
        fields = api_of(shipper).post("cargo", body, headers={"Accept-Language": language}).json()["fields"]
        return {one["field"]: one["message"] for one in fields}

    assert described("en")["weight_kg"] == "Must be more than 0."
    assert described("zh-Hans").keys() == {*wrong, "origin"}
    assert not any(message.isascii() for message in described("zh-Hans").values())
