"""Matches and near misses, made ready for a page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane.matching import reasons
from frostlane.matching.results import Match, NearMiss, Want
from frostlane.web.deals import standing
from frostlane.web.deals.models import Standing
from frostlane.web.dispatch import live, suggesting
from frostlane.web.dispatch.rows import WANTS
from frostlane.web.listings.models import AnyListing

_HEADINGS = {
    Want.TRUCKS: _("Recommended trucks"),
    Want.STORES: _("Recommended cold stores"),
    Want.LOADS: _("Recommended cargo"),
    Want.STOCK: _("Recommended cargo"),
}


@dataclass(frozen=True)
class Row:
    listing: AnyListing
    standing: Standing
    match: Match
    why: reasons.Why


@dataclass
class Panel:
    """One of the things that a listing wants."""

    listing: AnyListing
    want: Want
    rows: list[Row] = field(default_factory=list)
    poor_rows: list[Row] = field(default_factory=list)
    """Loads that fit, but would not pay."""
    misses: list[tuple[AnyListing, NearMiss]] = field(default_factory=list)
    has_more: bool = False

    @property
    def heading(self) -> str:
        return str(_HEADINGS[self.want])

    @property
    def provider_kind(self) -> str:
        return "trucks" if self.want.is_transport else "stores"

    @property
    def side(self) -> str:
        return suggesting.side_of(self.want)


def panels(listings: Sequence[AnyListing], matches: int, misses: int = 0) -> list[Panel]:
    """With a fixed number of queries for the rows, however many there are."""
    board = live.current()
    made = [Panel(one, want) for one in listings for want in WANTS[one.kind] if board.get(want, str(one.pk))]
    hidden = [suggesting.dismissed(panel.want, panel.listing.pk, by=panel.want) for panel in made]
    found = [
        (
            board.matches(panel.want, str(panel.listing.pk), matches + 1, unwanted),
            board.near_misses(panel.want, str(panel.listing.pk), misses, unwanted),
        )
        for panel, unwanted in zip(made, hidden, strict=True)
    ]
    rows = suggesting.fetch(
        (panel.want.finds, int(listing.id))
        for panel, (fitting, missed) in zip(made, found, strict=True)
        for listing in (*(match.listing for match in fitting), *(miss.listing for miss in missed))
    )
    standings = standing.of(row.company_id for row in rows.values())
    for panel, (fitting, missed) in zip(made, found, strict=True):
        panel.has_more = len(fitting) > matches
        panel.misses = [(rows[panel.want.finds, int(miss.listing.id)], miss) for miss in missed]
        for match, why in zip(fitting[:matches], reasons.explain(fitting, board, gettext), strict=False):
            row = rows[panel.want.finds, int(match.listing.id)]
            (panel.poor_rows if match.would_not_pay else panel.rows).append(
                Row(row, standings[row.company_id], match, why)
            )
    return made
