import re
from dataclasses import replace

import pytest
from django.urls import reverse

from frostlane.freight.listings import TempRange
from frostlane.web.deals import booking, dismissals, lists, offers, progress
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.deals.views import browsing
from frostlane.web.listings import services
from tests.web import builders
from tests.web.builders import at, past_deals, posted
from tests.web.deals.conftest import clock_at, delivered, fresh


def propose_url(cargo, provider):
    return reverse("deals:propose", args=[cargo.pk, provider.kind, provider.pk])


def filled(page, action, **typed):
    """What a browser would send from the page's form for that action."""
    shown = re.findall(rf'<input [^>]*name="({action}-\w+)" value="([^"]*)"', page.text)
    return {"do": action, **dict(shown), **{f"{action}-{name}": value for name, value in typed.items()}}


def send(client, url, action, **typed):
    return client.post(url, filled(client.get(url), action, **typed), follow=True)


def test_a_price_is_read_as_people_type_it(shipper, cargo, truck, client_of):
    page = send(client_of(shipper), propose_url(cargo, truck), "offer", price="４５０元/吨")
    assert Offer.objects.get().price_fen == 360_000 and "¥3,600" in page.text


@pytest.mark.parametrize("price", ["", "面议", "cheap", "0", "9" * 30])
def test_a_bad_price_keeps_what_was_typed(price, shipper, cargo, truck, client_of):
    page = send(client_of(shipper), propose_url(cargo, truck), "offer", price=price, message="Two pallets are tall")
    assert not Offer.objects.exists() and "Two pallets are tall" in page.text
    assert "errorlist" in page.text or "notice bad" in page.text


def test_a_double_click_on_book_now_lands_on_the_one_deal(carrier, cargo, truck, client_of):
    client, url = client_of(carrier), propose_url(cargo, truck)
    form = filled(client.get(url), "book")
    assert {client.post(url, form).url for _click in range(2)} == {Deal.objects.get().get_absolute_url()}


def test_after_a_price_change_the_second_try_books_at_the_price_then_shown(shipper, carrier, cargo, truck, client_of):
    client, url = client_of(carrier), propose_url(cargo, truck)
    form = filled(client.get(url), "book")
    services.edit(shipper, cargo, replace(cargo.to_domain(), price_fen=200_000))
    page = client.post(url, form)
    assert (
        not Deal.objects.exists() and "changed after you opened it" in page.text and "Book now at ¥2,000" in page.text
    )
    client.post(url, filled(page, "book"))
    assert Deal.objects.get().price_fen == 200_000


def test_the_loser_of_a_race_is_told_why(carrier, outsider, cargo, truck, client_of):
    client, url = client_of(carrier), propose_url(cargo, truck)
    form = filled(client.get(url), "book")
    booking.book_now(outsider, cargo, posted(outsider, builders.truck()))
    assert "already been booked" in client.post(url, form, follow=True).text


def test_a_dispatcher_is_asked_for_a_reason_to_override(shipper, carrier, dispatcher, truck, client_of):
    apples, lettuce = (posted(shipper, builders.cargo(goods=name, temp=TempRange(0, 4))) for name in ("苹果", "生菜"))
    booking.book_now(carrier, apples, truck)
    url = propose_url(lettuce, truck)
    assert "book-override" not in client_of(carrier).get(url).text
    send(client_of(dispatcher), url, "book")
    assert not lettuce.deals.exists()
    page = send(client_of(dispatcher), url, "book", override="Four hours only")
    assert "Mixing rule overridden" in page.text and "Four hours only" in page.text


def test_a_blocked_unloading_order_is_flagged_to_the_driver(shipper, carrier, truck, deal, client_of):
    through = posted(
        shipper, builders.cargo(origin="许昌", destination="长沙", pickup_to=at(1, 18), deliver_by=at(3, 12))
    )
    client = client_of(carrier)
    assert "Leave a way through" in client.get(propose_url(through, truck)).text
    booking.book_now(carrier, through, truck)
    assert "Leave a way through" in client.get(deal.get_absolute_url()).text


