"""What a user should know before offering or booking: the fit, the listed price and what to watch for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from frostlane.freight import route
from frostlane.freight.rules import Caution, Violation
from frostlane.freight.schedules import Schedule, Visit
from frostlane.web.accounts.models import User
from frostlane.web.deals import booking, fit, pricing
from frostlane.web.deals.models import Deal, Provider, Side
from frostlane.web.listings import reference
from frostlane.web.listings.models import AnyListing, Cargo, Store, Truck

_MOST_TRIED = 25


@dataclass(frozen=True)
class Proposal:
    fit: fit.Fit
    """With the override, where `needs_override`."""
    obstacles: tuple[Violation, ...]
    needs_override: bool
    """It fits but for rules that a dispatcher may waive."""
    listed_fen: int | None
    cautions: list[Caution]


def look_at(cargo: Cargo, provider: Provider, side: Side) -> Proposal:
    """Refuses, as booking would, listings that cannot be dealt at all."""
    booking.require_traders(cargo, provider)
    fit.require_open(cargo, provider)
    roads, now = reference.current().roads, timezone.now()
    load, loaded = cargo.to_domain(), fit.provider_now(provider)
    found = fit.check(load, loaded, roads, now)
    obstacles = found.violations
    if obstacles and not (overridden := fit.check(fit.waived(load), loaded, roads, now)).violations:
        found = overridden
    cautions = _about(cargo, found.insertion.schedule) if found.insertion else []
    needs_override = bool(obstacles) and not found.violations
    return Proposal(found, obstacles, needs_override, pricing.listed_price(load, loaded, side, roads), cautions)


def schedule_of(deal: Deal) -> tuple[list[Visit], list[Caution]]:
    """When the truck is expected at this deal's own two stops, and what to watch for on the way."""
    if deal.truck is None or deal.finished_at:
        return [], []
    schedule = route.schedule(fit.truck_now(deal.truck), reference.current().roads, timezone.now())
    own = [visit for visit in schedule.visits if visit.stop.cargo.id == str(deal.cargo_id)]
    return own, _about(deal.cargo, schedule)


def _about(cargo: Cargo, schedule: Schedule) -> list[Caution]:
    return [caution for caution in schedule.warnings if str(cargo.pk) in caution.cargo_ids]


@dataclass(frozen=True)
class Pairing:
    own: AnyListing
    cargo: Cargo
    provider: Provider
    fit: fit.Fit


def own_listings_for(listing: AnyListing, user: User) -> list[Pairing]:
    """Listings of the user's company that could be dealt with another company's, those that fit first."""
    roads, now = reference.current().roads, timezone.now()
    theirs, found = listing.to_domain(), []
    for own in _candidates(listing, user.company_id or 0):
        ours = own.to_domain()
        if isinstance(own, Cargo):
            found.append(Pairing(own, own, listing, fit.check(ours, theirs, roads, now)))  # type: ignore[arg-type]
        else:
            found.append(Pairing(own, listing, own, fit.check(theirs, ours, roads, now)))  # type: ignore[arg-type]
    return sorted(found, key=lambda pairing: len(pairing.fit.violations))


def _candidates(listing: AnyListing, company_id: int) -> Iterable[AnyListing]:
    def newest(rows: Any) -> list[AnyListing]:
        return list(rows.filter(company=company_id).for_domain().order_by("-pk")[:_MOST_TRIED])

    if isinstance(listing, Truck):
        return newest(Cargo.objects.seeking_truck().filter(pickup_from__lt=listing.available_to))
    if isinstance(listing, Store):
        return newest(Cargo.objects.seeking_store())
    trucks = Truck.objects.live().filter(available_from__lt=listing.deliver_by or listing.pickup_to)
    return [
        *(newest(trucks) if listing.seeks_truck else ()),
        *(newest(Store.objects.live()) if listing.seeks_store else ()),
    ]
