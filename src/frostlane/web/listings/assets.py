"""Keeping a company's trucks and cold rooms, so that posting them again takes seconds."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from frostlane.freight import listings as domain
from frostlane.freight.names import plain_plate
from frostlane.web.accounts.models import Company, User
from frostlane.web.accounts.turns import turn_of
from frostlane.web.listings import services
from frostlane.web.listings.checks import problem_with_terms
from frostlane.web.listings.models import AnyListing, Location, Room, Store, Truck, Vehicle
from frostlane.web.listings.models.assets import ColdRoom, TruckBody


def keep_vehicle(company: Company, truck: domain.Truck) -> Vehicle | None:
    """Add the truck to the fleet or bring it up to date. Where it last wanted to go is taken as its base."""
    plate = plain_plate(truck.plate)
    if not plate:
        return None
    columns = Truck.columns(truck, Location.objects.of_many(services.places_of(truck)))
    body = {field.name: columns[field.name] for field in TruckBody._meta.fields if field.name != "plate"}
    base = {"home": columns["heading_to"]} if truck.heading_to else {}
    return Vehicle.objects.update_or_create(company=company, plate=plate, defaults=body | base)[0]


def keep_room(company: Company, name: str, store: domain.Store) -> Room:
    columns = Store.columns(store, Location.objects.of_many(services.places_of(store)))
    room = {field.name: columns[field.name] for field in ColdRoom._meta.fields}
    # "Room 1" and "room 1" are one room on every database.
    name = company.rooms.filter(name__iexact=name).values_list("name", flat=True).first() or name
    return Room.objects.update_or_create(company=company, name=name, defaults=room)[0]


def own_company(user: User) -> Company:
    if user.company is None:
        raise Http404
    return user.company


def keep(company: Company, listing: domain.Listing, room_name: str) -> Room | None:
    """Keep the truck or room of a listing, and return the room. The caller has the company's turn."""
    if isinstance(listing, domain.Truck):
        keep_vehicle(company, listing)
    return keep_room(company, room_name, listing) if isinstance(listing, domain.Store) and room_name else None


def forget(user: User, what: str, pk: int) -> None:
    """Remove one of the company's `vehicles` or `rooms`. Its listings stay."""
    company = own_company(user)
    kept = get_object_or_404(getattr(company, what), pk=pk)
    with turn_of(company):
        kept.delete()


def save(
    user: User,
    company: Company,
    terms: domain.Listing,
    room_name: str,
    listing: AnyListing | None,
    once: str | None,
    edition: int | None,
) -> AnyListing:
    """Post `terms`, or put them in place of `listing`'s, and keep the truck or room if that is allowed."""
    if listing is None:
        return services.post(user, company, terms, once, lambda: keep(company, terms, room_name))
    services.require_trader(user, company)
    services.refuse(problem_with_terms(terms, timezone.now()))
    with turn_of(company):
        return services.edit(user, listing, terms, edition, keep(company, terms, room_name))
