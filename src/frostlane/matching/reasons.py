"""Why a match is suggested, in words and figures. Nothing here speaks of another company's deals."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, cast

from frostlane.freight import costs
from frostlane.freight.faults import duration
from frostlane.freight.goods import identify
from frostlane.freight.listings import Truck
from frostlane.freight.storage import Quote
from frostlane.matching import prices
from frostlane.matching.board import Board, company_of, kind_of
from frostlane.matching.kernels.scores import TIGHT_S
from frostlane.matching.preference import Preference
from frostlane.matching.preference.explaining import OBJECTION
from frostlane.matching.results import Match, Trip
from frostlane.matching.stock import lanes_of
from frostlane.text import Text

_WORTH_SAYING_M = 20_000
_LONG_STAND_S = 18 * 3600
_WELL_ABOVE = 1.2


class Why(NamedTuple):
    reasons: list[Text]
    """The weightiest first."""
    cautions: list[Text]
    """What speaks against it, though it breaks no rule."""


def explain(matches: Sequence[Match], board: Board) -> list[Why]:
    """For each of one listing's matches."""
    learned = _from_history(matches, board.preference) if matches else []
    return [_why(match, texts) for match, texts in zip(matches, learned, strict=True)]


def _from_history(matches: Sequence[Match], preference: Preference) -> list[list[Text]]:
    first, kind = matches[0], kind_of(matches[0].want)
    others = preference.indexes(company_of(match.listing) for match in matches)
    if first.want.of_shipper:
        cargo = first.cargo
        return preference.explain_partners(company_of(cargo), cargo.origin, cargo.destination, others, kind=kind)
    return preference.explain_loads(company_of(first.provider), others, lanes_of(m.cargo for m in matches), kind=kind)


def _why(match: Match, learned: list[Text]) -> Why:
    why, cargo, fit = Why([], []), match.cargo, match.fit
    if isinstance(fit, Quote):
        _add_stay(why, fit, match.want.of_shipper)
    elif match.want.of_shipper:
        _add_truck(why, match, fit)
    else:
        _add_load(why, match, fit)
    for text in learned:
        (why.cautions if text is OBJECTION else why.reasons).append(text)
    if isinstance(fit, Trip):
        # The first thing that history says goes before the details of the trip, and the rest after them.
        why.reasons[3:3] = _details(fit)
        if fit.spare_s < TIGHT_S:
            why.cautions.append(Text("Tight: only %(spare)s to spare at the pickup", spare=duration(fit.spare_s)))
    if match.stars is not None:
        why.reasons.append(Text("Predicted rating: %(stars)s stars", stars=f"{match.stars:.1f}"))
    if match.promoted:
        why.reasons.append(Text("Moved up, so that not everyone is sent to the same listings"))
    if identify(cargo.goods) is None:
        why.cautions.append(Text("Not checked: %(goods)s is not in the goods table", goods=cargo.goods))
    return why


def _km(metres: int) -> str:
    return f"{round(metres / 1000):,}"


def _yuan(fen: int) -> str:
    return f"¥{costs.yuan(fen)}"


def _clock(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes")[5:16]


def _approach(truck: Truck, trip: Trip) -> Text:
    if truck.stops and trip.empty_m == 0:
        return Text("Shares a booked trip, and adds %(km)s km to it", km=_km(max(0, trip.extra_m)))
    if trip.empty_m < 500:
        return Text("No empty running to the pickup")
    return Text("%(km)s km empty to the pickup", km=_km(trip.empty_m))


def _details(trip: Trip) -> list[Text]:
    pickup, delivery = _clock(trip.pickup_at), _clock(trip.delivery_at)
    details = [Text("Loads %(pickup)s, delivers %(delivery)s", pickup=pickup, delivery=delivery)]
    if trip.homeward_m >= _WORTH_SAYING_M:
        details.append(Text("Brings the truck %(km)s km nearer to where it is heading", km=_km(trip.homeward_m)))
    details.append(Text("Takes %(percent)s%% of the truck", percent=round(100 * trip.fill) or 1))
    return details


def _add_truck(why: Why, match: Match, trip: Trip) -> None:
    truck, offered = cast(Truck, match.provider), match.cargo.price_fen
    why.reasons.append(_approach(truck, trip))
    if (asked := match.price_fen) is None:
        return
    if offered and asked > _WELL_ABOVE * offered:
        why.cautions.append(
            Text("Asks %(price)s, well above the %(own)s offered", price=_yuan(asked), own=_yuan(offered))
        )
    else:
        rate = f"{costs.per_km_fen(truck) / 100:g}"
        why.reasons.append(Text("%(price)s at its rate of ¥%(rate)s a km", price=_yuan(asked), rate=rate))


def _add_load(why: Why, match: Match, trip: Trip) -> None:
    truck, margin = cast(Truck, match.provider), cast(int, match.margin_fen)
    revenue = _yuan(prices.revenue_fen(match.cargo, trip.direct_m))
    pays = Text("about %(usual)s (price open)", usual=revenue) if match.price_fen is None else revenue
    figures = {"price": pays, "km": _km(trip.added_m), "margin": _yuan(abs(margin))}
    if margin < 0:
        why.cautions.append(Text("Pays %(price)s, which is %(margin)s under the cost of %(km)s km more", **figures))
    elif trip.added_m < 500:
        why.reasons.append(Text("Pays %(price)s, and lies on a way that the truck goes anyhow", price=pays))
    elif trip.homeward_m >= _WORTH_SAYING_M:
        text = Text("Pays %(price)s, and leaves %(margin)s after a %(km)s km detour from its way", **figures)
        why.reasons.append(text)
    else:
        why.reasons.append(Text("Pays %(price)s, and leaves %(margin)s after %(km)s km more driving", **figures))
    why.reasons.append(_approach(truck, trip))
    if trip.homeward_m <= -_WORTH_SAYING_M:
        text = Text("Takes the truck %(km)s km farther from where it is heading", km=_km(-trip.homeward_m))
        why.cautions.append(text)
    if trip.standing_s >= _LONG_STAND_S:
        why.cautions.append(Text("%(hours)s h of waiting, loading and rest", hours=round(trip.standing_s / 3600)))


def _add_stay(why: Why, quote: Quote, for_shipper: bool) -> None:
    if quote.rent_fen is None:
        why.cautions.append(Text("Rent to be agreed"))
    else:
        why.reasons.append(_price_of_stay(quote, for_shipper))
    why.reasons.append(Text("%(km)s km from the destination", km=_km(quote.distance_m)))
    room = {"needed": quote.stay.pallets, "days": quote.days, "free": quote.free_pallets}
    why.reasons.append(Text("%(needed)s pallets for %(days)s d; at least %(free)s are free on each day", **room))


def _price_of_stay(quote: Quote, for_shipper: bool) -> Text:
    parts = {"rent": _yuan(quote.rent_fen or 0), "handling": _yuan(quote.handling_fen or 0)}
    if not for_shipper:
        return Text("Earns %(rent)s in rent and %(handling)s for handling", **parts)
    return Text(
        "About %(total)s in all: rent %(rent)s, handling %(handling)s, trucking there and back %(legs)s",
        total=_yuan(quote.total_fen or 0),
        legs=_yuan(quote.truck_legs_fen),
        **parts,
    )
