"""Matches and near misses as plain data, the same on the command line and in the API."""

from collections.abc import Callable, Sequence
from typing import Any

from frostlane.freight.storage import Quote
from frostlane.matching import reasons
from frostlane.matching.board import Board
from frostlane.matching.results import Match, NearMiss, Want

Translate = Callable[[str], str]


def of_matches(matches: Sequence[Match], board: Board, translate: Translate = str) -> list[dict[str, Any]]:
    return [_of_match(*pair, translate) for pair in zip(matches, reasons.explain(matches, board), strict=True)]


def _of_match(match: Match, why: reasons.Why, translate: Translate) -> dict[str, Any]:
    return {
        "kind": match.want.finds,
        "id": match.listing.id,
        "company": match.listing.company,
        "score": round(match.score, 1),
        "predicted_stars": None if match.stars is None else round(match.stars, 1),
        "price_fen": match.price_fen,
        **_of_fit(match),
        "reasons": [text.render(translate) for text in why.reasons],
        "cautions": [text.render(translate) for text in why.cautions],
    }


def of_miss(miss: NearMiss, want: Want, translate: Translate = str) -> dict[str, Any]:
    return {
        "kind": want.finds,
        "id": miss.listing.id,
        "company": miss.listing.company,
        "distance_m": miss.distance_m,
        "reasons": [miss.violation.code],
        "amount": round(miss.violation.amount, 2),
        "unit": miss.violation.unit,
        "message": miss.violation.text.render(translate),
        "fix": miss.fix.render(translate),
    }


def _of_fit(match: Match) -> dict[str, Any]:
    fit = match.fit
    if isinstance(fit, Quote):
        return {
            "distance_m": fit.distance_m,
            "pallets": fit.stay.pallets,
            "days": fit.days,
            "rent_fen": fit.rent_fen,
            "handling_fen": fit.handling_fen,
            "truck_legs_fen": fit.truck_legs_fen,
        }
    figures = {
        "empty_m": fit.empty_m,
        "extra_m": fit.extra_m,
        "fill": round(fit.fill, 3),
        "pickup_at": fit.pickup_at,
        "delivery_at": fit.delivery_at,
    }
    return figures if match.margin_fen is None else figures | {"margin_fen": match.margin_fen}
