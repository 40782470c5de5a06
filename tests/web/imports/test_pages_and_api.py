import pytest
from django.test.client import MULTIPART_CONTENT

from frostlane.tables import read_table
from frostlane.web.imports import views
from frostlane.web.listings.models import Cargo
from tests.web.imports.sheets import HEAD, file, received, row

SHEET = HEAD + row() + row("C2", origin="朝阳") + row("C3", weight="<b>很多</b>")


def test_the_api_previews_answers_and_saves(api_of, shipper):
    api = api_of(shipper)
    response = api.post("imports", {"kind": "cargo", "file": file(SHEET)}, MULTIPART_CONTENT)
    preview = response.json()
    assert (response.status_code, preview["good"], preview["bad"]) == (201, 1, 2)
    assert preview["items"][0]["read_as"][0]["weight_t"] == 6
    assert [(one["row"], one["column"], one["topic"]) for one in preview["items"][1]["problems"]] == [(3, "B", "朝阳")]
    address = f"imports/{preview['id']}"
    answer = preview["questions"][0]["choices"][0]["answer"]
    assert api.patch(address, {"answers": {"朝阳": answer}}).json()["good"] == 2
    assert api.patch(address, {"mapping": {"A": "nonsense"}}).status_code == 422
    assert api.post(f"{address}/save").json()["code"] == "bad_rows"
    assert api.post(f"{address}/save?skip_bad=true").json() == {"saved": 2, "bad": 1, "skipped": 0}
    assert api.post(f"{address}/save?skip_bad=true").json() == {"saved": 0, "bad": 1, "skipped": 2}
    assert [item["rows"] for item in api.get(f"{address}?state=bad").json()["items"]] == [[4]]
    assert read_table(api.get(f"{address}/bad-rows").content).cells.row(1)[2] == "C3"
    assert read_table(api.get("exports/cargo?format=csv").content).cells.height == 3
    assert read_table(api.get("templates/trucks", headers={"Accept-Language": "zh-Hans"}).content).sheet == "车源"


@pytest.mark.parametrize("who", ["teammate", "outsider", "dispatcher"])
def test_only_its_sender_sees_an_upload(client_of, api_of, shipper, who, request):
    pk, other = received(shipper, SHEET).upload.pk, request.getfixturevalue(who)
    client, api = client_of(other), api_of(other)
    responses = [
        *(client.get(f"/import/{pk}/{tail}") for tail in ("", "bad-rows/")),
        client.post(f"/import/{pk}/decide/", {"save": ""}),
        *(api.get(f"imports/{pk}{tail}") for tail in ("", "/bad-rows")),
        api.patch(f"imports/{pk}", {}),
        api.post(f"imports/{pk}/save?skip_bad=true"),
    ]
    assert {response.status_code for response in responses} == {404}


def test_a_file_that_cannot_be_read_is_explained_on_the_form(client_of, shipper):
    page = client_of(shipper).post("/import/", {"kind": "cargo", "file": file(b"PK\x03\x04 broken")})
    assert "The file is damaged" in page.text


def test_cells_stay_text_on_the_page(client_of, shipper):
    page = client_of(shipper).post("/import/", {"kind": "cargo", "file": file(SHEET)}, follow=True)
    assert "&lt;b&gt;很多" in page.text
    assert "<b>很多" not in page.text


def test_a_new_choice_is_shown_before_anything_is_saved(client_of, shipper):
    client, address = client_of(shipper), f"/import/{received(shipper, SHEET).upload.pk}/decide/"
    form = {"answer:朝阳": "朝阳市", "was:answer:朝阳": "", "save": ""}
    assert "Import 2 good rows" in client.post(address, form, follow=True).text
    assert not Cargo.objects.exists()
    client.post(address, form | {"was:answer:朝阳": "朝阳市"})
    assert Cargo.objects.count() == 2


def test_a_dispatcher_can_choose_the_company_in_the_preview_and_nobody_else_can(
    client_of, dispatcher, shipper, outsider
):
    choice = {"whole:company": outsider.company.name, "was:whole:company": ""}
    upload = received(dispatcher, SHEET).upload
    assert "No column names the company" in client_of(dispatcher).get(upload.get_absolute_url()).text
    assert "Import 1 good row" in client_of(dispatcher).post(f"/import/{upload.pk}/decide/", choice, follow=True).text
    assert client_of(shipper).post(f"/import/{received(shipper, SHEET).upload.pk}/decide/", choice).status_code == 403


@pytest.mark.parametrize(("rounds", "said"), [(15, "Rows imported: 3."), (1, "stopped partway")])
def test_a_long_save_is_spread_over_several_requests(client_of, shipper, monkeypatch, rounds, said):
    monkeypatch.setattr("frostlane.web.imports.targets.listings.BATCH_ROWS", 1)
    monkeypatch.setattr(views, "SAVING_SECONDS", 0)
    monkeypatch.setattr(views, "MOST_ROUNDS", rounds)
    upload = received(shipper, HEAD + row("C1") + row("C2") + row("C3")).upload
    page = client_of(shipper).post(f"/import/{upload.pk}/decide/", {"save": ""}, follow=True)
    assert [status for _, status in page.redirect_chain] == [307] * min(rounds, 3) + [302]
    assert said in page.text
    assert Cargo.objects.count() == min(rounds + 1, 3)
