from frostlane.web.listings.models.assets import Room, Vehicle
from frostlane.web.listings.models.base import Listing
from frostlane.web.listings.models.board import BookedStay, BookedStop, Cargo, Store, Truck
from frostlane.web.listings.models.log import Change, ChangeCounter
from frostlane.web.listings.models.places import Location, OwnPlace, RoadDistance
from frostlane.web.listings.models.presets import OwnGoods, Presets

AnyListing = Cargo | Truck | Store
KINDS: dict[str, type[Cargo] | type[Truck] | type[Store]] = {model.kind: model for model in (Cargo, Truck, Store)}

__all__ = [
    "KINDS",
    "AnyListing",
    "BookedStay",
    "BookedStop",
    "Cargo",
    "Change",
    "ChangeCounter",
    "Listing",
    "Location",
    "OwnGoods",
    "OwnPlace",
    "Presets",
    "RoadDistance",
    "Room",
    "Store",
    "Truck",
    "Vehicle",
]
