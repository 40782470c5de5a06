"""Writing many deals that are already over, as the sample board needs. No rule is checked and nobody is notified."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import transaction

from frostlane.freight import listings as domain
from frostlane.freight import storage
from frostlane.freight.roads import Roads
from frostlane.web.batches import batches
from frostlane.web.deals import booking, capacity, history, journal, progress, standing
from frostlane.web.deals.models import Deal, Event, Kind, Provider, Rating, Record, Side
from frostlane.web.listings import changes, reference
from frostlane.web.listings.models import BookedStay, BookedStop, Cargo, Store, Truck

_BATCH = 900


@dataclass(frozen=True)
class Finished:
    cargo: Cargo
    provider: Provider
    price_fen: int
    booked_at: datetime
    started_at: datetime
    finished_at: datetime
    stars: int | None = None
    stars_for_shipper: int | None = None
    comment: str = ""
    """The shipper's."""
    start_temp_c: float | None = None
    end_temp_c: float | None = None


@transaction.atomic
def record(finished: Sequence[Finished]) -> list[Deal]:
    """All the deals of one truck must come in the same call."""
    roads, revision = reference.current().roads, journal.reserve()
    deals = [_deal(one, roads, revision) for one in finished]
    BookedStop.objects.bulk_create(_share_trips(deals, roads), _BATCH)
    BookedStay.objects.bulk_create((capacity.stay_row(deal) for deal in deals if deal.is_storage), _BATCH)
    _save(deals)
    pairs = list(zip(deals, finished, strict=True))
    ratings = [rating for deal, one in pairs for rating in _ratings(deal, one)]
    Rating.objects.bulk_create(ratings, _BATCH)
    outcomes = (
        history.record_of(deal, stars=one.stars, stars_for_shipper=one.stars_for_shipper, on_time=deal.on_time)
        for deal, one in pairs
    )
    Record.objects.bulk_create(outcomes, _BATCH)
    journal.record(*(event for deal in deals for event in _events(deal)))
    standing.count(deals, ratings)
    changes.record("booked", *(one for deal in deals for one in (deal.cargo, deal.provider) if one.is_live))
    return deals


def _deal(one: Finished, roads: Roads, revision: int) -> Deal:
    stay = None
    if isinstance(one.provider, Store):
        zone, cargo = ZoneInfo(one.provider.location.zone), one.cargo.to_domain()
        days = one.started_at.astimezone(zone).date(), one.finished_at.astimezone(zone).date()
        stay = domain.Stay(cargo, *days, storage.pallets_to_store(cargo, roads.rules))
    plain = ("price_fen", "booked_at", "started_at", "finished_at", "start_temp_c", "end_temp_c")
    deal = booking.new_deal(one.cargo, one.provider, roads, stay, **{name: getattr(one, name) for name in plain})
    deal.state, deal.revision = Deal.State.RELEASED if stay else Deal.State.DELIVERED, revision
    deal.on_time = progress.was_on_time(deal, roads.rules)
    deal.out_of_range = any(progress.is_out_of_range(c, one.cargo) for c in (one.start_temp_c, one.end_temp_c))
    return deal


def _share_trips(deals: list[Deal], roads: Roads) -> list[BookedStop]:
    """Gives each transport deal its share of its trip, and returns the trips' stops."""
    trips: dict[Truck, list[Deal]] = defaultdict(list)
    for deal in deals:
        if deal.truck:
            trips[deal.truck].append(deal)
    fresh = Truck.objects.for_domain().in_bulk([truck.pk for truck in trips])
    rows = []
    for truck, aboard in trips.items():
        stops = [domain.Stop(deal.cargo.to_domain(), "pickup", 0, deal.started_at) for deal in aboard]
        stops += [domain.Stop(deal.cargo.to_domain(), "delivery", 0, deal.finished_at) for deal in aboard]
        stops.sort(key=lambda stop: stop.done_at or truck.available_from)
        driven = replace(fresh[truck.pk].to_domain(), stops=tuple(stops))
        rows += capacity.stop_rows(driven)
        shares = capacity.trip_shares(driven, roads)
        for deal in aboard:
            for name, value in shares[deal.cargo_id].items():
                setattr(deal, name, value)
    return rows


def _save(deals: list[Deal]) -> None:
    for kind in Kind:
        for some in batches(deal for deal in deals if deal.kind == kind):
            batch = {deal.cargo_id: deal for deal in some}
            Deal.objects.bulk_create(batch.values())
            Cargo.objects.filter(pk__in=batch).update(**{booking.wanting(kind): False})
            # MySQL does not return the ids of a bulk insert.
            for cargo_id, pk in Deal.objects.standing().filter(kind=kind, cargo__in=batch).values_list("cargo", "pk"):
                batch[cargo_id].pk = pk


def _ratings(deal: Deal, one: Finished) -> Iterator[Rating]:
    for side, stars, comment in ((Side.SHIPPER, one.stars, one.comment), (Side.PARTNER, one.stars_for_shipper, "")):
        if stars is not None:
            rated_id = deal.company_id_of(side.other)
            yield Rating(
                deal=deal, side=side, company_id=rated_id, stars=stars, comment=comment, created_at=one.finished_at
            )


def _events(deal: Deal) -> Iterator[Event]:
    yield Event(what=Event.What.BOOKED, deal=deal, side=Side.SHIPPER, at=deal.booked_at, recorded_at=deal.booked_at)
    started = Event.What.STORED if deal.is_storage else Event.What.PICKED_UP
    for what, at, temp_c in (
        (started, deal.started_at, deal.start_temp_c),
        (deal.state, deal.finished_at, deal.end_temp_c),
    ):
        assert at is not None
        flagged = progress.is_out_of_range(temp_c, deal.cargo)
        yield Event(what=what, deal=deal, side=Side.PARTNER, at=at, recorded_at=at, temp_c=temp_c, out_of_range=flagged)
