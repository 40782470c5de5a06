"""Why a match is suggested, in words and figures. Nothing here speaks of another company's deals.

A list has about a hundred reasons and none is stored, so they are translated as they are made, without a `Text`.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, cast

from frostlane.freight import costs
from frostlane.freight.faults import duration
from frostlane.freight.goods import identify
from frostlane.freight.listings import Truck
from frostlane.freight.storage import Quote
from frostlane.matching.board import Board, company_of, kind_of
from frostlane.matching.kernels.scores import TIGHT_S
from frostlane.matching.preference import Preference
from frostlane.matching.preference.explaining import OBJECTION
from frostlane.matching.results import Match, Trip
from frostlane.matching.stock import lanes_of
from frostlane.text import Text, Translate

_WORTH_SAYING_M = 20_000
_LONG_STAND_S = 18 * 3600
_WELL_ABOVE = 1.2
_PADDED = [f"{number:02}" for number in range(60)]


class Why(NamedTuple):
    reasons: list[str]
    """The weightiest first."""
    cautions: list[str]
    """What speaks against it, though it breaks no rule."""


def explain(matches: Sequence[Match], board: Board, translate: Translate = str) -> list[Why]:
    """For each of one listing's matches."""
    learned = _from_history(matches, board.preference) if matches else []
    return [_why(match, texts, translate) for match, texts in zip(matches, learned, strict=True)]


def _from_history(matches: Sequence[Match], preference: Preference) -> list[list[Text]]:
    first, kind = matches[0], kind_of(matches[0].want)
    others = preference.indexes([company_of(match.listing) for match in matches])
    if first.want.of_shipper:
        cargo = first.cargo
        return preference.explain_partners(company_of(cargo), cargo.origin, cargo.destination, others, kind=kind)
    return preference.explain_loads(company_of(first.provider), others, lanes_of([m.cargo for m in matches]), kind=kind)


def _why(match: Match, learned: list[Text], _: Translate) -> Why:
    cargo, fit = match.cargo, match.fit
    if isinstance(fit, Quote):
        why = _of_stay(fit, match.want.of_shipper, _)
    else:
        why = _of_truck(match, fit, _) if match.want.of_shipper else _of_load(match, fit, _)
    reasons, cautions = why
    for text in learned:
        (cautions if text is OBJECTION else reasons).append(text.render(_))
    if isinstance(fit, Trip):
        # The first thing that history says goes before the details of the trip, and the rest after them.
        reasons[3:3] = _details(fit, _)
        if fit.spare_s < TIGHT_S:
            spare = duration(fit.spare_s).render(_)
            cautions.append(_("Tight: only %(spare)s to spare at the pickup") % {"spare": spare})
    if match.stars is not None:
        reasons.append(_("Predicted rating: %(stars)s stars") % {"stars": match.stars})
    if match.promoted:
        reasons.append(_("Moved up, so that not everyone is sent to the same listings"))
    if identify(cargo.goods) is None:
        cautions.append(_("Not checked: %(goods)s is not in the goods table") % {"goods": cargo.goods})
    return why


def _km(metres: int) -> str:
    return f"{round(metres / 1000):,}"


def _yuan(fen: int) -> str:
    return f"¥{costs.yuan(fen)}"


def _clock(moment: datetime) -> str:
    """In a quarter of the time that `isoformat` takes."""
    return f"{_PADDED[moment.month]}-{_PADDED[moment.day]} {_PADDED[moment.hour]}:{_PADDED[moment.minute]}"


def _approach(match: Match, trip: Trip, _: Translate) -> str:
    if trip.empty_m == 0 and cast(Truck, match.provider).stops:
        return _("Shares a booked trip, and adds %(km)s km to it") % {"km": _km(max(0, trip.extra_m))}
    if trip.empty_m < 500:
        return _("No empty running to the pickup")
    return _("%(km)s km empty to the pickup") % {"km": _km(trip.empty_m)}


