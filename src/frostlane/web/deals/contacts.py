"""Contact details. The two sides of a deal get them only through `reveal`, which logs who looked."""

from dataclasses import dataclass
from datetime import timedelta

from django.http import Http404
from django.utils import timezone

from frostlane.web.accounts.models import Company, User
from frostlane.web.deals import sides
from frostlane.web.deals.models import Deal, Disclosure


@dataclass(frozen=True, slots=True)
class Contact:
    company: str
    person: str
    phone: str
    email: str
    note: str
    """The listing's note as it was typed, with any numbers that the board hides."""
    plate: str = ""


@dataclass(frozen=True, slots=True)
class Contacts:
    shipper: Contact
    partner: Contact


def reveal(user: User, deal: Deal) -> Contacts | None:
    """None once the deal is cancelled, as there is then no agreement."""
    if not sides.open_to(user, deal.shipper_id, deal.partner_id):
        raise Http404
    if deal.state == Deal.State.CANCELLED:
        return None
    if not Disclosure.objects.filter(deal=deal, user=user, at__gt=timezone.now() - timedelta(days=1)).exists():
        Disclosure.objects.create(deal=deal, user=user)
    plate = deal.truck.plate if deal.truck else ""
    return Contacts(_contact(deal.shipper, deal.cargo.note), _contact(deal.partner, deal.provider.note, plate))


def _contact(company: Company, note: str, plate: str = "") -> Contact:
    return Contact(company.name, company.contact_name, company.phone, company.email, note, plate)
