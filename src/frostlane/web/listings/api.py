"""The API for listings, fleets and cold rooms."""

from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Header, Path, Query, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import Field

from frostlane.freight import goods
from frostlane.freight.listings import TempRange
from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.models import Company
from frostlane.web.listings import assets, filters, reference, services
from frostlane.web.listings.models import AnyListing, Room, Vehicle
from frostlane.web.listings.schemas import (
    BodyTerms,
    CargoIn,
    CargoOut,
    Hold,
    Id,
    ListingIn,
    PlaceOut,
    RoomTerms,
    StoreIn,
    StoreOut,
    TruckIn,
    TruckOut,
    holds_out,
    present,
)
from frostlane.web.refusals import Refusal

router = Router(tags=["listings"])

Typed = Annotated[str, Field(max_length=200)]


class BoardQuery(Schema):
    """The filters of the board's page. `filters.py` reads them."""

    mine: bool = Field(False, description="Only your company's.")
    ended: bool = Field(False, description="With `mine`: also those that are booked, expired or closed.")
    near: Typed | None = Field(None, description="The origin or location.")
    to: Typed | None = Field(None, description="Cargo and trucks: the destination or heading.")
    radius_km: float | None = Field(None, description=f"Straight-line; {filters.DEFAULT_RADIUS_KM} unless given.")
    temp: Typed | None = Field(None, description="A range to overlap, such as `2~8` or `<=-18`.")
    since: Typed | None = Field(None, description="A day, YYYY-MM-DD.")
    until: Typed | None = Field(None, description="A day, YYYY-MM-DD.")
    min_t: float | None = None
    max_t: float | None = None
    min_pallets: int | None = Field(None, description="Stores only.")
    q: Typed | None = Field(None, description="Part of the goods or company name, or of your own reference or plate.")
    sort: Literal["time", "size", "price"] | None = Field(None, description="Newest first unless given.")
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


def _add_operations(kind: str, given: type[ListingIn], shown: type[Schema]) -> None:
    page = type(f"{shown.__name__}Page", (Schema,), {"__annotations__": {"items": list[shown], "count": int}})  # type: ignore[valid-type]

    @router.get(f"/{kind}", response=page, operation_id=f"list_{kind}", url_name=kind)
    def browse(request: SignedIn, query: Query[BoardQuery]) -> dict[str, Any]:
        """What is on the board now."""
        chosen = filters.board(kind, request.user, request.GET, mine=query.mine, ended=query.ended)
        if not chosen.is_valid():
            raise Refusal("invalid", "; ".join(f"{name}: {errors[0]}" for name, errors in chosen.errors.items()), 422)
        listings = filters.fetch(
            kind, chosen.qs.values_list("pk", flat=True)[query.offset : query.offset + query.limit]
        )
        return {"items": [present(listing, request.user) for listing in listings], "count": chosen.qs.count()}

    @router.post(f"/{kind}", response={201: shown}, operation_id=f"post_{kind}", url_name=kind)
    def post(
        request: SignedIn,
        body: given,  # type: ignore[valid-type]
        key: str | None = Header(None, alias="Idempotency-Key", max_length=200),  # type: ignore[type-arg]
    ) -> Status[Any]:
        """Post a listing. A request repeated with the same `Idempotency-Key` returns the first one's listing."""
        return Status(201, _saved(request, body, key))

    @router.get(f"/{kind}/{{id}}", response=shown, operation_id=f"read_{kind}", url_name=f"{kind}_one")
    def read(request: SignedIn, id: Path[Id]) -> dict[str, Any]:
        """A listing that is on the board, or that your company owns or has a booking with."""
        return present(services.visible(request.user, kind, id), request.user)

    @router.put(f"/{kind}/{{id}}", response=shown, operation_id=f"replace_{kind}", url_name=f"{kind}_one")
    def replace(request: SignedIn, id: Path[Id], body: given) -> dict[str, Any]:  # type: ignore[valid-type]
        """Replace its terms. Open offers lapse, and a change that would break a booking is refused."""
        return _saved(request, body, listing=services.managed(request.user, kind, id))

    @router.post(f"/{kind}/{{id}}/close", response=shown, operation_id=f"close_{kind}", url_name=f"{kind}_close")
    def close(request: SignedIn, id: Path[Id]) -> dict[str, Any]:
        """Take it off the board. Its bookings stand."""
        listing = services.managed(request.user, kind, id)
        services.close(request.user, listing)
        return present(listing, request.user)

    @router.post(
        f"/{kind}/{{id}}/repost", response={201: shown}, operation_id=f"repost_{kind}", url_name=f"{kind}_repost"
    )
    def repost(request: SignedIn, id: Path[Id]) -> Status[Any]:
        """Post a copy of an ended listing, moved ahead by whole days."""
        return Status(
            201, present(services.repost(request.user, services.managed(request.user, kind, id)), request.user)
        )


