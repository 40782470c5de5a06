import pytest

from frostlane.web.deals import progress, ratings, standing
from frostlane.web.deals.models import Rating
from tests.web.builders import at, past_deals
from tests.web.conftest import make_trader, make_user
from tests.web.deals.conftest import clock_at, delivered, refused


def standing_of(user):
    return standing.of([user.company_id])[user.company_id]


def test_each_side_rates_the_other_once(shipper, teammate, carrier):
    deal = delivered(shipper, carrier)
    assert ratings.rate(shipper, deal, 5, "Cold") == ratings.rate(shipper, deal, 5, "Cold")
    with refused("already_rated"):
        ratings.rate(teammate, deal, 1)
    ratings.rate(carrier, deal, 2)
    assert (standing_of(carrier).stars, standing_of(shipper).stars) == ((10.5 + 5) / 4, (10.5 + 2) / 4)
    [past] = past_deals()
    assert (past.stars, past.stars_for_shipper, past.on_time) == (5, 2, True)


def test_only_a_side_of_a_finished_deal_rates(shipper, outsider, deal):
    with refused("wrong_state"):
        ratings.rate(shipper, deal, 5)
    progress.cancel(shipper, deal, "No goods")
    with refused("wrong_state"):
        ratings.rate(shipper, deal, 1)
    with refused("wrong_side"):
        ratings.rate(outsider, deal, 1)
    assert standing_of(shipper).stars is None


def test_a_dispatcher_cannot_rate_their_own_company_in_anothers_name(shipper, carrier):
    insider = make_user("insider", carrier.company, is_dispatcher=True)
    with refused("self_dealing"):
        ratings.rate(insider, delivered(shipper, carrier), 5, side="shipper")


@pytest.mark.parametrize("stars", [0, 6, 4.5])
def test_stars_are_whole_and_from_one_to_five(stars, shipper, carrier):
    with refused("invalid"):
        ratings.rate(shipper, delivered(shipper, carrier), stars)


def test_two_firms_trading_five_stars_soon_gain_nothing(shipper, carrier):
    averages = []
    for _sham in range(6):
        ratings.rate(shipper, delivered(shipper, carrier), 5)
        averages.append(standing_of(carrier).stars)
    assert averages[2:] == [4.25] * 4
    assert (standing_of(carrier).ratings, standing_of(carrier).raters) == (6, 1)
    honest = make_trader("honest", carries=True)
    for number in range(6):
        customer = make_trader(f"customer{number}", ships=True)
        ratings.rate(customer, delivered(customer, honest), 5)
    assert standing_of(honest).stars == 4.5


def test_one_counterparty_cannot_drown_a_late_delivery(outsider, carrier, deal):
    for _sham in range(6):
        delivered(outsider, carrier)
    with clock_at(at(3, 0)):
        progress.finish(carrier, progress.start(carrier, deal))
    assert standing_of(carrier).on_time_share == 3 / 4


def test_the_operator_can_strike_a_sham_rating(shipper, carrier, operator, client_of):
    deal = delivered(shipper, carrier)
    rating = ratings.rate(shipper, deal, 5)
    for _click in range(2):
        client_of(operator).post("/admin/deals/rating/", {"action": "strike", "_selected_action": rating.pk})
    assert (standing_of(carrier).ratings, standing_of(carrier).stars) == (0, None)
    assert past_deals()[0].stars is None and not standing.reviews(carrier.company_id)
    ratings.rate(shipper, deal, 5)
    assert Rating.objects.get().struck
