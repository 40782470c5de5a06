"""A new account browses for phone numbers."""

import pytest
from django.urls import reverse

from frostlane.web.deals import booking, offers, progress, ratings, timeline
from frostlane.web.deals.models import Deal, Disclosure
from tests.web import builders
from tests.web.builders import posted
from tests.web.conftest import make_trader
from tests.web.deals.conftest import delivered, fresh


def secrets_of(user):
    return [user.company.phone, user.company.email, user.company.contact_name, user.email]


def shown(response, secrets):
    return [secret for secret in secrets if secret in response.text]


def test_bargaining_reveals_nothing_even_when_a_number_is_typed(shipper, carrier, cargo, truck, client_of, api_of):
    first = offers.make(shipper, cargo, truck, 1000, message="Call 138 0013 8000")
    second = offers.counter(carrier, first, 2000, "微信 coldking88")
    offers.decline(shipper, second, "me@example.com")
    secrets = [*secrets_of(shipper), *secrets_of(carrier), "8000", "coldking88", "me@example", "13712345678", "12345<"]
    pages = [
        second.get_absolute_url(),
        reverse("deals:propose", args=[cargo.pk, "trucks", truck.pk]),
        "/deals/?show=offers",
    ]
    for user, other in ((shipper, carrier), (carrier, shipper)):
        responses = [client_of(user).get(url) for url in [*pages, f"/companies/{other.company_id}/"]]
        responses += [
            api_of(user).get(path) for path in ("offers", f"offers/{second.pk}/events", f"companies/{other.company_id}")
        ]
        assert [response.status_code for response in responses] == [200] * 7
        assert not [secret for response in responses for secret in shown(response, secrets)]


def test_agreement_reveals_the_details_and_each_reader_is_logged(shipper, teammate, carrier, deal, client_of, api_of):
    for _visit in range(2):
        page = client_of(carrier).get(deal.get_absolute_url())
    assert shown(page, [*secrets_of(shipper), "13712345678"]) == [*secrets_of(shipper)[:3], "13712345678"]
    assert carrier.company.phone in api_of(shipper).get(f"deals/{deal.pk}/contacts").text
    assert carrier.company.phone in client_of(teammate).get(reverse("deals:receipt", args=[deal.pk])).text
    assert [row.user for row in Disclosure.objects.order_by("pk")] == [carrier, shipper, teammate]


def test_nothing_but_the_logged_routes_holds_the_details(shipper, carrier, deal, client_of, api_of):
    responses = [api_of(shipper).get(path) for path in ("deals", f"deals/{deal.pk}", f"deals/{deal.pk}/events")]
    responses += [client_of(shipper).get(url) for url in ("/deals/", deal.truck.get_absolute_url())]
    assert not [secret for response in responses for secret in shown(response, [*secrets_of(carrier), "(carrier)"])]


def test_a_cancelled_deal_shows_no_details(shipper, carrier, deal, client_of):
    progress.cancel(carrier, deal, "Only wanted the number")
    for url in (deal.get_absolute_url(), reverse("deals:receipt", args=[deal.pk])):
        assert not shown(client_of(carrier).get(url), secrets_of(shipper))


def test_a_stranger_finds_no_trace_of_a_deal(shipper, carrier, outsider, cargo, truck, client_of, api_of):
    deal = offers.accept(carrier, offers.make(shipper, cargo, truck, 123_400))
    client, api, pair = client_of(outsider), api_of(outsider), [cargo.pk, "trucks", truck.pk]
    urls = [deal.get_absolute_url(), deal.offer.get_absolute_url(), reverse("deals:propose", args=pair)]
    for url in [*urls, reverse("deals:breakdown", args=[truck.pk])]:
        assert client.get(url).status_code == client.post(url, {"do": "cancel"}).status_code == 404
    assert client.post(reverse("deals:dismiss", args=pair)).status_code == 404
    for path in (f"deals/{deal.pk}/contacts", f"deals/{deal.pk}/events", f"offers/{deal.offer_id}"):
        assert api.get(path).status_code == 404
    assert api.post(f"deals/{deal.pk}/cancel", {"reason": "x"}).status_code == 404
    assert api.get("deals").json()["count"] == api.get("offers").json()["count"] == 0
    assert not shown(client.get(truck.get_absolute_url()), ["1,234", shipper.company.name])
    assert not Disclosure.objects.exists() and Deal.objects.get().state == "booked"


def test_a_company_page_names_no_rater_and_hides_numbers(shipper, carrier, outsider, client_of, api_of):
    ratings.rate(shipper, delivered(shipper, carrier), 5, "Good. Ring me on 13800138000")
    page = client_of(outsider).get(f"/companies/{carrier.company_id}/")
    for response in (page, api_of(outsider).get(f"companies/{carrier.company_id}/ratings")):
        assert shown(response, ["Good.", "13800138000", shipper.company.name]) == ["Good."]


@pytest.mark.django_db
def test_an_unverified_company_has_no_public_page(outsider, client_of):
    newcomer = make_trader("newcomer", verified=False)
    url = f"/companies/{newcomer.company_id}/"
    assert (client_of(outsider).get(url).status_code, client_of(newcomer).get(url).status_code) == (404, 200)


def said_in_turn(shipper, cargo, truck, messages, prices=None):
    prices = prices or range(1000, 1000 + len(messages))
    made = (offers.make(shipper, cargo, truck, fen, message=text) for fen, text in zip(prices, messages, strict=True))
    return [offer.message for offer in made]


@pytest.mark.parametrize(
    ("parts", "last"),
    [
        (["138", "1234", "5678"], "•••"),
        (["call 138123", "and then 45678, thanks"], "and then •••, thanks"),
        (["一三八一二", "等一下", "三四五六七八"], "•••"),
        (["138", "1234", "5678", "5678"], "•••"),
        (list("13812345678"), "•••"),
    ],
)
def test_a_number_in_several_messages_is_never_completed(parts, last, shipper, cargo, truck):
    assert said_in_turn(shipper, cargo, truck, parts)[-1] == last


def test_a_number_cannot_be_completed_in_a_counter_offer_or_a_reason(shipper, carrier, cargo, truck):
    first = offers.make(shipper, cargo, truck, 1000, message="138123")
    answer = offers.counter(shipper, offers.counter(carrier, first, 2000, "45678"), 1500, "45678")
    offers.withdraw(shipper, answer, "45678")
    assert [entry.words for entry in timeline.of(answer, carrier)] == ["138123", "45678", "•••", "•••"]


def test_haggling_is_not_taken_for_a_phone_number(shipper, cargo, truck):
    messages = ["1500 is fair", "1400, 8 pallets at 9:30", "980 is my last word"]
    assert said_in_turn(shipper, cargo, truck, messages, [150_000, 140_000, 98_000]) == messages


def test_a_booking_under_anothers_plate_does_not_touch_their_listing(shipper, outsider, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 1000)
    booking.book_now(outsider, posted(shipper, builders.cargo()), posted(outsider, builders.truck(plate=truck.plate)))
    assert fresh(offer).is_waiting
    assert booking.book_now(shipper, cargo, truck).truck == truck
