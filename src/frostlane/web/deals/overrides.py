"""Putting a dispatcher's waiver of the "kept apart" rules on record, for every load that it touches."""

from dataclasses import replace
from datetime import datetime

from frostlane.freight import listings as domain
from frostlane.freight import mixing, route
from frostlane.freight.roads import Roads
from frostlane.web.accounts.models import User
from frostlane.web.deals import fit, journal
from frostlane.web.deals.models import Deal, Event


def record(deal: Deal, dispatcher: User | None, reason: str, roads: Roads, now: datetime) -> None:
    """Call this once the deal's stops or stay are written. The reason may name its sides, so no neighbour gets it."""
    cargo, loaded = deal.cargo.to_domain(), fit.provider_now(deal.provider)
    touched = _on_truck(cargo, loaded, roads, now) if isinstance(loaded, domain.Truck) else _in_room(cargo, loaded)
    neighbours = (
        Deal.objects.under_way().filter(kind=deal.kind, cargo__in=map(int, touched - {cargo.id})).order_by("pk")
    )
    journal.record(
        Event(what=Event.What.OVERRIDE, deal=deal, user=dispatcher, reason=reason),
        *(Event(what=Event.What.OVERRIDE, deal=neighbour, user=dispatcher) for neighbour in neighbours),
    )


def _on_truck(cargo: domain.Cargo, truck: domain.Truck, roads: Roads, now: datetime) -> set[str]:
    stops = tuple(replace(stop, cargo=fit.waived(cargo)) if stop.cargo.id == cargo.id else stop for stop in truck.stops)
    cautions = route.schedule(replace(truck, stops=stops), roads, now).warnings
    return {pk for one in cautions if one.code == "override" and cargo.id in one.cargo_ids for pk in one.cargo_ids}


def _in_room(cargo: domain.Cargo, store: domain.Store) -> set[str]:
    own = next(stay for stay in store.stays if stay.cargo.id == cargo.id)
    strict = replace(cargo, mixing_override=False, whole_truck=False)
    return {
        stay.cargo.id
        for stay in store.stays
        if stay.first_day <= own.last_day
        and own.first_day <= stay.last_day
        and mixing.conflicts(strict, replace(stay.cargo, whole_truck=False))
    }
