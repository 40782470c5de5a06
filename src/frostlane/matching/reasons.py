"""Why a match is suggested, in words and figures. Nothing here speaks of another company's deals."""

from collections.abc import Iterator, Sequence
from typing import cast

from frostlane.freight import costs
from frostlane.freight.faults import duration
from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo, Place, Truck
from frostlane.freight.route import local_time
from frostlane.freight.storage import Quote
from frostlane.matching import prices
from frostlane.matching.board import Board, company_of, kind_of
from frostlane.matching.kernels.scores import TIGHT_S
from frostlane.matching.preference import Preference
from frostlane.matching.results import Match, Trip
from frostlane.matching.stock import lanes_of
from frostlane.text import Text

_WORTH_SAYING_M = 20_000
_LONG_STAND_S = 12 * 3600


def explain(matches: Sequence[Match], board: Board) -> list[list[Text]]:
    """The reasons for each of one listing's matches."""
    if not matches:
        return []
    learned = _from_history(matches, board.preference)
    return [[*_of_job(match), *texts, *_of_rank(match)] for match, texts in zip(matches, learned, strict=True)]


def _of_job(match: Match) -> Iterator[Text]:
    if isinstance(match.fit, Quote):
        return _of_stay(match.fit, match.want.of_shipper)
    of_side = _of_truck if match.want.of_shipper else _of_load
    return of_side(match.cargo, cast(Truck, match.provider), match.fit)


def _from_history(matches: Sequence[Match], preference: Preference) -> list[list[Text]]:
    first, kind = matches[0], kind_of(matches[0].want)
    others = preference.indexes(company_of(match.listing) for match in matches)
    if first.want.of_shipper:
        cargo = first.cargo
        return preference.explain_partners(company_of(cargo), cargo.origin, cargo.destination, others, kind=kind)
    return preference.explain_loads(company_of(first.provider), others, lanes_of(m.cargo for m in matches), kind=kind)


def _of_rank(match: Match) -> Iterator[Text]:
    if match.stars is not None:
        yield Text("You would probably give them %(stars)s stars", stars=f"{match.stars:.1f}")
    if match.promoted:
        yield Text("Moved up, so that not everyone is sent to the same listings")


def cautions(match: Match) -> Iterator[Text]:
    """What speaks against a match, though it breaks no rule."""
    cargo, fit = match.cargo, match.fit
    if identify(cargo.goods) is None:
        yield Text("Not checked: %(goods)s is not in the goods table", goods=cargo.goods)
    if isinstance(fit, Quote):
        if fit.rent_fen is None:
            yield Text("Rent to be agreed")
        return
    spare_s = int(cargo.pickup_to.timestamp()) - fit.pickup_at
    if spare_s < TIGHT_S and fit.pickup_at > cargo.pickup_from.timestamp():
        yield Text("Tight: only %(spare)s to spare at the pickup", spare=duration(spare_s))
    if match.want.of_shipper:
        return
    truck = cast(Truck, match.provider)
    if (margin := margin_fen(cargo, truck, fit)) < 0:
        yield _earnings(cargo, truck, fit, margin)
    if fit.homeward_m <= -_WORTH_SAYING_M:
        yield Text("Takes the truck %(km)s km farther from where it is heading", km=_km(-fit.homeward_m))
    if fit.standing_s >= _LONG_STAND_S:
        yield Text("%(hours)s h of waiting, loading and rest", hours=round(fit.standing_s / 3600))


def price_fen(match: Match) -> int | None:
    """The price that the listing found states for this job."""
    if isinstance(match.fit, Quote):
        return match.fit.price_fen
    if not match.want.of_shipper:
        return match.cargo.price_fen
    rate = cast(Truck, match.provider).price_per_km_fen
    return None if rate is None else prices.at_rate_fen(rate, match.fit.direct_m)


