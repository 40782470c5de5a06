import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from frostlane.freight.listings import Compartment, TempRange
from frostlane.web.deals import booking, offers, plans, progress, ratings
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.deals.plans import PlannedRoute
from tests.web import builders
from tests.web.builders import past_deals, posted
from tests.web.deals.conftest import fresh, refused

HOLD = Compartment(payload_kg=9000, temp=TempRange(-25, 15))


@pytest.fixture
def truck(carrier):
    return posted(carrier, builders.truck(compartments=(HOLD, HOLD)))


@pytest.fixture
def loads(shipper):
    return [posted(shipper, builders.cargo()) for _load in range(2)]


def nested(first, second, holds=(1, 0)):
    """An order and compartments that cheapest insertion would not choose."""
    a, b = (first.pk, holds[0]), (second.pk, holds[1])
    return [
        (pk, action, hold) for (pk, hold), action in ((a, "pickup"), (b, "pickup"), (a, "delivery"), (b, "delivery"))
    ]


def place(user, routes, prices=None, **options):
    listed = {pk: 380_000 for route in routes for pk, _action, _hold in route.stops}
    return plans.place(user, routes, listed | (prices or {}), **options)


def stops_of(truck):
    return list(fresh(truck).stops.values_list("cargo", "action", "compartment"))


def test_a_plan_is_booked_in_its_own_order_and_only_once(carrier, truck, loads):
    route = PlannedRoute(truck.pk, nested(*loads))
    placed = place(carrier, [route])
    assert stops_of(truck) == route.stops and [deal.price_fen for deal in placed.deals] == [380_000] * 2
    assert place(carrier, [route]) == plans.Placed() and Deal.objects.count() == 2


def test_offers_keep_the_plans_order_whichever_is_accepted_first(shipper, carrier, truck, loads):
    route = PlannedRoute(truck.pk, nested(*loads))
    placed = place(carrier, [route], book=False)
    assert not Deal.objects.exists()
    for offer in reversed(placed.offers):
        offers.accept(shipper, fresh(offer))
    assert stops_of(truck) == route.stops


def test_a_price_other_than_the_listed_one_is_only_an_offer(carrier, truck, loads):
    placed = place(carrier, [PlannedRoute(truck.pk, nested(*loads))], {loads[1].pk: 900_000})
    assert ([deal.cargo for deal in placed.deals], [offer.cargo for offer in placed.offers]) == (loads[:1], loads[1:])
    assert Offer.objects.waiting().get().price_fen == 900_000


def test_one_route_that_breaks_a_rule_books_none(shipper, carrier, cargo, truck, loads):
    good = PlannedRoute(posted(carrier, builders.truck()).pk, [(cargo.pk, "pickup", 0), (cargo.pk, "delivery", 0)])
    with refused("does_not_fit"):
        place(carrier, [good, PlannedRoute(truck.pk, nested(*loads, holds=(0, 0)))])
    assert not Deal.objects.exists() and fresh(cargo).wants_truck


def test_a_plan_made_before_another_booking_is_refused(shipper, carrier, outsider, truck, loads):
    booking.book_now(carrier, posted(shipper, builders.cargo(weight_kg=100)), truck)
    with refused("plan_outdated"):
        place(carrier, [PlannedRoute(truck.pk, nested(*loads))])
    booking.book_now(outsider, loads[0], posted(outsider, builders.truck()))
    with refused("taken"):
        place(carrier, [PlannedRoute(posted(carrier, builders.truck()).pk, nested(*loads, holds=(0, 0)))])


@pytest.mark.parametrize("steps", [[("delivery", 0), ("pickup", 0)], [("pickup", 0), ("delivery", 1)], [("pickup", 0)],
                                   [("pickup", 2), ("delivery", 2)]])  # fmt: skip
def test_stops_that_are_no_route_are_refused(steps, carrier, cargo, truck):
    with refused("plan_outdated"):
        place(carrier, [PlannedRoute(truck.pk, [(cargo.pk, *step) for step in steps])])


def test_a_stranger_to_both_listings_cannot_book_them(outsider, truck, loads):
    with refused("wrong_side"):
        place(outsider, [PlannedRoute(truck.pk, nested(*loads))])


def test_own_cargo_on_an_own_truck_takes_room_and_earns_no_reputation(outsider):
    cargo, truck = posted(outsider, builders.cargo()), posted(outsider, builders.truck())
    [deal] = place(outsider, [PlannedRoute(truck.pk, [(cargo.pk, "pickup", 0), (cargo.pk, "delivery", 0)])]).deals
    progress.finish(outsider, progress.start(outsider, deal))
    with refused("self_dealing"):
        ratings.rate(outsider, deal, 5)
    assert len(stops_of(truck)) == 2 and not past_deals()


@pytest.mark.parametrize("book", [True, False])
def test_the_queries_do_not_follow_the_size_of_a_plan(book, shipper, carrier):
    def queries(size):
        trucks = [posted(carrier, builders.truck(plate=f"豫A{size}-{number}")) for number in range(size)]
        pairs = [[posted(shipper, builders.cargo()) for _load in range(2)] for _truck in trucks]
        routes = [PlannedRoute(one.pk, nested(*two, holds=(0, 0))) for one, two in zip(trucks, pairs, strict=True)]
        with CaptureQueriesContext(connection) as made:
            placed = place(carrier, routes, book=book)
        assert [one.cargo for one in map(fresh, placed.deals or placed.offers)] == [one for two in pairs for one in two]
        return len(made)

    queries(1)
    assert queries(2) == queries(6)


def test_a_plan_gives_its_deals_the_same_figures_as_booking_one_by_one(shipper, carrier):
    def figures(book):
        truck = posted(carrier, builders.truck(location="开封", available_from=builders.at(1, 0)))
        first, *others = (
            posted(shipper, builders.cargo(weight_kg=kg, pallets=3, volume_l=1)) for kg in (1000, 2000, 4000)
        )
        booking.book_now(carrier, first, truck)
        book(truck, first, others)
        return list(truck.deals.order_by("cargo").values_list("driven_m", "empty_m", "co2e_g", "carried_kg_km", "lane"))

    def singly(truck, _first, others):
        for cargo in others:
            booking.book_now(carrier, cargo, truck)

    def together(truck, first, others):
        stops = [(one.pk, action, 0) for action in ("pickup", "delivery") for one in (first, *others)]
        place(carrier, [PlannedRoute(truck.pk, stops)])

    assert figures(singly) == figures(together)


def test_a_plan_cannot_use_one_truck_through_two_listings(carrier, loads):
    twins = [posted(carrier, builders.truck(plate="豫A1")) for _listing in loads]
    trips = [[(load.pk, "pickup", 0), (load.pk, "delivery", 0)] for load in loads]
    with refused("booked_elsewhere"):
        place(carrier, [PlannedRoute(twin.pk, stops) for twin, stops in zip(twins, trips, strict=True)])
