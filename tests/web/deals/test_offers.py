from dataclasses import replace

import pytest

from frostlane.web.deals import booking, journal, offers, progress
from frostlane.web.deals.models import Deal, Event, Offer
from frostlane.web.listings import services
from tests.web import builders
from tests.web.builders import posted
from tests.web.deals.conftest import fresh, refused


def test_a_counter_offer_is_accepted_at_its_own_price(shipper, carrier, cargo, truck):
    first = offers.make(shipper, cargo, truck, 300_000)
    second = offers.counter(carrier, first, 350_000)
    deal = offers.accept(shipper, second)
    assert (deal.price_fen, deal.state, deal.offer) == (350_000, "booked", second)
    assert [fresh(first).state, fresh(second).state] == ["countered", "accepted"]
    assert not fresh(cargo).wants_truck
    assert [(stop.action, stop.cargo_id) for stop in truck.stops.all()] == [
        ("pickup", cargo.pk),
        ("delivery", cargo.pk),
    ]


def test_a_cold_store_can_open_the_bargaining(shipper, keeper, cargo, store):
    deal = offers.accept(shipper, offers.make(keeper, cargo, store, 25_000))
    assert (deal.kind, deal.pallets, deal.first_day) == ("store", 8, cargo.store_from)
    assert fresh(cargo).wants_truck and not fresh(cargo).wants_store


def test_only_the_receiver_answers_and_only_the_maker_withdraws(shipper, carrier, outsider, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_000)
    for answer in (offers.accept, offers.decline, lambda user, offer: offers.counter(user, offer, 1)):
        for user in (shipper, outsider):
            with refused("wrong_side"):
                answer(user, offer)
    with refused("wrong_side"):
        offers.withdraw(carrier, offer)
    with refused("wrong_side"):
        offers.make(shipper, cargo, truck, 1, side="partner")
    assert fresh(offer).state == "open"


@pytest.mark.parametrize("end", ["decline", "withdraw", "counter", "revise"])
def test_an_answered_offer_cannot_be_accepted(end, shipper, carrier, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_000)
    {
        "decline": lambda: offers.decline(carrier, fresh(offer), "Too low"),
        "withdraw": lambda: offers.withdraw(shipper, fresh(offer)),
        "counter": lambda: offers.counter(carrier, fresh(offer), 310_000),
        "revise": lambda: offers.make(shipper, cargo, truck, 290_000),
    }[end]()
    with refused("offer_closed"):
        offers.accept(carrier, offer)
    assert not Deal.objects.exists()


def test_every_step_can_be_repeated_without_effect(shipper, carrier, cargo, truck):
    def twice(step):
        result, events = step(), Event.objects.count()
        assert step() == result and Event.objects.count() == events
        return result

    declined = twice(lambda: offers.make(shipper, cargo, truck, 200_000))
    twice(lambda: offers.decline(carrier, declined))
    withdrawn = offers.make(shipper, cargo, truck, 250_000)
    twice(lambda: offers.withdraw(shipper, withdrawn))
    first = offers.make(shipper, cargo, truck, 300_000)
    second = twice(lambda: offers.counter(carrier, first, 350_000))
    twice(lambda: offers.accept(shipper, second))
    assert (Offer.objects.count(), Deal.objects.count(), truck.stops.count()) == (4, 1, 2)


def test_a_late_retry_with_a_key_does_not_reopen_a_declined_offer(shipper, carrier, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_000, once="k")
    offers.decline(carrier, offer)
    assert offers.make(shipper, cargo, truck, 300_000, once="k") == offer
    assert not Offer.objects.waiting().exists()


def test_crossing_offers_point_to_the_waiting_one(shipper, carrier, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_000)
    with refused("offer_waiting") as caught:
        offers.make(carrier, cargo, truck, 400_000)
    assert caught.value.details == {"offer_id": offer.pk}


def test_an_edit_closes_offers_made_on_the_old_terms(shipper, carrier, cargo, truck):
    offer = offers.make(carrier, cargo, truck, 300_000)
    services.edit(shipper, cargo, replace(cargo.to_domain(), weight_kg=16_000))
    with refused("offer_closed") as caught:
        offers.accept(shipper, offer)
    assert caught.value.details["cause"] == "changed"


def test_nobody_commits_to_terms_that_changed_after_they_looked(shipper, carrier, cargo, truck):
    seen = cargo.edition, truck.edition
    services.edit(shipper, cargo, replace(cargo.to_domain(), weight_kg=16_000))
    with refused("edited_meanwhile"):
        booking.book_now(carrier, cargo, truck, editions=seen)
    with refused("edited_meanwhile"):
        offers.make(carrier, cargo, truck, 300_000, editions=seen)


def test_an_offer_that_cannot_be_carried_out_is_refused(shipper, carrier, cargo):
    with refused("does_not_fit") as caught:
        offers.make(shipper, cargo, posted(carrier, builders.truck(payload_kg=5000)), 300_000)
    assert caught.value.details == {"reasons": ["weight"]}


@pytest.mark.parametrize("price_fen", [0, -1, 10**13])
def test_an_absurd_price_is_refused(price_fen, shipper, cargo, truck):
    with refused("invalid"):
        offers.make(shipper, cargo, truck, price_fen)


def test_offers_between_two_listings_are_limited(shipper, cargo, truck):
    for round_ in range(offers.MOST_ROUNDS):
        offers.make(shipper, cargo, truck, 1000 + round_)
    with refused("too_many_offers"):
        offers.make(shipper, cargo, truck, 5000)


def test_news_goes_to_the_other_side_and_holds_nothing_typed(shipper, carrier, dispatcher, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_050, message="secret words")
    offers.decline(carrier, offer, "secret words")
    booking.book_now(dispatcher, cargo, truck, price_fen=320_000)
    news = journal.news(0)
    ours, theirs = shipper.company_id, carrier.company_id
    assert [set(item.company_ids) for item in news] == [{theirs}, {ours}, {ours, theirs}]
    assert str(news[0].text) == "Zhengzhou → Wuhan: Shipper Ltd offers ¥3,000.50 for 速冻水饺 (quick-frozen food)."
    assert not any("secret" in str(item.text.to_json()) for item in news)
    assert journal.news(news[0].revision) == news[1:]
    progress.cancel(shipper, cargo.deals.get(), "secret words")
    assert [item.urgent for item in journal.news(0)] == [False, False, False, True]
