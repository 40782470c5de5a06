"""The posting forms. Their fields take text as people type it into a sheet, and read it with the same parsers."""

from frostlane.web.listings.forms.cargo import CargoForm
from frostlane.web.listings.forms.stores import RoomForm, StoreForm
from frostlane.web.listings.forms.trucks import TruckForm, VehicleForm
from frostlane.web.listings.forms.typed import TypedForm

FORMS: dict[str, type[TypedForm]] = {"cargo": CargoForm, "trucks": TruckForm, "stores": StoreForm}

__all__ = ["FORMS", "CargoForm", "RoomForm", "StoreForm", "TruckForm", "TypedForm", "VehicleForm"]
