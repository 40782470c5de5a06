"""What happens to a deal after booking. Recording a step twice changes nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight.listings import Place, TempRange
from frostlane.freight.rules import Rules
from frostlane.intake.fields.temperatures import COLDEST_C, WARMEST_C
from frostlane.web.accounts.models import User
from frostlane.web.deals import capacity, history, journal, rivals, sealing, sides, standing
from frostlane.web.deals.models import Deal, Event, Side
from frostlane.web.listings import changes, reference
from frostlane.web.listings.locking import lock
from frostlane.web.listings.models import AnyListing, Cargo, Location, Truck
from frostlane.web.refusals import Refusal

STRANDED_FOR = timedelta(hours=24)
"""How long a stranded cargo's new listing waits for a truck."""

_Changes = list[tuple[str, AnyListing]]


def start(user: User, deal: Deal, temp_c: float | None = None, at: datetime | None = None, note: str = "") -> Deal:
    """The carrier has picked the cargo up, or the store has taken it in."""
    sides.acting(user, deal.shipper_id, deal.partner_id, Side.PARTNER)
    with _locked(deal) as changed:
        if deal.started_at:
            return deal
        _require(deal, deal.state == Deal.State.BOOKED)
        deal.state = Deal.State.STORED if deal.is_storage else Deal.State.PICKED_UP
        deal.started_at, deal.start_temp_c = _moment(at, deal.booked_at), temp_c
        _record_stop(user, deal, "pickup", Event(at=deal.started_at, temp_c=temp_c, reason=note))
        changed.append(("booked", deal.provider))
    return deal


def finish(user: User, deal: Deal, temp_c: float | None = None, at: datetime | None = None, note: str = "") -> Deal:
    """The carrier has delivered the cargo, or the store has released it. This also ends an incident."""
    sides.acting(user, deal.shipper_id, deal.partner_id, Side.PARTNER)
    with _locked(deal) as changed:
        if deal.state in (Deal.State.DELIVERED, Deal.State.RELEASED):
            return deal
        _require(deal, deal.is_loaded)
        deal.state = Deal.State.RELEASED if deal.is_storage else Deal.State.DELIVERED
        deal.finished_at, deal.end_temp_c = _moment(at, deal.started_at or deal.booked_at), temp_c
        deal.on_time = was_on_time(deal, reference.current().rules)
        _record_stop(user, deal, "delivery", Event(at=deal.finished_at, temp_c=temp_c, reason=note))
        history.amend(deal, deal.revision, on_time=deal.on_time)
        standing.count(finished=[deal])
        changed.append(("freed", deal.provider))
    return deal


def cancel(user: User, deal: Deal, reason: str, *, side: str | None = None, relist: bool = True) -> Deal:
    """Frees the deal's room and puts its cargo back on the board, unless the shipper says not to.

    Cargo that is already loaded or stored still takes up its room, so that becomes an incident instead.
    """
    acting = sides.acting(user, deal.shipper_id, deal.partner_id, side)
    _require_reason(reason)
    with _locked(deal) as changed:
        if deal.state == Deal.State.BOOKED:
            changed += _cancel(user, acting, deal, reason, relist or acting != Side.SHIPPER)
        elif deal.state != Deal.State.CANCELLED:
            _report(user, acting, deal, reason)
    return deal


def report_incident(user: User, deal: Deal, reason: str, *, side: str | None = None) -> Deal:
    acting = sides.acting(user, deal.shipper_id, deal.partner_id, side)
    _require_reason(reason)
    with _locked(deal):
        _report(user, acting, deal, reason)
    return deal


def settle(user: User, deal: Deal, reason: str, *, side: str | None = None, stranded_at: Place | None = None) -> Deal:
    """Ends an incident with the cargo off the truck. If it is stranded somewhere, it is listed again from there."""
    acting = sides.acting(user, deal.shipper_id, deal.partner_id, side)
    _require_reason(reason)
    location = Location.objects.of(stranded_at) if stranded_at else None
    with _locked(deal) as changed:
        if not (deal.state == Deal.State.INCIDENT and deal.finished_at):
            _require(deal, deal.state == Deal.State.INCIDENT and not deal.is_storage)
            changed += _settle(user, acting, deal, reason, location)
    return deal


