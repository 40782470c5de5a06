"""What a user may take away: their own listings, deals and matches. No export holds another firm's contact details."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from django.utils import timezone
from django.utils.translation import get_supported_language_variant, override
from django.utils.translation import gettext as _

from frostlane import intake
from frostlane.freight.listings import Listing
from frostlane.intake.exports import FileFormat, export_listings, write_table
from frostlane.intake.kinds.when import time_cell
from frostlane.tables import Cell
from frostlane.web.accounts.models import Company, User
from frostlane.web.deals.models import Deal, Side
from frostlane.web.downloads import sheet_language
from frostlane.web.imports.targets.reference import stored_distances
from frostlane.web.imports.targets.twins import exported_id
from frostlane.web.limits import Rate
from frostlane.web.listings.models import KINDS, OwnPlace
from frostlane.web.refusals import Refusal

Exportable = Literal["cargo", "trucks", "stores", "deals", "places", "distances"]
MOST_ROWS = 1_000_000
"""A worksheet ends at 1,048,576 rows."""
EXPORTS = Rate(60, 60)


def export(user: User, what: str, format: FileFormat, past: bool = False, company: Company | None = None) -> bytes:
    """With `past`, closed and expired listings too. A dispatcher gets every company's rows, unless one is named."""
    EXPORTS.spend(user.pk)
    language = sheet_language()
    if what == "deals":
        return write_table(_deal_headings(), _deals(user, company), format)
    if what in KINDS:
        return export_listings(_listings(user, what, past, company), intake.KINDS[what], format, language)
    if not user.is_operator:
        raise Refusal("forbidden", _("Only the operator can export this."), 403)
    if what == "places":
        places = (place.to_domain() for place in OwnPlace.objects.order_by("name"))
        return export_listings(places, intake.PLACES, format, language)
    return export_listings(stored_distances(), intake.DISTANCES, format, language)


def export_in(language: str, user: User, what: str, format: FileFormat, past: bool, company: Company | None) -> bytes:
    """For a command, which has no request to choose the language."""
    with override(get_supported_language_variant(language)):
        return export(user, what, format, past, company)


def _require_room(count: int) -> None:
    if count > MOST_ROWS:
        raise Refusal("too_large", _("There are more rows than a spreadsheet holds."), 413)


def _listings(user: User, kind: str, past: bool, company: Company | None) -> Iterator[Listing]:
    model = KINDS[kind]
    own = model.objects.managed_by(user).filter(**({"company": company} if company else {}))
    chosen = own if past else own.filter(closed_at=None, expires_at__gt=timezone.now())
    uses = Counter(chosen.values_list("reference", flat=True).iterator())
    _require_room(uses.total())
    names = dict(chosen.values_list("company", "company__name").distinct())
    for listing in chosen.for_domain().order_by("pk").iterator(2000):
        reference = listing.reference
        name = reference if reference and uses[reference] == 1 else exported_id(reference, listing.pk)
        yield replace(listing.to_domain(), id=name, company=names.get(listing.company_id, ""))


def _deal_headings() -> list[str]:
    return [
        *(_("Deal"), _("State"), _("Booked at"), _("Shipper"), _("Carrier"), _("Cold store")),
        *(_("Origin"), _("Destination"), _("Goods"), _("Weight (t)"), _("Price (yuan)"), _("Loaded at"), _("Ended at")),
        *(_("On time"), _("First temperature (°C)"), _("Last temperature (°C)"), _("Stars"), _("Stars for shipper")),
    ]


def _deals(user: User, company: Company | None) -> Iterator[list[Cell]]:
    deals = Deal.objects.involving(user)
    if company:
        deals = deals.filter(shipper=company) | deals.filter(partner=company)
    _require_room(deals.count())
    yes_no = {True: _("yes"), False: _("no"), None: None}
    for deal in deals.for_page().prefetch_related("ratings").order_by("pk").iterator(2000):
        cargo, stars = deal.cargo, {rating.side: rating.stars for rating in deal.ratings.all()}
        here, there = cargo.origin.zone, cargo.destination.zone
        yield [
            *(deal.pk, deal.get_state_display(), time_cell(deal.booked_at, here), deal.shipper.name),
            *((None, deal.partner.name) if deal.is_storage else (deal.partner.name, None)),
            *(cargo.origin.name, cargo.destination.name, cargo.goods, deal.weight_kg / 1000, deal.price_fen / 100),
            *(time_cell(deal.started_at, there if deal.is_storage else here), time_cell(deal.finished_at, there)),
            *(yes_no[deal.on_time], deal.start_temp_c, deal.end_temp_c),
            *(stars.get(Side.SHIPPER), stars.get(Side.PARTNER)),
        ]
