"""What a trip costs and emits, and each load's share of it. All of it is an estimate."""

import itertools
from collections.abc import Sequence

from frostlane.freight.bodies import body_of
from frostlane.freight.listings import Cargo, Truck
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Rules


def per_km_fen(truck: Truck) -> int:
    """The truck's own rate, or the usual one for its body."""
    if truck.price_per_km_fen is not None:
        return truck.price_per_km_fen
    return body_of(truck.length_cm, truck.payload_kg).price_per_km_fen


def fixed_fen(truck: Truck, rules: Rules) -> int:
    return rules.fixed_cost_fen if truck.fixed_cost_fen is None else truck.fixed_cost_fen


def distance_cost_fen(truck: Truck, distance_m: int) -> int:
    return round(per_km_fen(truck) * distance_m / 1000)


def trip_cost_fen(truck: Truck, distance_m: int, rules: Rules) -> int:
    return fixed_fen(truck, rules) + distance_cost_fen(truck, distance_m)


def opening_fen(truck: Truck, rules: Rules) -> int:
    """What the first new cargo costs besides its distance: nothing on a truck that has bookings already."""
    return 0 if truck.stops else fixed_fen(truck, rules)


def added_cost_fen(truck: Truck, extra_m: int, rules: Rules) -> int:
    return opening_fen(truck, rules) + distance_cost_fen(truck, extra_m)


def co2e_g(truck: Truck, distance_m: int, rules: Rules) -> int:
    litres = body_of(truck.length_cm, truck.payload_kg).litres_per_100km * distance_m / 100_000
    return round(litres * (1 + rules.refrigeration_share) * rules.co2e_g_per_litre)


def shares(cargo: Sequence[Cargo], roads: Roads) -> list[float]:
    """Each load's fraction of a trip, empty legs included: by its mass times its own direct distance."""
    work = [one.weight_kg * roads.distance_m(one.origin, one.destination) for one in cargo]
    if not any(work):
        work = [max(1, one.weight_kg) for one in cargo]
    total = sum(work)
    return [part / total for part in work]


def split(total: int, fractions: Sequence[float]) -> list[int]:
    """Whole parts that add up to `total` exactly."""
    if not fractions:
        return []
    cuts = [round(total * fraction) for fraction in itertools.accumulate(fractions[:-1])]
    return [high - low for low, high in itertools.pairwise([0, *cuts, total])]


def yuan(fen: float) -> str:
    return f"{round(fen / 100):,}"