def test_a_reading_out_of_range_is_recorded_only_once_confirmed(carrier, deal, client_of):
    client, url = client_of(carrier), deal.get_absolute_url()
    assert "Check the sign" in send(client, url, "start", temp_c="20").text and fresh(deal).state == "booked"
    send(client, url, "start", temp_c="-12.5", confirmed="on")
    assert '-12.5 °C <b class="bad">out of range' in client.get(reverse("deals:receipt", args=[deal.pk])).text


def test_a_typed_time_is_on_the_stops_own_clock(carrier, deal, client_of):
    loaded = at(1, 9, 30)
    with clock_at(at(1, 20)):
        send(client_of(carrier), deal.get_absolute_url(), "start", temp_c="-20", at=f"{loaded:%Y-%m-%dT%H:%M}")
    assert fresh(deal).started_at == loaded


def test_a_step_from_an_old_page_explains_itself(shipper, carrier, deal, client_of):
    progress.cancel(shipper, deal, "No goods")
    assert "state is: Cancelled" in send(client_of(carrier), deal.get_absolute_url(), "start", temp_c="-20").text


def test_an_incident_is_reported_and_ended_from_the_page(shipper, carrier, deal, client_of):
    client, url = client_of(carrier), progress.start(carrier, deal, -20).get_absolute_url()
    send(client, url, "incident", reason="Unit failed")
    assert "errorlist" in send(client, url, "settle", reason="Left at a depot", stranded_at="Nowhere at all").text
    page = send(client, url, "settle", reason="Left at a depot", stranded_at="信阳")
    assert "Ended by an incident" in page.text and fresh(deal).relisted.is_live


def test_a_breakdown_is_reported_from_the_page(carrier, truck, deal, client_of):
    client_of(carrier).post(reverse("deals:breakdown", args=[truck.pk]), {"stranded_at": "信阳", "reason": "Gearbox"})
    assert fresh(deal).state == "cancelled" and fresh(truck).state == "closed"


def test_typed_markup_stays_text(shipper, carrier, cargo, truck, client_of):
    markup = "<b onclick=x>{{ 7 }}"
    deal = offers.accept(carrier, offers.make(shipper, cargo, truck, 1000, message=markup))
    progress.finish(carrier, progress.start(carrier, deal, -20, note=markup))
    client = client_of(shipper)
    send(client, deal.get_absolute_url(), "rate", stars=4, comment=markup)
    pages = [deal.offer.get_absolute_url(), deal.get_absolute_url(), reverse("deals:receipt", args=[deal.pk])]
    for url in [*pages, reverse("deals:company", args=[carrier.company_id])]:
        text = client.get(url).text
        assert "&lt;b onclick=x&gt;{{ 7 }}" in text and markup not in text


def test_not_interested_hides_a_match_and_can_be_undone(shipper, cargo, truck, client_of):
    client, url = client_of(shipper), reverse("deals:dismiss", args=[cargo.pk, "trucks", truck.pk])
    assert "Undo" in client.post(url, headers={"HX-Request": "true"}).text
    assert client.post(url, {"next": "//elsewhere.example/"}).url == cargo.get_absolute_url()
    assert dismissals.hidden_from(cargo)["trucks"] == {truck.pk} and not dismissals.hidden_from(truck)["cargo"]
    assert [deal.signal for deal in past_deals()] == ["dismissal"]
    client.post(url, {"undo": "1"})
    assert not dismissals.hidden_from(cargo)["trucks"] and not past_deals()


def test_anothers_listing_shows_which_of_ones_own_fit_it(carrier, cargo, truck, client_of):
    small = posted(carrier, builders.truck(payload_kg=5000))
    page = client_of(carrier).get(cargo.get_absolute_url()).text
    assert propose_url(cargo, truck) in page and propose_url(cargo, small) not in page and "over the payload" in page


