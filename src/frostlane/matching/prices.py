"""What a load costs at a truck's own rate, and what it usually pays."""

from frostlane.freight.bodies import body_for_payload
from frostlane.freight.listings import Cargo, Truck
from frostlane.freight.roads import Roads

# However small a load is, it pays for this much of the smallest truck that takes it.
_SMALLEST_SHARE = 0.5


def at_rate_fen(per_km_fen: float, distance_m: int) -> int:
    """To the whole yuan."""
    return 100 * round(per_km_fen * distance_m / 100_000)


def listed_price_fen(cargo: Cargo, truck: Truck, roads: Roads) -> int | None:
    """The truck's own rate over the cargo's direct distance, or None if it states no rate."""
    if truck.price_per_km_fen is None:
        return None
    return at_rate_fen(truck.price_per_km_fen, roads.distance_m(cargo.origin, cargo.destination))


def revenue_fen(cargo: Cargo, direct_m: int) -> int:
    """What the cargo pays: its own price or, where that is open, the usual one for its weight and distance."""
    if cargo.price_fen is not None:
        return cargo.price_fen
    body = body_for_payload(cargo.weight_kg)
    share = min(1.0, max(_SMALLEST_SHARE, cargo.weight_kg / body.payload_kg))
    return at_rate_fen(body.price_per_km_fen * share, direct_m)


def budget_per_km_fen(cargo: Cargo, direct_m: int) -> float:
    """The rate that trucks are measured against: the cargo's own, within half and twice the usual one."""
    usual = body_for_payload(cargo.weight_kg).price_per_km_fen
    if cargo.price_fen is None or not direct_m:
        return usual
    return min(max(1000 * cargo.price_fen / direct_m, usual / 2), usual * 2)
