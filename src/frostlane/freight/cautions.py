"""What a dispatcher should know about a route that breaks no rule."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from frostlane.freight import mixing
from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo, Truck
from frostlane.freight.names import goods_name, place_name
from frostlane.freight.rules import Caution, Rules
from frostlane.freight.schedules import Visit
from frostlane.text import Text


def for_route(truck: Truck, visits: Sequence[Visit], rules: Rules) -> Iterator[Caution]:
    cargo = {visit.stop.cargo.id: visit.stop.cargo for visit in visits}
    delivered_at = {visit.stop.cargo.id: row for row, visit in enumerate(visits)}
    told: set[tuple[str, tuple[str, ...]]] = set()
    for row, visit in enumerate(visits[:-1]):
        aboard = [cargo[id] for load in visit.loads for id in load.cargo_ids]
        found = list(_lost_green_channel(truck, aboard, rules)) if visits[row + 1].distance_m else []
        if visit.stop.action == "pickup":
            beside = [cargo[id] for id in visit.loads[visit.stop.compartment].cargo_ids[:-1]]
            later = delivered_at[visit.stop.cargo.id]
            # Loads that come off at one place can come off in any order.
            behind = [one for one in beside if any(v.distance_m for v in visits[delivered_at[one.id] + 1 : later + 1])]
            found += [_blocked(one, visit.stop.cargo) for one in behind]
            found += _overridden(visit.stop.cargo, beside)
            found += _unchecked(visit.stop.cargo, aboard)
        for caution in found:
            if (caution.code, caution.cargo_ids) not in told:
                told.add((caution.code, caution.cargo_ids))
                yield caution


def _blocked(behind: Cargo, in_front: Cargo) -> Caution:
    text = Text(
        "%(behind)s comes off at %(place)s, but %(in_front)s is loaded after it and stays aboard. Leave a way through.",
        behind=goods_name(behind.goods),
        place=place_name(behind.destination),
        in_front=goods_name(in_front.goods),
    )
    return Caution("blocked", (behind.id, in_front.id), text)


def _overridden(cargo: Cargo, beside: Sequence[Cargo]) -> Iterator[Caution]:
    for other in beside:
        if cargo.mixing_override or other.mixing_override:
            waived = mixing.conflicts(replace(cargo, mixing_override=False), replace(other, mixing_override=False))
            if len(waived) > len(mixing.conflicts(cargo, other)):
                text = Text(
                    "%(a)s and %(b)s share a compartment only by override.",
                    a=goods_name(cargo.goods),
                    b=goods_name(other.goods),
                )
                yield Caution("override", (other.id, cargo.id), text)


def _unchecked(cargo: Cargo, aboard: Sequence[Cargo]) -> Iterator[Caution]:
    if any(one.goods != cargo.goods for one in aboard):
        for one in aboard:
            if identify(one.goods) is None:
                text = Text(
                    "%(goods)s is not in the goods table, so what rides with it is not checked.",
                    goods=goods_name(one.goods),
                )
                yield Caution("unchecked", (one.id,), text)


def _lost_green_channel(truck: Truck, aboard: Sequence[Cargo], rules: Rules) -> Iterator[Caution]:
    """绿通: a truck nearly full of fresh produce pays no tolls in China, unless anything else is aboard."""
    produce = [one for one in aboard if (goods := identify(one.goods)) and goods.fresh_produce]
    if not 0 < len(produce) < len(aboard) or produce[0].origin.zone not in ("Asia/Shanghai", "Asia/Urumqi"):
        return
    fill = sum(one.weight_kg for one in produce) / max(1, truck.payload_kg)
    volumes = [compartment.volume_l for compartment in truck.compartments]
    if all(volumes):
        fill = max(fill, sum(one.volume_l or 0 for one in produce) / sum(filter(None, volumes)))
    if fill >= rules.green_channel_fill:
        for other in aboard:
            if other not in produce:
                text = Text(
                    "With %(goods)s aboard, this load of fresh produce loses the 绿通 toll exemption.",
                    goods=goods_name(other.goods),
                )
                yield Caution("green_channel", (other.id,), text)