def test_lists_page_through_both_roles_without_gaps(shipper, carrier, outsider, client_of, monkeypatch):
    monkeypatch.setattr(browsing, "PER_PAGE", 2)
    sides = [(outsider, carrier), (shipper, outsider), (shipper, carrier), (shipper, outsider), (outsider, carrier)]
    deals = [delivered(*pair) for pair in sides]
    client, query, seen = client_of(outsider), "show=deals", []
    while query:
        page = client.get(f"{reverse('deals:list')}?{query}")
        seen += page.context["rows"]
        query = page.context["older"] and f"show=deals&before={page.context['older']}"
    assert seen == [deals[4], deals[3], deals[1], deals[0]]
    assert client.get(reverse("deals:list")).context["to_rate"] == seen


@pytest.mark.parametrize("path", ["/deals/", "/deals/?show=deals", "/deals/?show=offers", "/companies/{company}/"])
def test_more_rows_take_no_more_queries(path, shipper, carrier, client_of, django_assert_max_num_queries):
    for _deal in range(6):
        send(client_of(shipper), delivered(shipper, carrier).get_absolute_url(), "rate", stars=5)
        offers.make(shipper, posted(shipper, builders.cargo()), posted(carrier, builders.truck()), 1000)
    client = client_of(carrier)
    with django_assert_max_num_queries(14):
        assert client.get(path.format(company=carrier.company_id)).status_code == 200


@pytest.mark.parametrize("model", ["deal", "offer", "event", "rating", "disclosure", "record"])
def test_the_operator_can_read_every_log_and_change_none(model, shipper, carrier, operator, cargo, truck, client_of):
    deal = offers.accept(carrier, offers.make(shipper, cargo, truck, 1000))
    progress.finish(carrier, progress.start(carrier, deal))
    send(client_of(shipper), deal.get_absolute_url(), "rate", stars=5)
    client, url = client_of(operator), reverse(f"admin:deals_{model}_changelist")
    row = client.get(url).context["cl"].result_list[0]
    assert client.get(url, {"q": "Ltd"}).status_code == 200
    assert client.get(f"{url}{row.pk}/change/").status_code == 200
    assert client.post(f"{url}{row.pk}/change/").status_code == client.post(f"{url}{row.pk}/delete/").status_code == 403


def found(client, words, **more):
    return client.get(reverse("deals:list"), {"show": "deals", "q": words, **more}).context


def test_search_finds_a_deal_by_what_a_dispatcher_remembers(shipper, outsider, deal, client_of):
    other = delivered(shipper, outsider, id="PO-77a", goods="冻虾", destination="长沙", deliver_by=None)
    client = client_of(shipper)
    for words in ("po-77A", "outsider", "冻虾", "郑州 长沙"):
        assert found(client, words)["rows"] == [other]
    assert found(client, "豫a 12345")["rows"] == [deal] and found(client, str(deal.pk))["rows"][0] == deal
    assert not any(found(client, words)["rows"] for words in ("%", "冻虾 武汉", "late"))


def test_search_finds_storage_deals_too(keeper, stay, client_of):
    assert found(client_of(keeper), "水饺")["rows"] == [stay]


def test_search_confirms_no_hidden_reference_or_plate(shipper, carrier, truck, client_of):
    offer = offers.make(shipper, posted(shipper, builders.cargo(id="PO-77a")), truck, 1000)
    for user, hidden, own in ((carrier, "PO-77a", "A12345"), (shipper, "A12345", "PO-77a")):
        assert [found(client_of(user), words, show="offers")["rows"] for words in (hidden, own)] == [[], [offer]]


def test_search_goes_further_back_step_by_step(shipper, carrier, deal, client_of, monkeypatch):
    monkeypatch.setattr(lists, "SEARCHED_AT_ONCE", 2)
    for _newer in range(2):
        delivered(shipper, carrier)
    client = client_of(shipper)
    first = found(client, "A12345")
    second = found(client, "A12345", before=first["older"])
    assert (first["rows"], second["rows"], second["older"]) == ([], [deal], 0)