def break_down(user: User, truck: Truck, reason: str, stranded_at: Place) -> list[Deal]:
    """Takes a truck off the board, cancels what it had yet to load, and relists what it carries from where it is."""
    if not user.acts_for(truck.company_id):
        raise Refusal("wrong_side", _("Only the other side can do this."), 403)
    _require_reason(reason)
    location = Location.objects.of(stranded_at)
    with transaction.atomic():
        # With the truck locked, its deals stand still. Trucks come before cargo in the order of locks.
        lock(truck)
        deals = list(Deal.objects.under_way().filter(truck=truck).select_related("cargo").order_by("pk"))
        lock(*(deal.cargo for deal in deals))
        changed = _withdraw(truck)
        for deal in deals:
            if deal.state == Deal.State.BOOKED:
                changed += _cancel(user, Side.PARTNER, deal, reason, relist=True)
            else:
                _report(user, Side.PARTNER, deal, reason)
                changed += _settle(user, Side.PARTNER, deal, "", location)
        _announce(changed)
    return deals


def hold_overstays() -> None:
    """Goods that are still in store after their last day keep their room, a day at a time, so that it is not sold."""
    # The date in the easternmost time zone, so that no room's new day is missed.
    latest_today = (timezone.now() + timedelta(hours=14)).date()
    ending = Deal.objects.under_way().filter(last_day__lt=latest_today, started_at__isnull=False)
    for deal in ending.select_related("store__location"):
        assert deal.store
        today = timezone.now().astimezone(ZoneInfo(deal.store.location.zone)).date()
        if deal.last_day and deal.last_day < today:
            with _locked(deal) as changed:
                if deal.is_loaded and deal.first_day:
                    deal.revision = journal.reserve()
                    capacity.move_stay(deal, deal.first_day, today)
                    deal.save(update_fields=["revision", "last_day"])
                    changed.append(("booked", deal.provider))


def was_on_time(deal: Deal, rules: Rules) -> bool | None:
    """A window bounds the start of loading or unloading, and a step is recorded at its end."""
    if deal.is_storage or deal.started_at is None or deal.finished_at is None:
        return None
    grace, cargo = timedelta(minutes=rules.stop_minutes), deal.cargo
    delivered_in_time = cargo.deliver_by is None or deal.finished_at <= cargo.deliver_by + grace
    return delivered_in_time and deal.started_at <= cargo.pickup_to + grace


def is_out_of_range(temp_c: float | None, cargo: Cargo) -> bool:
    return temp_c is not None and cargo.temp.shared_with(TempRange(temp_c, temp_c)) is None


@contextmanager
def _locked(deal: Deal) -> Iterator[_Changes]:
    """Holds the deal's listings and reads it afresh. The board hears last of what is added to the list."""
    with transaction.atomic():
        cargo, provider = deal.cargo, deal.provider
        lock(cargo, provider)
        deal.refresh_from_db(from_queryset=Deal.objects.for_page().select_related("truck"))
        changed: _Changes = []
        yield changed
        _announce(changed)


def _announce(changed: _Changes) -> None:
    for event, listing in changed:
        changes.record(event, listing)


def _require(deal: Deal, allowed: bool) -> None:
    if not allowed:
        message = _("This cannot be done now. The deal's state is: %(state)s.") % {"state": deal.get_state_display()}
        raise Refusal("wrong_state", message, state=deal.state)


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise Refusal("invalid", _("Give a reason, so that the other side knows what happened."), 422)


def _moment(at: datetime | None, earliest: datetime) -> datetime:
    now = timezone.now()
    if at is None:
        return now
    # People type whole minutes, by clocks that are a little off.
    if not earliest - timedelta(minutes=1) <= at <= now + timedelta(minutes=5):
        raise Refusal("invalid", _("The time must be after the deal's last step, and not in the future."), 422)
    return min(max(at, earliest), now)