def margin_fen(cargo: Cargo, truck: Truck, trip: Trip) -> int:
    """What the cargo pays, less all the kilometres that it adds: empty, loaded, and on the way home."""
    added_m = max(0, trip.extra_m - trip.homeward_m)
    return prices.revenue_fen(cargo, trip.direct_m) - costs.distance_cost_fen(truck, added_m)


def _km(metres: int) -> str:
    return f"{metres / 1000:,.0f}"


def _yuan(fen: int) -> str:
    return f"{'−' if fen <= -50 else ''}¥{abs(fen) / 100:,.0f}"


def _clock(unix_s: int, place: Place) -> str:
    return local_time(unix_s, place).isoformat(" ")[5:16]


def _of_trip(cargo: Cargo, truck: Truck, trip: Trip) -> Iterator[Text]:
    if truck.stops and trip.empty_m == 0:
        yield Text("Shares a booked trip, and adds %(km)s km to it", km=_km(max(0, trip.extra_m)))
    elif trip.empty_m < 500:
        yield Text("No empty running to the pickup")
    else:
        yield Text("%(km)s km empty to the pickup", km=_km(trip.empty_m))
    pickup, delivery = _clock(trip.pickup_at, cargo.origin), _clock(trip.delivery_at, cargo.destination)
    yield Text("Loads %(pickup)s, delivers %(delivery)s", pickup=pickup, delivery=delivery)
    yield Text("Takes %(percent)s%% of the truck", percent=max(1, round(100 * trip.fill)))
    if trip.homeward_m >= _WORTH_SAYING_M:
        yield Text("Brings the truck %(km)s km nearer to where it is heading", km=_km(trip.homeward_m))


def _of_truck(cargo: Cargo, truck: Truck, trip: Trip) -> Iterator[Text]:
    yield from _of_trip(cargo, truck, trip)
    if truck.price_per_km_fen is not None:
        price = _yuan(prices.at_rate_fen(truck.price_per_km_fen, trip.direct_m))
        yield Text("%(price)s at its rate of ¥%(rate)s a km", price=price, rate=f"{truck.price_per_km_fen / 100:g}")


def _of_load(cargo: Cargo, truck: Truck, trip: Trip) -> Iterator[Text]:
    if (margin := margin_fen(cargo, truck, trip)) >= 0:
        yield _earnings(cargo, truck, trip, margin)
    yield from _of_trip(cargo, truck, trip)


def _earnings(cargo: Cargo, truck: Truck, trip: Trip, margin: int) -> Text:
    figures = {
        "price": _yuan(prices.revenue_fen(cargo, trip.direct_m)),
        "margin": _yuan(margin),
        "km": _km(max(0, trip.extra_m - trip.homeward_m)),
        "rate": f"{costs.per_km_fen(truck) / 100:g}",
    }
    if cargo.price_fen is None:
        return Text("Price open: a usual %(price)s would leave %(margin)s after %(km)s km more at ¥%(rate)s", **figures)
    return Text("Pays %(price)s, which leaves %(margin)s after %(km)s km more at ¥%(rate)s", **figures)


def _of_stay(quote: Quote, for_shipper: bool) -> Iterator[Text]:
    yield Text("%(km)s km from the destination", km=_km(quote.distance_m))
    yield Text(
        "%(needed)s pallets for %(days)s d; at least %(free)s are free on each day",
        needed=quote.stay.pallets,
        days=quote.days,
        free=quote.free_pallets,
    )
    if quote.rent_fen is None:
        return
    rent, handling = _yuan(quote.rent_fen), _yuan(quote.handling_fen or 0)
    if for_shipper:
        yield Text(
            "About %(total)s in all: rent %(rent)s, handling %(handling)s, trucking there and back %(legs)s",
            total=_yuan(quote.total_fen or 0),
            rent=rent,
            handling=handling,
            legs=_yuan(quote.truck_legs_fen),
        )
    else:
        yield Text("Earns %(rent)s in rent and %(handling)s for handling", rent=rent, handling=handling)
