import smtplib
from datetime import timedelta

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from frostlane.web.deals import booking, dismissals, offers, progress
from frostlane.web.dispatch import announcing, inbox, jobs, mail
from frostlane.web.dispatch.models import Cursor, Mailbox, Notice
from frostlane.web.listings import services
from frostlane.web.listings.models import Change
from tests.web.builders import cargo, posted, store, truck
from tests.web.conftest import make_trader


def told(user):
    announcing.announce_listings()
    announcing.announce_deals()
    return [(notice.reason, notice.key) for notice in user.notices.order_by("pk")]


def test_owners_hear_once_of_a_listing_that_suits_theirs(shipper, teammate, carrier, keeper):
    posted(shipper, cargo()), posted(shipper, cargo()), posted(keeper, store())
    told(shipper)
    lorry = posted(carrier, truck())
    posted(carrier, truck(payload_kg=900))
    assert told(shipper) == told(teammate) == [("match", f"trucks:{lorry.pk}")]
    services.edit(carrier, lorry, truck(price_per_km_fen=500))
    assert (len(told(shipper)), told(keeper)) == (1, [])


def test_a_dispatcher_hears_of_matches_for_what_they_posted(dispatcher, operator, shipper, carrier):
    services.post(dispatcher, shipper.company, cargo())
    lorry = posted(carrier, truck())
    assert (told(dispatcher), told(operator)) == ([("match", f"trucks:{lorry.pk}")], [])


def test_dispatchers_hear_only_of_deals_in_trouble(dispatcher, shipper, carrier):
    deal = booking.book_now(shipper, posted(shipper, cargo()), posted(carrier, truck()))
    assert told(dispatcher) == []
    progress.cancel(carrier, deal, "Broke down")
    assert [reason for reason, _ in told(dispatcher)] == ["deal"]


def test_a_listing_that_is_changed_to_suit_is_announced(shipper, carrier):
    posted(shipper, cargo())
    lorry = posted(carrier, truck(payload_kg=900))
    assert told(shipper) == []
    services.edit(carrier, lorry, truck())
    assert told(shipper) == [("match", f"trucks:{lorry.pk}")]


def test_nobody_hears_of_what_they_dismissed(shipper, carrier):
    dismissals.dismiss(shipper, posted(shipper, cargo()), posted(carrier, truck()))
    assert told(shipper) == []


def test_floods_are_cut_off_with_one_notice(shipper, carrier):
    posted(shipper, cargo())
    for _ in range(8):
        posted(carrier, truck())
    assert [reason for reason, _ in told(shipper)] == ["match"] * inbox.FROM_ONE_COMPANY_PER_HOUR + ["more"]
    for number in range(12):
        posted(make_trader(f"fleet{number}", carries=True), truck())
    assert sum(reason == "match" for reason, _ in told(shipper)) == inbox.SUGGESTIONS_PER_HOUR


def test_a_job_that_dies_half_way_loses_and_repeats_nothing(shipper, carrier, monkeypatch):
    posted(shipper, cargo())
    lorry = posted(carrier, truck())
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(announcing._Batch, "save_first_places", lambda _: 1 / 0)
        announcing.announce_listings()
    assert not Notice.objects.exists()
    assert told(shipper) == [("match", f"trucks:{lorry.pk}")]
    Cursor.objects.all().delete()
    assert len(told(shipper)) == 1


@pytest.mark.parametrize(
    ("lane", "hears"),
    [
        ({"origin": "开封"}, True),
        ({"origin": "开封", "radius_km": 20}, False),
        ({"origin": "郑州", "destination": "湖北", "radius_km": 0}, True),
        ({"origin": "郑州", "destination": "北京"}, False),
        ({"origin": "郑州", "temp_min_c": 0}, False),
        ({"origin": "郑州", "kind": "trucks"}, False),
    ],
)
def test_a_saved_lane_hears_of_what_comes_onto_it(shipper, carrier, api_of, lane, hears):
    for user in shipper, carrier:
        assert api_of(user).post("lanes", {"kind": "cargo"} | lane).status_code == 201
    load = posted(shipper, cargo(origin="新郑" if lane.get("radius_km") != 0 else "郑州"))
    assert (told(carrier), told(shipper)) == ([("lane", f"cargo:{load.pk}")] * hears, [])