def _record_stop(user: User, deal: Deal, action: str, event: Event) -> None:
    if event.temp_c is not None and not COLDEST_C <= event.temp_c <= WARMEST_C:
        message = _("A temperature must be between %(low)s and %(high)s °C.") % {"low": COLDEST_C, "high": WARMEST_C}
        raise Refusal("invalid", message, 422)
    event.what, event.deal, event.side, event.user = deal.state, deal, Side.PARTNER, user
    event.out_of_range = is_out_of_range(event.temp_c, deal.cargo)
    deal.out_of_range |= event.out_of_range
    deal.revision = journal.record(event)
    if deal.store:
        _fit_stay_to(deal, action, event.at.astimezone(ZoneInfo(deal.store.location.zone)).date())
    deal.save()
    if deal.truck:
        capacity.finish_stop(deal.truck, deal.cargo_id, action, event.at, reference.current().roads, deal.revision)


def _fit_stay_to(deal: Deal, action: str, day: date) -> None:
    """The stay follows the goods: it starts no later than they come, and ends on the day when they leave."""
    assert deal.first_day and deal.last_day
    last_day = max(deal.last_day, day) if action == "pickup" else day
    capacity.move_stay(deal, min(deal.first_day, day), last_day)


def _report(user: User, side: Side, deal: Deal, reason: str) -> None:
    _require(deal, deal.is_loaded)
    if not deal.events.filter(what=Event.What.INCIDENT, side=side, reason=reason).exists():
        journal.record(Event(what=Event.What.INCIDENT, deal=deal, side=side, user=user, reason=reason))
        deal.state = Deal.State.INCIDENT
        deal.save(update_fields=["state"])


def _void(deal: Deal, event: Event) -> None:
    """Frees the deal's room. Only a deal that is under way gets here, and only under the lock, so it happens once."""
    deal.revision = journal.record(event)
    deal.void, deal.finished_at = True, event.at
    deal.save(update_fields=["state", "void", "finished_at", "on_time", "revision"])
    capacity.free(deal, reference.current().roads, deal.revision)
    setattr(deal.cargo, sealing.wanting(deal.kind), True)
    deal.cargo.save(update_fields=[sealing.wanting(deal.kind)])


def _cancel(user: User, side: Side, deal: Deal, reason: str, relist: bool) -> _Changes:
    deal.state = Deal.State.CANCELLED
    _void(deal, Event(what=Event.What.CANCELLED, deal=deal, side=side, user=user, reason=reason))
    history.amend(deal, deal.revision, void=True)
    return [("freed", deal.provider), *([("freed", deal.cargo)] if relist else _withdraw(deal.cargo))]


def _settle(user: User, side: Side, deal: Deal, reason: str, stranded_at: Location | None) -> _Changes:
    # A cargo that the shipper called back says nothing about the carrier's timekeeping.
    reported_by = deal.events.filter(what=Event.What.INCIDENT).earliest("revision").side
    deal.on_time = False if reported_by == Side.PARTNER else None
    _void(deal, Event(what=Event.What.SETTLED, deal=deal, side=side, user=user, reason=reason))
    history.amend(deal, deal.revision, on_time=deal.on_time)
    standing.count(finished=[deal])
    changed: _Changes = [("freed", deal.provider), *_withdraw(deal.cargo)]
    if stranded_at:
        deal.relisted = _relist(deal.cargo, stranded_at)
        deal.save(update_fields=["relisted"])
        changed.append(("posted", deal.relisted))
    return changed


def _withdraw(listing: AnyListing) -> _Changes:
    if listing.closed_at:
        return []
    listing.closed_at = timezone.now()
    listing.save(update_fields=["closed_at"])
    rivals.close_for_changed(listing)
    return [("closed", listing)]


def _relist(cargo: Cargo, origin: Location) -> Cargo:
    """The rest of the journey, without a price: nobody can book it in the shipper's name until they agree to one."""
    now, roads, before = timezone.now(), reference.current().roads, cargo.to_domain()
    place = origin.to_domain()
    needed = timedelta(seconds=roads.driving_s(place, before.destination), minutes=2 * roads.rules.stop_minutes)
    rest = replace(before, origin=place, pickup_from=now, pickup_to=now + STRANDED_FOR, price_fen=None)
    if rest.deliver_by and rest.deliver_by < now + needed:
        rest = replace(rest, deliver_by=None)
    if cargo.has_store:
        rest = replace(rest, store_from=None, store_to=None)
    columns = Cargo.columns(replace(rest, mixing_override=False), {place: origin, rest.destination: cargo.destination})
    return Cargo.objects.create(company_id=cargo.company_id, reference=cargo.reference, note=cargo.note, **columns)
