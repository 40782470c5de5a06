"""The events of all offers and deals, numbered in the order in which they were committed."""

from dataclasses import dataclass
from datetime import datetime

from frostlane.freight.names import goods_name, place_name
from frostlane.text import Text
from frostlane.web.deals.models import Counter, Deal, Event, Kind, Offer, Side
from frostlane.web.listings import bulk, counters
from frostlane.web.wording import yuan


def reserve(count: int = 1) -> int:
    """Takes the next `count` revisions and returns the last.

    The counter's row stays locked until commit. So revisions are committed in order, and a reader that asks for those
    above the last it saw misses none. It also makes writers of rival offers, history and standings take turns: a
    transaction locks its listings and checks the rules, and calls this before it writes what those locks do not cover.
    """
    return counters.advance(Counter, count)


def latest() -> int:
    return counters.latest(Counter)


def record(*events: Event) -> int:
    """Saves the events, and returns the revision of the last."""
    last = reserve(len(events))
    for revision, event in enumerate(events, last - len(events) + 1):
        event.revision = revision
    bulk.insert(Event, events)
    return last


@dataclass(frozen=True, slots=True)
class News:
    revision: int
    company_ids: tuple[int, ...]
    text: Text
    """It holds no contact details and nothing that a user typed as a reason or message, so it may be e-mailed."""
    url: str
    at: datetime
    urgent: bool
    """Something went wrong, and the dispatchers should hear of it too."""


def news(after_revision: int, limit: int = 500) -> list[News]:
    fields = ("shipper", "partner", "cargo__origin", "cargo__destination")
    related = [f"{subject}__{field}" for subject in ("offer", "deal") for field in fields]
    events = Event.objects.filter(revision__gt=after_revision).select_related(*related, "user").order_by("revision")
    return [
        News(
            revision=event.revision,
            company_ids=_audience(event),
            text=Text("%(lane)s: %(news)s", lane=_lane(event.subject), news=_sentence(event)),
            url=event.subject.get_absolute_url(),
            at=event.recorded_at,
            urgent=event.user is not None and (event.out_of_range or event.what in _TROUBLE),
        )
        for event in events[:limit]
    ]


def _lane(subject: Deal | Offer) -> Text:
    origin, destination = (place_name(end.to_domain()) for end in (subject.cargo.origin, subject.cargo.destination))
    if subject.kind == Kind.STORE:
        return Text("Storage in %(place)s", place=destination)
    return Text("%(origin)s → %(destination)s", origin=origin, destination=destination)


def _audience(event: Event) -> tuple[int, ...]:
    """Both sides, but for the actor's own company: a side hears what a dispatcher did in its name."""
    subject = event.subject
    if event.offer and event.what == Event.What.CLOSED:
        # A shipper that asked five carriers has heard of the booking, and needs no word about the other four.
        knows = event.cause == Event.Cause.TAKEN and event.offer.side == Side.SHIPPER
        return () if knows else (subject.company_id_of(event.offer.side),)
    if event.user is None:
        return ()
    return tuple({subject.shipper_id, subject.partner_id} - {event.user.company_id})


def _sentence(event: Event) -> Text:
    subject: Deal | Offer = event.subject
    sentence = _OUT_OF_RANGE if event.out_of_range else _SENTENCES[Event.What(event.what)]
    if event.deal and event.deal.relisted_id and event.what == Event.What.SETTLED:
        sentence = _RELISTED
    values = {
        "company": subject.company_of(event.side or Side.SHIPPER).name,
        "goods": goods_name(subject.cargo.goods),
        "price": yuan(subject.price_fen),
        "temp": f"{event.temp_c or 0:g}",
    }
    return Text(sentence.template, **values)


_TROUBLE = (Event.What.CANCELLED, Event.What.INCIDENT, Event.What.SETTLED)
_OUT_OF_RANGE = Text("%(company)s measured %(temp)s °C on %(goods)s, which is outside the agreed range.")
_RELISTED = Text("%(goods)s is stranded, and is back on the board from where it is. Please find it a truck.")
_SENTENCES = {
    Event.What.OFFERED: Text("%(company)s offers %(price)s for %(goods)s."),
    Event.What.COUNTERED: Text("%(company)s counters with %(price)s for %(goods)s."),
    Event.What.DECLINED: Text("%(company)s declined the offer of %(price)s for %(goods)s."),
    Event.What.WITHDRAWN: Text("%(company)s withdrew its offer of %(price)s for %(goods)s."),
    Event.What.CLOSED: Text("Your offer of %(price)s for %(goods)s is closed: a listing was booked or changed."),
    Event.What.BOOKED: Text("%(company)s booked the deal for %(goods)s at %(price)s."),
    Event.What.OVERRIDE: Text("A dispatcher allowed %(goods)s beside goods that are normally kept apart from it."),
    Event.What.PICKED_UP: Text("%(company)s picked up %(goods)s."),
    Event.What.DELIVERED: Text("%(company)s delivered %(goods)s. Please rate the deal."),
    Event.What.STORED: Text("%(company)s took %(goods)s into store."),
    Event.What.RELEASED: Text("%(company)s released %(goods)s. Please rate the deal."),
    Event.What.CANCELLED: Text("%(company)s cancelled the deal for %(goods)s."),
    Event.What.INCIDENT: Text("%(company)s reported an incident with %(goods)s."),
    Event.What.SETTLED: Text("%(company)s recorded that %(goods)s was taken off the truck."),
    Event.What.RATED: Text("%(company)s rated the deal for %(goods)s."),
}
