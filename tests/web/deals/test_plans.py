import pytest

from frostlane.freight.listings import Compartment, TempRange
from frostlane.web.deals import booking, history, offers, plans, progress, ratings
from frostlane.web.deals.models import Deal, Offer
from frostlane.web.deals.plans import PlannedRoute
from tests.web import builders
from tests.web.builders import posted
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


def stops_of(truck):
    return list(fresh(truck).stops.values_list("cargo", "action", "compartment"))


def test_a_plan_is_booked_in_its_own_order_and_only_once(carrier, truck, loads):
    route = PlannedRoute(truck, nested(*loads))
    placed = plans.place(carrier, [route], once="plan")
    assert stops_of(truck) == route.stops and [deal.price_fen for deal in placed.deals] == [380_000] * 2
    assert set(plans.place(carrier, [route], once="plan").deals) == set(placed.deals)
    assert plans.place(carrier, [route]) == plans.Placed() and Deal.objects.count() == 2


def test_offers_keep_the_plans_order_whichever_is_accepted_first(shipper, carrier, truck, loads):
    route = PlannedRoute(truck, nested(*loads))
    placed = plans.place(carrier, [route], book=False)
    assert not Deal.objects.exists()
    for offer in reversed(placed.offers):
        offers.accept(shipper, fresh(offer))
    assert stops_of(truck) == route.stops


def test_a_price_other_than_the_listed_one_is_only_an_offer(carrier, truck, loads):
    placed = plans.place(carrier, [PlannedRoute(truck, nested(*loads), {loads[1].pk: 900_000})])
    assert ([deal.cargo for deal in placed.deals], [offer.cargo for offer in placed.offers]) == (loads[:1], loads[1:])
    assert Offer.objects.waiting().get().price_fen == 900_000


def test_one_route_that_breaks_a_rule_books_none(shipper, carrier, cargo, truck, loads):
    good = PlannedRoute(posted(carrier, builders.truck()), [(cargo.pk, "pickup", 0), (cargo.pk, "delivery", 0)])
    with refused("does_not_fit"):
        plans.place(carrier, [good, PlannedRoute(truck, nested(*loads, holds=(0, 0)))])
    assert not Deal.objects.exists() and fresh(cargo).wants_truck


def test_a_plan_made_before_another_booking_is_refused(shipper, carrier, outsider, truck, loads):
    booking.book_now(carrier, posted(shipper, builders.cargo(weight_kg=100)), truck)
    with refused("plan_outdated"):
        plans.place(carrier, [PlannedRoute(truck, nested(*loads))])
    booking.book_now(outsider, loads[0], posted(outsider, builders.truck()))
    with refused("taken"):
        plans.place(carrier, [PlannedRoute(posted(carrier, builders.truck()), nested(*loads, holds=(0, 0)))])


@pytest.mark.parametrize("steps", [[("delivery", 0), ("pickup", 0)], [("pickup", 0), ("delivery", 1)], [("pickup", 0)],
                                   [("pickup", 2), ("delivery", 2)]])  # fmt: skip
def test_stops_that_are_no_route_are_refused(steps, carrier, cargo, truck):
    with refused("plan_outdated"):
        plans.place(carrier, [PlannedRoute(truck, [(cargo.pk, *step) for step in steps])])


def test_a_stranger_to_both_listings_cannot_book_them(outsider, truck, loads):
    with refused("wrong_side"):
        plans.place(outsider, [PlannedRoute(truck, nested(*loads))])


def test_own_cargo_on_an_own_truck_takes_room_and_earns_no_reputation(outsider):
    cargo, truck = posted(outsider, builders.cargo()), posted(outsider, builders.truck())
    [deal] = plans.place(outsider, [PlannedRoute(truck, [(cargo.pk, "pickup", 0), (cargo.pk, "delivery", 0)])]).deals
    progress.finish(outsider, progress.start(outsider, deal))
    with refused("self_dealing"):
        ratings.rate(outsider, deal, 5)
    assert len(stops_of(truck)) == 2 and not history.read().past_deals()
