"""A listing's matches as a spreadsheet."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from frostlane.intake.exports import FileFormat
from frostlane.web.accounts.access import SignedIn
from frostlane.web.dispatch.panels import Panel, panels
from frostlane.web.downloads import table_response
from frostlane.web.listings import services

_MOST_MATCHES = 100


@require_GET
def matches(request: SignedIn, kind: str, pk: int, format: FileFormat) -> HttpResponse:
    listing = services.managed(request.user, kind, pk)
    header = [_("Rank"), _("Listing"), _("Company"), _("Price (¥)"), _("Why"), _("Link")]
    rows = [row for panel in panels([listing], _MOST_MATCHES, misses=10) for row in _rows(request, panel)]
    return table_response(f"matches-{kind}-{pk}", header, rows, format)


def _rows(request: SignedIn, panel: Panel) -> Iterator[list[Any]]:
    for rank, row in enumerate([*panel.rows, *panel.poor_rows], 1):
        fen, link = row.match.price_fen, request.build_absolute_uri(row.listing.get_absolute_url())
        why = "; ".join(row.why.reasons + row.why.cautions)
        yield [rank, str(row.listing), row.listing.company.name, None if fen is None else fen / 100, why, link]
    for listing, miss in panel.misses:
        why = f"{miss.violation.text.render(_)} {miss.fix.render(_)}"
        link = request.build_absolute_uri(listing.get_absolute_url())
        yield [_("Near miss"), str(listing), listing.company.name, None, why, link]
