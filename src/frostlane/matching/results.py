"""What a search of the board gives."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from frostlane.freight.listings import Cargo, Listing, Store, Truck
from frostlane.freight.rules import Violation
from frostlane.freight.storage import Quote
from frostlane.text import Text


class Want(StrEnum):
    """What a listing is looking for. A cargo may want both a truck and a store."""

    TRUCKS = "trucks"
    LOADS = "loads"
    STORES = "stores"
    STOCK = "stock"

    @property
    def opposite(self) -> "Want":
        """What the listings that it finds are looking for."""
        return _OPPOSITES[self]

    @property
    def finds(self) -> str:
        """The kind of listing that it finds."""
        return self.value if self.of_shipper else "cargo"

    @property
    def of_shipper(self) -> bool:
        return self in (Want.TRUCKS, Want.STORES)

    @property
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
    """A cargo's best place on a truck. Times are Unix seconds."""

    fill: float
    """The share of the truck that it takes: by weight, volume or pallets, whichever is most."""
    direct_m: int
    extra_m: int
    empty_m: int
    homeward_m: int
    """How much nearer to where it wishes to go the truck ends up. Negative if farther."""
    standing_s: int
    pickup_at: int
    delivery_at: int


@dataclass(slots=True)
class Match:
    want: Want
    cargo: Cargo
    provider: Truck | Store
    fit: Trip | Quote
    score: float
    """In points, each worth a kilometre driven empty. Only differences within one list mean anything."""
    stars: float | None
    """What the asker is predicted to give the other company."""
    promoted: bool = False
    """It stands higher than its score alone would put it, to spread exposure."""

    @property
    def listing(self) -> Listing:
        """The listing that was found."""
        return self.provider if self.want.of_shipper else self.cargo


@dataclass(frozen=True, slots=True)
class NearMiss:
    """A listing that breaks exactly one rule."""

    listing: Listing
    distance_m: int
    violation: Violation
    fix: Text
