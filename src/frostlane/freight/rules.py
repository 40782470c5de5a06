"""The presets that decide a match, and the form in which a broken rule is reported."""

from dataclasses import dataclass

from frostlane.text import Text


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """An operator can change each of these."""

    stop_minutes: int = 60
    """Loading or unloading time at a stop."""
    speed_kmh: float = 60.0
    road_factor: float = 1.22
    """Road distance over great-circle distance, where the operator has given no real distance."""
    store_radius_km: float = 50.0
    pallet_kg: int = 800
    """The weight of one pallet, for storing a cargo that states no pallets."""


@dataclass(frozen=True, slots=True)
class Violation:
    """One broken rule: which, by how much, and the same in words."""

    code: str
    """`temperature`, `weight`, `volume`, `pallets`, `time`, `goods`, `distance` or `unprofitable`."""
    amount: float
    """The shortfall, in `unit`."""
    unit: str
    text: Text
