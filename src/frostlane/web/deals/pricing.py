"""What a listing asks for a deal, and what others have recently paid on the same lane."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from django.utils import timezone
from django.utils.translation import gettext as _

from frostlane.freight import listings as domain
from frostlane.freight import storage
from frostlane.freight.roads import MUNICIPALITIES, Roads
from frostlane.intake.fields.money import MOST_FEN
from frostlane.matching.prices import listed_price_fen
from frostlane.web.deals.models import Deal, Kind, Side
from frostlane.web.listings import reference
from frostlane.web.listings.checks import MOST_KG
from frostlane.web.listings.models import Cargo, Location
from frostlane.web.refusals import Refusal

HINT_DAYS = 90
FEWEST_DEALS = 6
FEWEST_COMPANIES = 3
MOST_PER_PAIR = 3
_MOST_READ = 400
_WEIGHT_BANDS_KG = (0, 2000, 5000, 12_000, 20_000, MOST_KG + 1)


def require_price(price_fen: int) -> None:
    if not 0 < price_fen <= MOST_FEN:
        message = _("A price must be above 0 and at most %(most)s yuan.") % {"most": f"{MOST_FEN // 100:,}"}
        raise Refusal("invalid", message, 422)


def listed_price(cargo: domain.Cargo, provider: domain.Truck | domain.Store, side: str, roads: Roads) -> int | None:
    """The price at which `side` can book without asking: the one that the other side's listing names."""
    if isinstance(provider, domain.Truck):
        return (cargo.price_fen if side == Side.PARTNER else listed_price_fen(cargo, provider, roads)) or None
    # A cargo's price is for carrying it, so a cold store has nothing to take up.
    return None if side == Side.PARTNER else storage.quote(cargo, provider, roads, timezone.now()).price_fen or None


def lane_of(cargo: Cargo, kind: str) -> str:
    return _city(cargo.destination) if kind == Kind.STORE else f"{_city(cargo.origin)}>{_city(cargo.destination)}"


def _city(place: Location) -> str:
    if not place.code:
        return f"{round(place.lat)},{round(place.lon)}"
    return place.code[:2] if place.code.startswith(MUNICIPALITIES) else place.code[:4]


@dataclass(frozen=True, slots=True)
class Hint:
    """Prices for this cargo at the rates of recent deals. Each is a rounded mean of several, never one deal's."""

    low_fen: int
    typical_fen: int
    high_fen: int
    deals: int


def hint(cargo: Cargo, kind: str) -> Hint | None:
    """None unless enough deals between enough different companies hide each single one."""
    units = _units(cargo, kind)
    rates = sorted(_recent_rates(cargo, kind)) if units else []
    if not rates:
        return None
    trim = len(rates) // 10
    kept = rates[trim : len(rates) - trim]
    half = len(kept) // 2
    low, typical, high = (_price(fmean(part), units) for part in (kept[:half], kept, kept[-half:]))
    return Hint(low, typical, high, len(rates))


def _units(cargo: Cargo, kind: str) -> int:
    """What a rate is multiplied by: kilograms carried, or pallet-days stored."""
    if kind == Kind.CARRIER:
        return 0 if cargo.storage_only else cargo.weight_kg
    if cargo.store_from is None or cargo.store_to is None:
        return 0
    pallets = storage.pallets_to_store(cargo.to_domain(), reference.current().rules)
    return pallets * ((cargo.store_to - cargo.store_from).days + 1)


def _recent_rates(cargo: Cargo, kind: str) -> list[float]:
    # Whole days only, so that nobody can read one new deal's price from how the hint moves after it.
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    deals = Deal.objects.standing().filter(
        lane=lane_of(cargo, kind), booked_at__gte=today - timedelta(days=HINT_DAYS), booked_at__lt=today
    )
    if kind == Kind.CARRIER:
        # A tonne of a part load costs far more than a tonne of a full one. The bands are fixed, or else asking with
        # slightly different weights would single out a deal.
        band = bisect_right(_WEIGHT_BANDS_KG, cargo.weight_kg)
        deals = deals.filter(weight_kg__gte=_WEIGHT_BANDS_KG[band - 1], weight_kg__lt=_WEIGHT_BANDS_KG[band])
    columns = ("shipper", "partner", "price_fen", "weight_kg", "pallets", "first_day", "last_day")
    pairs: Counter[tuple[int, int]] = Counter()
    rates = []
    for shipper, partner, price_fen, weight_kg, pallets, first, last in deals.order_by("-booked_at").values_list(
        *columns
    )[:_MOST_READ]:
        if shipper != partner and pairs[shipper, partner] < MOST_PER_PAIR:
            pairs[shipper, partner] += 1
            rates.append(price_fen / (pallets * ((last - first).days + 1) if first and last else weight_kg))
    shippers, partners = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
    return rates if len(rates) >= FEWEST_DEALS and min(len(shippers), len(partners)) >= FEWEST_COMPANIES else []


def _price(rate_fen: float, units: int) -> int:
    """At the rate cut to two significant figures, in whole yuan."""
    return round(float(f"{rate_fen:.2g}") * units / 100) * 100
