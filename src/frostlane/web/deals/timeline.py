"""An offer's or a deal's events, as one of its sides may read them."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from frostlane.web.accounts.models import User
from frostlane.web.deals.models import Deal, Event, Offer, pairing
from frostlane.web.listings.models import Location


@dataclass(frozen=True)
class Entry:
    event: Event
    who: str
    place: Location
    """Whose clock its time is shown on."""
    price_fen: int | None
    words: str


def of(subject: Offer | Deal, reader: User) -> list[Entry]:
    """All the bargaining between the two listings and then, for a deal, its own steps."""
    offers = Offer.objects.filter(**pairing(subject.cargo, subject.provider))
    wanted = Q(offer__in=list(offers.values_list("pk", flat=True)))
    if isinstance(subject, Deal):
        wanted = Q(deal=subject) | (wanted & Q(at__lte=subject.booked_at))
    events = Event.objects.filter(wanted).select_related("user", "offer").order_by("revision")
    return [_entry(event, subject, reader) for event in events]


def _entry(event: Event, subject: Offer | Deal, reader: User) -> Entry:
    if subject.store:
        place = subject.store.location
    else:
        place = subject.cargo.destination if event.what == Event.What.DELIVERED else subject.cargo.origin
    who = _who(event, subject, reader)
    if event.offer and event.what in Event.PROPOSALS:
        return Entry(event, who, place, event.offer.price_fen, event.offer.message)
    price_fen = subject.price_fen if event.what == Event.What.BOOKED else None
    return Entry(event, who, place, price_fen, event.get_cause_display() or event.reason)


def _who(event: Event, subject: Offer | Deal, reader: User) -> str:
    """A username may be a phone number, so only colleagues and dispatchers see it."""
    user, company = event.user, subject.company_of(event.side) if event.side else None
    if user is None:
        return company.name if company else ""
    if company is None:
        who = _("A dispatcher")
    elif user.company_id == company.pk or not user.is_dispatcher:
        who = company.name
    else:
        who = _("A dispatcher, for %(company)s") % {"company": company.name}
    return f"{who} ({user.get_username()})" if reader.acts_for(user.company_id) else who