def test_lanes_are_saved_once_and_belong_to_their_user(carrier, outsider, api_of, client_of):
    client, typed = client_of(carrier), {"kind": "cargo", "origin": "郑州", "radius_km": 50, "temp": "-18以下"}
    assert [client.post("/lanes/", typed).status_code for _ in range(2)] == [302, 302]
    (lane,) = api_of(carrier).get("lanes").json()["items"]
    assert (lane["temp_max_c"], lane["destination"]) == (-18, None)
    assert posted(outsider, cargo()).get_absolute_url() in client.get(carrier.lanes.get().board_url).text
    assert "北京" in client.post("/lanes/", typed | {"origin": "朝阳"}).text
    assert api_of(outsider).delete(f"lanes/{lane['id']}").status_code == 404
    assert api_of(carrier).delete(f"lanes/{lane['id']}").status_code == 204


def test_the_inbox_shows_deal_news_and_is_read_by_opening_it(shipper, carrier, api_of, client_of):
    load, lorry = posted(shipper, cargo()), posted(carrier, truck())
    offer = offers.make(shipper, load, lorry, 300_000)
    told(carrier)
    items = api_of(carrier).get("inbox?unread=true").json()["items"]
    assert [item["url"] for item in items] == [offer.get_absolute_url(), load.get_absolute_url()]
    api_of(carrier).post("inbox/read", {"up_to": items[1]["id"]})
    assert ">1<" in client_of(carrier).get("/inbox/badge/").text
    services.close(shipper, load)
    assert "No longer open" in client_of(carrier).get("/inbox/").text
    assert api_of(carrier).get("inbox?unread=true").json()["count"] == 0


@pytest.fixture
def mailed(settings, shipper, carrier, mailoutbox):
    """Posts a truck that suits the shipper, and gives what the shipper has been sent so far."""
    settings.EMAIL_ENABLED = True
    shipper.email, shipper.language = "desk@example.com", "zh-hans"
    shipper.save()
    posted(shipper, cargo())

    def after_a_new_truck():
        posted(carrier, truck(note="电话 13800138000", plate=f"豫A1234{Notice.objects.count()}"))
        told(shipper)
        mail.send_due()
        return [message for message in mailoutbox if message.to == [shipper.email]]

    return after_a_new_truck


def test_mail_is_gathered_and_holds_no_contact_details(mailed):
    (first,) = mailed()
    assert "/trucks/" in first.body and "郑州" in first.subject
    assert not any(private in first.body for private in ("13800138000", "豫A"))
    assert len(mailed()) == 1
    Mailbox.objects.update(tried_at=timezone.now() - mail.PAUSE)
    assert [message.body.count("/trucks/") for message in mailed()] == [1, 2]


def test_mail_waits_while_the_server_is_down(mailed, monkeypatch):
    def refuse(*_):
        raise smtplib.SMTPServerDisconnected

    with monkeypatch.context() as down, pytest.raises(smtplib.SMTPServerDisconnected):
        down.setattr(EmailBackend, "open", refuse)
        mailed()
    assert [message.body.count("/trucks/") for message in mailed()] == [2]


def test_a_user_can_turn_mail_off(mailed, shipper, api_of):
    assert api_of(shipper).put("inbox/settings", {"email": False}).json() == {"email": False}
    assert mailed() == []


def test_tidying_keeps_what_has_not_been_announced(shipper):
    posted(shipper, cargo()), posted(shipper, cargo())
    told(shipper)
    posted(shipper, cargo())
    Change.objects.update(at=timezone.now() - timedelta(days=30))
    jobs.tidy()
    assert list(Change.objects.order_by("revision").values_list("revision", flat=True)) == [2, 3]