def _details(trip: Trip, _: Translate) -> list[str]:
    times = {"pickup": _clock(trip.pickup_at), "delivery": _clock(trip.delivery_at)}
    details = [_("Loads %(pickup)s, delivers %(delivery)s") % times]
    if trip.homeward_m >= _WORTH_SAYING_M:
        details.append(_("Brings the truck %(km)s km nearer to where it is heading") % {"km": _km(trip.homeward_m)})
    details.append(_("Takes %(percent)s%% of the truck") % {"percent": round(100 * trip.fill) or 1})
    return details


def _of_truck(match: Match, trip: Trip, _: Translate) -> Why:
    reasons, offered = [_approach(match, trip, _)], match.cargo.price_fen
    if (asked := match.price_fen) is None:
        return Why(reasons, [])
    if offered and asked > _WELL_ABOVE * offered:
        figures = {"price": _yuan(asked), "own": _yuan(offered)}
        return Why(reasons, [_("Asks %(price)s, well above the %(own)s offered") % figures])
    figures = {"price": _yuan(asked), "rate": f"{costs.per_km_fen(cast(Truck, match.provider)) / 100:g}"}
    return Why([*reasons, _("%(price)s at its rate of ¥%(rate)s a km") % figures], [])


def _of_load(match: Match, trip: Trip, _: Translate) -> Why:
    reasons, cautions, margin, added_m = [], [], cast(int, match.margin_fen), trip.added_m
    pays = _yuan(cast(int, match.revenue_fen))
    if match.price_fen is None:
        pays = _("about %(usual)s (price open)") % {"usual": pays}
    figures = {"price": pays, "km": _km(added_m), "margin": _yuan(abs(margin))}
    if margin < 0:
        cautions.append(_("Pays %(price)s, which is %(margin)s under the cost of %(km)s km more") % figures)
    elif added_m < 500:
        reasons.append(_("Pays %(price)s, and lies on a way that the truck goes anyhow") % figures)
    elif trip.homeward_m >= _WORTH_SAYING_M:
        reasons.append(_("Pays %(price)s, and leaves %(margin)s after a %(km)s km detour from its way") % figures)
    else:
        reasons.append(_("Pays %(price)s, and leaves %(margin)s after %(km)s km more driving") % figures)
    reasons.append(_approach(match, trip, _))
    if trip.homeward_m <= -_WORTH_SAYING_M:
        cautions.append(_("Takes the truck %(km)s km farther from where it is heading") % {"km": _km(-trip.homeward_m)})
    if trip.standing_s >= _LONG_STAND_S:
        cautions.append(_("%(hours)s h of waiting, loading and rest") % {"hours": round(trip.standing_s / 3600)})
    return Why(reasons, cautions)


def _of_stay(quote: Quote, for_shipper: bool, _: Translate) -> Why:
    room = {"needed": quote.stay.pallets, "days": quote.days, "free": quote.free_pallets}
    reasons = [
        _("%(km)s km from the destination") % {"km": _km(quote.distance_m)},
        _("%(needed)s pallets for %(days)s d; at least %(free)s are free on each day") % room,
    ]
    if quote.rent_fen is None:
        return Why(reasons, [_("Rent to be agreed")])
    return Why([_price_of_stay(quote, for_shipper, _), *reasons], [])


def _price_of_stay(quote: Quote, for_shipper: bool, _: Translate) -> str:
    parts = {"rent": _yuan(quote.rent_fen or 0), "handling": _yuan(quote.handling_fen or 0)}
    if not for_shipper:
        return _("Earns %(rent)s in rent and %(handling)s for handling") % parts
    parts |= {"total": _yuan(quote.total_fen or 0), "legs": _yuan(quote.truck_legs_fen)}
    return _("About %(total)s in all: rent %(rent)s, handling %(handling)s, trucking there and back %(legs)s") % parts