def _saved(
    request: SignedIn, body: ListingIn, key: str | None = None, listing: AnyListing | None = None
) -> dict[str, Any]:
    company = listing.company if listing else _company(request, body.company_id)
    saved = assets.save(request.user, company, body.to_domain(), getattr(body, "room", ""), listing, key, body.edition)
    return present(saved, request.user)


def _company(request: SignedIn, company_id: int | None) -> Company:
    company = get_object_or_404(Company, pk=company_id) if company_id else request.user.company
    if company is None:
        raise Refusal("invalid", _("Give company_id: you belong to no company."), 422)
    return company


_add_operations("cargo", CargoIn, CargoOut)
_add_operations("trucks", TruckIn, TruckOut)
_add_operations("stores", StoreIn, StoreOut)


class VehicleOut(BodyTerms):
    id: int
    home: PlaceOut | None
    compartments: list[Hold]

    @staticmethod
    def resolve_compartments(vehicle: Vehicle) -> list[dict[str, Any]]:
        return holds_out(vehicle.holds)


class RoomOut(RoomTerms):
    id: int
    name: str
    location: PlaceOut
    temp_min_c: float | None
    temp_max_c: float | None


class GoodsOut(Schema):
    name: str
    temp_min_c: float | None
    temp_max_c: float | None


@router.get("/vehicles", response=list[VehicleOut])
@paginate
def vehicles(request: SignedIn) -> Any:
    """Your fleet. Posting a truck with a plate adds it or brings it up to date."""
    return Vehicle.objects.filter(company=request.user.company_id or 0).select_related("home")


@router.delete("/vehicles/{id}", response={204: None})
def remove_vehicle(request: SignedIn, id: Path[Id]) -> Status[None]:
    """Forget a truck. Its listings stay."""
    assets.forget(request.user, "vehicles", id)
    return Status(204, None)


@router.get("/rooms", response=list[RoomOut])
@paginate
def rooms(request: SignedIn) -> Any:
    """Your cold rooms. Posting a store with a room name adds it or brings it up to date."""
    return Room.objects.filter(company=request.user.company_id or 0).select_related("location")


@router.delete("/rooms/{id}", response={204: None})
def remove_room(request: SignedIn, id: Path[Id]) -> Status[None]:
    """Forget a cold room. Its listings stay."""
    assets.forget(request.user, "rooms", id)
    return Status(204, None)


@router.get("/places", response=list[PlaceOut])
@paginate
def places(request: SignedIn, q: Typed) -> Any:
    """Places that a half-typed name may mean."""
    return reference.current().gazetteer.complete(q)


@router.get("/goods", response=list[GoodsOut])
@paginate
def known_goods(request: SignedIn, q: Typed) -> Any:
    """Goods that a half-typed name may mean, with their usual temperatures."""
    reference.current()  # Takes in the operator's own goods.
    usual = ((name, found.temp or TempRange()) for name, found in goods.complete(q))
    return [{"name": name, "temp_min_c": temp.min_c, "temp_max_c": temp.max_c} for name, temp in usual]
