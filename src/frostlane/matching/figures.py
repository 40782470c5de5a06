"""Matches and near misses as plain data, the same on the command line and in the API."""

from collections.abc import Sequence
from typing import Any

from frostlane.freight.storage import Quote
from frostlane.matching import reasons
from frostlane.matching.board import Board
from frostlane.matching.results import Match, NearMiss, Want
from frostlane.text import Translate


def of_matches(matches: Sequence[Match], board: Board, translate: Translate = str) -> list[dict[str, Any]]:
    return list(map(_of_match, matches, reasons.explain(matches, board, translate), strict=True))


def _of_match(match: Match, why: reasons.Why) -> dict[str, Any]:
    fit = match.fit
    figures: dict[str, Any] = {
        "kind": match.want.finds,
        "id": match.listing.id,
        "company": match.listing.company,
        # With a number of digits, `round` goes by way of text, and takes four times as long.
        "score": round(10 * match.score) / 10,
        "predicted_stars": match.stars,
        "price_fen": match.price_fen,
    }
    if isinstance(fit, Quote):
        figures["distance_m"], figures["pallets"], figures["days"] = fit.distance_m, fit.stay.pallets, fit.days
        figures["rent_fen"], figures["handling_fen"] = fit.rent_fen, fit.handling_fen
        figures["truck_legs_fen"] = fit.truck_legs_fen
    else:
        figures["empty_m"], figures["extra_m"], figures["fill"] = (
            fit.empty_m,
            fit.extra_m,
            round(1000 * fit.fill) / 1000,
        )
        figures["pickup_at"], figures["delivery_at"] = fit.pickup_at, fit.delivery_at
    if match.margin_fen is not None:
        figures["margin_fen"] = match.margin_fen
    figures["reasons"], figures["cautions"] = why
    return figures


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
