"""What a search of the board gives."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, cast

from frostlane.freight import costs
from frostlane.freight.listings import Cargo, Listing, Store, Truck
from frostlane.freight.rules import Violation
from frostlane.freight.storage import Quote
from frostlane.matching import prices
from frostlane.text import Text


class Want(StrEnum):
    """What a listing is looking for. A cargo may want both a truck and a store."""

    TRUCKS = "trucks"
    LOADS = "loads"
    STORES = "stores"
    STOCK = "stock"

    @cached_property
    def opposite(self) -> Want:
        """What the listings that it finds are looking for."""
        return _OPPOSITES[self]

    @cached_property
    def finds(self) -> str:
        """The kind of listing that it finds."""
        return self.value if self.of_shipper else "cargo"

    @cached_property
    def of_shipper(self) -> bool:
        return self in (Want.TRUCKS, Want.STORES)

    @cached_property
    def is_transport(self) -> bool:
        return self in (Want.TRUCKS, Want.LOADS)


_OPPOSITES = {Want.TRUCKS: Want.LOADS, Want.LOADS: Want.TRUCKS, Want.STORES: Want.STOCK, Want.STOCK: Want.STORES}


def wants_of(listing: Listing) -> list[Want]:
    if isinstance(listing, Truck):
        return [Want.LOADS]
    if isinstance(listing, Store):
        return [Want.STOCK]
    wants = [] if listing.storage_only else [Want.TRUCKS]
    return [*wants, Want.STORES] if listing.store_from and listing.store_to else wants


class Trip(NamedTuple):
    """A cargo's best place on a truck. Times are local to their stops."""

    fill: float
    """The share of the truck that it takes: by weight, volume or pallets, whichever is most."""
    direct_m: int
    extra_m: int
    empty_m: int
    homeward_m: int
    """How much nearer to where it wishes to go the truck ends up. Negative if farther."""
    standing_s: int
    spare_s: int
    """How much later the truck could come and still load. Unlimited if it has to wait for the window."""
    pickup_at: datetime
    delivery_at: datetime

    @property
    def added_m(self) -> int:
        """All that it adds: empty, loaded, and on the way to where the truck is heading."""
        return max(0, self.extra_m - self.homeward_m)


@dataclass(slots=True)
class Match:
    want: Want
    cargo: Cargo
    provider: Truck | Store
    fit: Trip | Quote
    score: float
    """In points, each worth a kilometre driven empty. Only differences within one list mean anything."""
    stars: float | None
    """What the asker is predicted to give the other company, to a tenth."""
    promoted: bool = False
    """It stands higher than its score alone would put it, to spread exposure."""
    listing: Listing = field(init=False)
    """The listing that was found."""
    price_fen: int | None = field(init=False)
    """The price that the listing found states for this job. For a stay it is always the store's."""
    revenue_fen: int | None = field(init=False, default=None)
    """In a truck's own list: what the cargo pays, or would usually pay."""
    margin_fen: int | None = field(init=False, default=None)
    """That revenue, less the kilometres that the cargo adds at the truck's rate."""

    def __post_init__(self) -> None:
        cargo, fit = self.cargo, self.fit
        self.listing = self.provider if self.want.of_shipper else cargo
        if isinstance(fit, Quote):
            self.price_fen = fit.price_fen
            return
        truck = cast(Truck, self.provider)
        if self.want.of_shipper:
            rate = truck.price_per_km_fen
            self.price_fen = None if rate is None else prices.at_rate_fen(rate, fit.direct_m)
        else:
            self.price_fen, self.revenue_fen = cargo.price_fen, prices.revenue_fen(cargo, fit.direct_m)
            self.margin_fen = self.revenue_fen - costs.distance_cost_fen(truck, fit.added_m)

    @property
    def would_not_pay(self) -> bool:
        """The truck would have to ask half as much again. A smaller gap is for bargaining."""
        return -2 * (self.margin_fen or 0) > (self.revenue_fen or 0)


@dataclass(frozen=True, slots=True)
class NearMiss:
    """A listing that breaks exactly one rule."""

    listing: Listing
    distance_m: int
    violation: Violation
    fix: Text
