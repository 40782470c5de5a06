"""The presets that decide a match, and the form in which a broken rule is reported."""

from dataclasses import dataclass, fields
from typing import Annotated, Any

lazy from pydantic_core import core_schema

from frostlane.errors import InputError
from frostlane.text import Text


def _require(presets: object, name: str, low: float, high: float) -> None:
    if not low <= getattr(presets, name) <= high:
        raise InputError(Text("The preset %(name)s must be from %(low)s to %(high)s.", name=name, low=low, high=high))


@dataclass(frozen=True, slots=True, kw_only=True)
class Rests:
    """A limit on driving. A team of two drivers takes the breaks, but no daily rest."""

    break_after_minutes: int
    break_minutes: int
    rest_after_minutes: int
    rest_minutes: int

    def __post_init__(self) -> None:
        for field in fields(self):
            _require(self, field.name, 1, 7 * 24 * 60)


CHINA_RESTS = Rests(break_after_minutes=240, break_minutes=20, rest_after_minutes=600, rest_minutes=480)
EU_RESTS = Rests(break_after_minutes=270, break_minutes=45, rest_after_minutes=540, rest_minutes=660)
US_RESTS = Rests(break_after_minutes=480, break_minutes=30, rest_after_minutes=660, rest_minutes=600)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """An operator can change each of these."""

    stop_minutes: int = 60
    """Loading or unloading time at a stop."""
    speed_kmh: float = 60.0
    town_km: float = 10.0
    """This much of every leg is driven at `town_speed_kmh`."""
    town_speed_kmh: float = 35.0
    road_factor: float = 1.22
    """Road distance over great-circle distance, where the operator has given no real distance."""
    china_rests: Rests | None = CHINA_RESTS
    """Also used wherever neither of the next two applies. None means that drivers need no rest."""
    europe_rests: Rests | None = EU_RESTS
    america_rests: Rests | None = US_RESTS
    store_radius_km: float = 50.0
    pallet_kg: int = 800
    """The weight of one pallet, for storing a cargo that states no pallets."""
    fixed_cost_fen: int = 20_000
    """What it costs to use a truck at all, where its listing does not say."""
    rest_cost_per_hour_fen: int = 2000
    """The driver's keep and the cooling while a truck stands at a rest. It counts in ranking ways home."""
    co2e_g_per_litre: int = 3490
    """Diesel, from well to wheel. At the exhaust alone it is 2680."""
    refrigeration_share: float = 0.12
    """The fuel for cooling, on top of the fuel for driving."""
    green_channel_fill: float = 0.8
    """The share of payload or volume from which fresh produce, with nothing else aboard, is toll-free (绿通)."""

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            _require(self, name, low, high)

    def rests_in(self, zone: str) -> Rests | None:
        """The rests of a truck that starts in this time zone."""
        if zone.startswith("Europe/"):
            return self.europe_rests
        return self.america_rests if zone.startswith(("America/", "US/")) else self.china_rests


LIMITS = {
    "stop_minutes": (0, 24 * 60),
    "speed_kmh": (5, 200),
    "town_km": (0, 500),
    "town_speed_kmh": (5, 200),
    "road_factor": (1, 5),
    "store_radius_km": (0, 5000),
    "pallet_kg": (1, 10_000),
    "fixed_cost_fen": (0, 100_000_000),
    "rest_cost_per_hour_fen": (0, 10_000_000),
    "co2e_g_per_litre": (0, 100_000),
    "refrigeration_share": (0, 5),
    "green_channel_fill": (0, 1),
}


class _KeptTranslatable:
    """Tells pydantic, which stores plans, to use a sentence's own JSON form."""

    @staticmethod
    def __get_pydantic_core_schema__(*_: object) -> Any:
        stored = core_schema.plain_serializer_function_ser_schema(Text.to_json)
        return core_schema.no_info_after_validator_function(
            Text.from_json, core_schema.dict_schema(), serialization=stored
        )


@dataclass(frozen=True, slots=True)
class Violation:
    """One broken rule: which, by how much, and the same in words."""

    code: str
    """`temperature`, `weight`, `volume`, `pallets`, `time`, `goods`, `distance`; in a plan also `unprofitable`,
    `no_truck`, `not_chosen` and `storage_only`."""
    amount: float
    """The shortfall, in `unit`."""
    unit: str
    text: Annotated[Text, _KeptTranslatable]


@dataclass(frozen=True, slots=True)
class Caution:
    """Something that breaks no rule, but that a dispatcher should know."""

    code: str
    """`blocked`, `green_channel`, `unchecked` or `override`."""
    cargo_ids: tuple[str, ...]
    text: Annotated[Text, _KeptTranslatable]
