"""Past deals from a sheet. They join the recommender's history, and their sides may be names without an account."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from frostlane.freight.listings import PastDeal
from frostlane.intake.fields.money import MOST_FEN
from frostlane.text import Text
from frostlane.web.accounts.models import Company, User
from frostlane.web.batches import batches
from frostlane.web.deals import journal
from frostlane.web.deals.models import Record
from frostlane.web.listings import bulk
from frostlane.web.listings.models import Location
from frostlane.web.listings.services import require_trader
from frostlane.web.refusals import Refusal

NAME_LENGTH = 100


def problem_with(deal: PastDeal, company: Company | None) -> Text | None:
    """Why this past deal cannot be imported for that company. None is the operator, who may import any."""
    names = [_plain(name) for name in (deal.shipper, deal.partner)]
    if max(map(len, names)) > NAME_LENGTH:
        return Text("A company's name can have at most %(most)s characters.", most=NAME_LENGTH)
    if not 0 <= (deal.price_fen or 0) <= MOST_FEN:
        return Text("A price must be between 0 and %(most)s yuan.", most=MOST_FEN // 100)
    if company is None:
        return None if all(names) else Text("Name both the shipper and the carrier or cold store.")
    own = [name in ("", _plain(company.name)) for name in names]
    if sum(own) != 1:
        return Text("One side, and only one, must be %(company)s or be left empty.", company=company.name)
    return None


def known_keys(company: Company | None, keys: Iterable[str]) -> set[str]:
    """Those of the keys that this company has imported already."""
    stored = {_import_key(company, key): key for key in keys}
    found = (Record.objects.filter(key__in=batch).values_list("key", flat=True) for batch in batches(stored))
    return {stored[key] for some in found for key in some}


def store_imported(user: User, company: Company | None, deals: Sequence[tuple[PastDeal, str]]) -> int:
    """Stores past deals, all or none, and returns how many were new."""
    if company:
        require_trader(user, company)
    elif not user.is_dispatcher:
        raise Refusal("forbidden", _("Only a dispatcher can import the whole exchange's history."), 403)
    for deal, _key in deals:
        if problem := problem_with(deal, company):
            raise Refusal("invalid", problem, 422)
    places = Location.objects.of_many(p for deal, _key in deals for p in (deal.origin, deal.destination) if p)
    accounts = {_plain(name): str(pk) for pk, name in Company.objects.filter(verified=True).values_list("pk", "name")}
    rows = {
        key: Record(
            key=_import_key(company, key),
            at=int(deal.booked_at.timestamp()),
            origin=places[deal.origin] if deal.origin else None,
            destination=places[deal.destination] if deal.destination else None,
            kind=deal.kind,
            signal=deal.signal,
            price_fen=deal.price_fen,
            **_testimony(deal, company, accounts),
        )
        for deal, key in deals
    }
    with transaction.atomic():
        revision = journal.reserve()
        known = known_keys(company, rows)
        new = [row for key, row in rows.items() if key not in known]
        for row in new:
            row.revision = row.first_revision = revision
        bulk.insert(Record, new)
    return len(new)


def _testimony(deal: PastDeal, company: Company | None, accounts: dict[str, str]) -> dict[str, Any]:
    """The sides and their ratings. A company's own sheet cannot praise it, nor make a shipper seem to prefer it."""
    shipper, partner = _plain(deal.shipper), _plain(deal.partner)
    named_partner = accounts.get(partner, f"name:{partner}")
    about_partner = {"stars": deal.stars, "on_time": deal.on_time}
    about_shipper = {"stars_for_shipper": deal.stars_for_shipper}
    if company is None:
        named_shipper = accounts.get(shipper, f"name:{shipper}")
        return {"shipper": named_shipper, "partner": named_partner, **about_partner, **about_shipper}
    if shipper in ("", _plain(company.name)):
        return {"shipper": str(company.pk), "partner": named_partner, **about_partner}
    # A plain name has no leading space, so no account ever claims this one.
    return {"shipper": f"name: {company.pk} {shipper}", "partner": str(company.pk), **about_shipper}


def claim(company: Company) -> None:
    """Links the imported rows that name a newly verified company to its account."""
    name = f"name:{_plain(company.name)}"
    if Record.objects.filter(Q(shipper=name) | Q(partner=name)).exists():
        with transaction.atomic():
            revision = journal.reserve()
            for side in ("shipper", "partner"):
                Record.objects.filter(**{side: name}).update(revision=revision, **{side: str(company.pk)})


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _import_key(company: Company | None, key: str) -> str:
    return hashlib.sha256(ascii((company and company.pk, key)).encode()).hexdigest()[:40]
