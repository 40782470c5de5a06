"""Writing many deals that are already over, as the sample board needs. No rule is checked and nobody is notified."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from zoneinfo import ZoneInfo

from django.db import transaction

from frostlane.freight import listings as domain
from frostlane.freight import storage
from frostlane.freight.roads import Roads
from frostlane.web.deals import history, journal, progress, sealing, standing
from frostlane.web.deals.models import Deal, Event, Provider, Rating, Record, Side
from frostlane.web.listings import bulk, changes, reference
from frostlane.web.listings.models import Cargo, Store, Truck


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
    roads = reference.current().roads
    deals = [_deal(one, roads) for one in finished]
    sealing.store(deals, _trips(deals), roads)
    pairs = list(zip(deals, finished, strict=True))
    ratings = [rating for deal, one in pairs for rating in _ratings(deal, one)]
    bulk.insert(Rating, ratings)
    outcomes = (
        history.record_of(deal, stars=one.stars, stars_for_shipper=one.stars_for_shipper, on_time=deal.on_time)
        for deal, one in pairs
    )
    bulk.insert(Record, list(outcomes))
    journal.record(*(event for deal in deals for event in _events(deal)))
    standing.count(deals, ratings)
    changes.record("booked", *(one for deal in deals for one in (deal.cargo, deal.provider) if one.is_live))
    return deals


def _deal(one: Finished, roads: Roads) -> Deal:
    stay = None
    if isinstance(one.provider, Store):
        zone, cargo = ZoneInfo(one.provider.location.zone), one.cargo.to_domain()
        days = one.started_at.astimezone(zone).date(), one.finished_at.astimezone(zone).date()
        stay = domain.Stay(cargo, *days, storage.pallets_to_store(cargo, roads.rules))
    plain = ("price_fen", "booked_at", "started_at", "finished_at", "start_temp_c", "end_temp_c")
    deal = sealing.new_deal(one.cargo, one.provider, roads, stay, **{name: getattr(one, name) for name in plain})
    deal.state = Deal.State.RELEASED if stay else Deal.State.DELIVERED
    deal.on_time = progress.was_on_time(deal, roads.rules)
    deal.out_of_range = any(progress.is_out_of_range(c, one.cargo) for c in (one.start_temp_c, one.end_temp_c))
    return deal


def _trips(deals: list[Deal]) -> list[domain.Truck]:
    """The deals' trucks, with the stops that they drove."""
    stops: dict[int, list[domain.Stop]] = defaultdict(list)
    for deal in deals:
        if deal.truck_id:
            cargo = deal.cargo.to_domain()
            stops[deal.truck_id] += [domain.Stop(cargo, "pickup", 0, deal.started_at)]
            stops[deal.truck_id] += [domain.Stop(cargo, "delivery", 0, deal.finished_at)]
    return [
        replace(truck.to_domain(), stops=tuple(sorted(stops[pk], key=attrgetter("done_at"))))
        for pk, truck in Truck.objects.for_domain().in_bulk(stops).items()
    ]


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
