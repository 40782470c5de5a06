"""Booking, with the dispatcher's scenarios about double booking, legs, cold rooms and expiry."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from frostlane.freight.listings import Place, TempRange
from frostlane.web.deals import booking, fit, offers, progress
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.listings import services
from frostlane.web.listings.capacity import legs
from frostlane.web.listings.models import Location, Room, Truck
from tests.web import builders
from tests.web.builders import at, day, posted
from tests.web.deals.conftest import clock_at, fresh, refused, to_store

CHILLED = TempRange(0, 4)


def load(user, tonnes, origin="郑州", destination="武汉", **fields):
    sizes = {"weight_kg": tonnes * 1000, "volume_l": None, "pallets": None}
    return posted(user, builders.cargo(origin=origin, destination=destination, **sizes | fields))


def test_each_side_books_at_the_other_sides_price(shipper, carrier, keeper, cargo, truck, store):
    second = load(shipper, 2)
    by_carrier, by_shipper = booking.book_now(carrier, cargo, truck), booking.book_now(shipper, second, truck)
    assert by_carrier.price_fen == 380_000
    assert by_shipper.price_fen == pytest.approx(600 * by_shipper.distance_m / 1000, abs=50)
    with refused("no_listed_price"):
        booking.book_now(keeper, cargo, store)
    assert booking.book_now(shipper, cargo, store).price_fen == 8 * 5 * 350 + 8 * 2000


def test_only_a_dispatcher_books_at_a_price_of_their_own(carrier, dispatcher, cargo, truck):
    with refused("price_changed"):
        booking.book_now(carrier, cargo, truck, price_fen=999_000)
    assert booking.book_now(dispatcher, cargo, truck, price_fen=999_000).price_fen == 999_000


def test_a_double_click_books_once(carrier, cargo, truck, deal):
    assert booking.book_now(carrier, cargo, truck) == deal
    assert (Deal.objects.count(), truck.stops.count()) == (1, 2)


def test_a_late_retry_with_a_key_does_not_book_a_cancelled_deal_again(shipper, carrier, cargo, truck):
    deal = booking.book_now(carrier, cargo, truck, once="k")
    progress.cancel(shipper, deal, "Not ready")
    assert booking.book_now(carrier, cargo, truck, once="k").state == "cancelled"
    assert booking.book_now(carrier, cargo, truck, once="other").state == "booked"


def test_a_booked_cargo_is_not_sold_again(outsider, cargo, deal):
    with refused("taken"):
        booking.book_now(outsider, cargo, posted(outsider, builders.truck()))


def test_booking_closes_the_rival_offers_and_only_those(shipper, carrier, keeper, outsider, cargo, truck, store):
    for_the_cargo = offers.make(outsider, cargo, posted(outsider, builders.truck()), 300_000)
    for_its_storage = offers.make(keeper, cargo, store, 20_000)
    too_heavy_now = offers.make(outsider, load(outsider, 12), truck, 400_000)
    still_fits = offers.make(outsider, load(outsider, 9), truck, 300_000)
    booking.book_now(carrier, cargo, truck)
    assert set(Offer.objects.waiting()) == {for_its_storage, still_fits}
    assert [offer.events.latest("revision").cause for offer in (for_the_cargo, too_heavy_now)] == ["taken", "no_room"]


def test_acceptance_runs_the_rule_again(shipper, carrier, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_000)
    Truck.objects.filter(pk=truck.pk).update(available_from=at(1, 15))
    with refused("does_not_fit") as caught:
        offers.accept(carrier, offer)
    assert caught.value.details == {"reasons": ["time"]}
    assert fresh(offer).state == "open" and fresh(cargo).wants_truck


def test_one_plate_in_two_listings_is_sold_once(shipper, carrier, cargo, truck):
    twin = posted(carrier, builders.truck(plate="豫a 12345"))
    other = load(shipper, 1)
    offer = offers.make(shipper, other, twin, 100_000)
    deal = booking.book_now(carrier, cargo, truck)
    assert fresh(offer).state == "closed"
    with refused("booked_elsewhere"):
        booking.book_now(shipper, other, twin)
    progress.cancel(shipper, deal, "Order withdrawn")
    assert booking.book_now(shipper, other, twin).truck == twin


def test_one_room_in_two_listings_is_sold_once(shipper, keeper, cargo):
    where = Location.objects.of(builders.place("武汉"))
    room = Room.objects.create(company=keeper.company, name="A", location=where, pallets=200)
    first, second = (services.post(keeper, keeper.company, builders.store(), room_of=lambda: room) for _ in range(2))
    booking.book_now(shipper, cargo, first)
    with refused("booked_elsewhere"):
        booking.book_now(shipper, posted(shipper, to_store()), second)


class TestAPartLoadedTruck:
    """An 18 t truck with 10 t from 郑州 to 武汉 and 6 t from 郑州 to 长沙."""

    @pytest.fixture(autouse=True)
    def _booked(self, shipper, carrier, truck):
        to_wuhan = load(shipper, 10, volume_l=30_000, pallets=9, deliver_by=at(1, 23))
        to_changsha = load(shipper, 6, destination="长沙", volume_l=20_000, pallets=6, deliver_by=at(3, 12))
        self.deals = [booking.book_now(carrier, cargo, truck) for cargo in (to_wuhan, to_changsha)]

    def test_takes_more_on_the_leg_that_has_room(self, shipper, carrier, truck):
        onward = load(shipper, 9, "武汉", "长沙", pickup_from=at(1, 18), pickup_to=at(2, 12), deliver_by=at(3, 12))
        booking.book_now(carrier, onward, truck)
        order = [(stop.cargo_id, stop.action) for stop in fresh(truck).stops.all()]
        assert order.index((self.deals[0].cargo_id, "delivery")) < order.index((onward.pk, "pickup"))
        assert fresh(truck).is_live

    @pytest.mark.parametrize(
        ("fields", "reason"),
        [({"weight_kg": 3000}, "weight"), ({"volume_l": 11_000}, "volume"), ({"pallets": 4}, "pallets")],
    )
    def test_refuses_more_on_the_full_leg(self, fields, reason, shipper, carrier, truck):
        with refused("does_not_fit") as caught:
            booking.book_now(carrier, load(shipper, 1, **fields), truck)
        assert caught.value.details == {"reasons": [reason]}

    def test_keeps_its_earlier_promises(self, shipper, carrier, truck):
        detour = load(shipper, 1, "洛阳", "武汉", pickup_to=at(1, 16), deliver_by=at(3, 12))
        with refused("does_not_fit") as caught:
            booking.book_now(carrier, detour, truck)
        assert caught.value.details == {"reasons": ["time"]}

    def test_shares_its_trip_by_mass_and_distance(self):
        first, second = map(fresh, self.deals)
        assert first.co2e_g / second.co2e_g == pytest.approx(10 * first.distance_m / (6 * second.distance_m), rel=1e-4)
        onward_m = first.driven_m + second.driven_m - first.distance_m
        carried = (16_000 * first.distance_m + 6000 * onward_m) / 1000
        assert first.carried_kg_km + second.carried_kg_km == pytest.approx(carried, abs=1)


class TestMixing:
    @pytest.fixture(autouse=True)
    def _apples_aboard(self, shipper, carrier, truck):
        self.apples = booking.book_now(carrier, load(shipper, 2, goods="苹果", temp=CHILLED), truck)
        self.lettuce = load(shipper, 2, goods="生菜", temp=CHILLED)

    def test_only_a_dispatcher_overrides_and_it_is_on_record(self, carrier, dispatcher, truck):
        with refused("does_not_fit"):
            booking.book_now(dispatcher, self.lettuce, truck)
        with refused("forbidden"):
            booking.book_now(carrier, self.lettuce, truck, override="Short trip")
        event = booking.book_now(dispatcher, self.lettuce, truck, override="Short trip").events.get(what="override")
        assert (event.user, event.reason) == (dispatcher, "Short trip")
        assert self.apples.events.values_list("user", "reason").get(what="override") == (dispatcher.pk, "")

    def test_whoever_loads_the_truck_is_told_what_to_keep_apart(self, client_of, carrier, dispatcher, truck):
        booking.book_now(dispatcher, self.lettuce, truck, override="Short trip")
        page = client_of(carrier).get(truck.get_absolute_url())
        assert "gives off ethylene" in page.text

    def test_an_override_covers_no_later_neighbour_and_blocks_none(self, shipper, carrier, dispatcher, truck):
        booking.book_now(dispatcher, self.lettuce, truck, override="Short trip")
        with refused("does_not_fit"):
            booking.book_now(carrier, load(shipper, 1, goods="梨", temp=CHILLED), truck)
        assert booking.book_now(carrier, load(shipper, 1, goods="草莓", temp=CHILLED), truck)

    def test_the_never_rules_cannot_be_overridden(self, shipper, dispatcher, truck):
        with refused("does_not_fit"):
            booking.book_now(
                dispatcher, load(shipper, 1, goods="胰岛素", temp=TempRange(2, 8)), truck, override="Please"
            )


class TestAColdRoom:
    def test_is_checked_on_each_day_of_the_stay(self, shipper, keeper):
        room = posted(keeper, builders.store(pallets=30))
        booking.book_now(shipper, posted(shipper, to_store(pallets=15, store_from=day(4), store_to=day(4))), room)
        with refused("does_not_fit") as caught:
            booking.book_now(shipper, posted(shipper, to_store(pallets=20, store_to=day(5))), room)
        assert caught.value.details == {"reasons": ["pallets"]} and day(4).isoformat() in caught.value.message
        assert booking.book_now(shipper, posted(shipper, to_store(pallets=20, store_to=day(3))), room).pallets == 20

    def test_counts_cargo_given_in_tonnes_as_pallets(self, shipper, store):
        cargo = posted(shipper, to_store(pallets=None, weight_kg=8100))
        deal = booking.book_now(shipper, cargo, store)
        assert (deal.price_fen, deal.pallets, store.stays.get().pallets) == (11 * (5 * 350 + 2000), 11, 11)

    def test_puts_an_override_on_the_record_of_each_neighbour_that_it_touches(self, shipper, keeper, dispatcher):
        room = posted(keeper, builders.store(temp=CHILLED))
        goods = [("苹果", 6), ("草莓", 6), ("苹果", 2), ("生菜", 6)]
        *others, lettuce = (
            posted(shipper, to_store(goods=name, temp=CHILLED, store_from=day(last), store_to=day(last)))
            for name, last in goods
        )
        deals = [booking.book_now(shipper, cargo, room) for cargo in others]
        booking.book_now(dispatcher, lettuce, room, override="One day only")
        assert [deal.events.filter(what="override").count() for deal in deals] == [1, 0, 0]

    def test_refuses_a_closed_dock_the_wrong_temperature_and_bad_neighbours(self, shipper, keeper, cargo):
        chilled = posted(keeper, builders.store(temp=CHILLED))
        booking.book_now(shipper, posted(shipper, to_store(goods="苹果", temp=CHILLED)), chilled)
        closed = posted(keeper, builders.store(closed_weekdays=frozenset([day(2).weekday()])))
        lettuce = posted(shipper, to_store(goods="生菜", temp=CHILLED))
        for goods, room, reason in (
            (cargo, closed, "time"),
            (cargo, chilled, "temperature"),
            (lettuce, chilled, "goods"),
        ):
            with refused("does_not_fit") as caught:
                booking.book_now(shipper, goods, room)
            assert reason in caught.value.details["reasons"]


class TestExpiry:
    def test_is_judged_when_booking(self, shipper, carrier, cargo, truck):
        offer = offers.make(shipper, cargo, truck, 300_000)
        with clock_at(cargo.pickup_to):
            assert not Offer.objects.waiting().exists()
            with refused("expired"):
                offers.accept(carrier, offer)
            with refused("expired"):
                booking.book_now(carrier, cargo, truck)

    def test_a_withdrawn_listing_cannot_be_booked_from_an_old_page(self, shipper, carrier, cargo, truck):
        services.close(carrier, fresh(truck))
        with refused("closed"):
            booking.book_now(shipper, cargo, truck)

    def test_follows_each_stops_own_clock_across_daylight_saving(self, shipper, carrier, client_of):
        chicago = Place("41.88,-87.63 America/Chicago", 41.88, -87.63, "America/Chicago")
        phoenix = Place("33.45,-112.07 America/Phoenix", 33.45, -112.07, "America/Phoenix")
        # The clocks in Chicago go forward that night, and those in Phoenix never do.
        pickup = datetime(2027, 3, 14, 8, tzinfo=ZoneInfo(chicago.zone))
        week = pickup + timedelta(days=7)
        with clock_at(datetime(2027, 3, 13, 12, tzinfo=UTC)):
            window = {"pickup_from": pickup - timedelta(hours=2), "pickup_to": pickup, "deliver_by": week}
            cargo = posted(shipper, builders.cargo(origin=chicago, destination=phoenix, **window))
            free = {"available_from": pickup - timedelta(hours=4), "available_to": week}
            truck = posted(carrier, builders.truck(location=chicago, **free))
        with clock_at(datetime(2027, 3, 14, 13, 1, tzinfo=UTC)), refused("expired"):
            booking.book_now(carrier, cargo, truck)
        with clock_at(datetime(2027, 3, 14, 12, 59, tzinfo=UTC)):
            deal = booking.book_now(carrier, cargo, truck)
            page = client_of(carrier).get(deal.get_absolute_url()).text
        assert "03-14 06:00–08:00 CDT" in page and "03-21 06:00 MST" in page


def test_a_company_cannot_deal_with_itself(outsider, dispatcher):
    cargo, truck = posted(outsider, builders.cargo()), posted(outsider, builders.truck())
    for user in (outsider, dispatcher):
        with refused("self_dealing"):
            booking.book_now(user, cargo, truck)
        with refused("self_dealing"):
            offers.make(user, cargo, truck, 100)


def test_a_company_that_lost_its_verification_cannot_deal(shipper, carrier, cargo, truck):
    offer = offers.make(shipper, cargo, truck, 300_000)
    shipper.company.verified = False
    shipper.company.save()
    with refused("unverified"):
        offers.accept(carrier, offer)


def test_a_whole_truck_load_leaves_no_room_in_any_compartment(shipper, carrier):
    truck = posted(carrier, builders.truck(compartments=builders.truck().compartments * 2))
    booking.book_now(carrier, posted(shipper, builders.cargo(whole_truck=True)), truck)
    assert [leg.free_kg for leg in legs(fit.truck_now(truck))] == [0, 0, 18_000, 18_000]
