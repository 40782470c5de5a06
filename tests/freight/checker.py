"""The rules of a route, written out plainly and sharing no code with the kernels. It knows the default presets only."""

import itertools
import math

from frostlane.freight.goods import identify

ODOUR_PAIRS = (
    ({"apple", "citrus"}, {"meat", "egg", "dairy"}),
    ({"apple", "pear"}, {"cabbage", "carrot", "celery", "onion", "potato"}),
    ({"green_onion"}, {"grape", "mushroom", "corn"}),
)


def metres(a, b):
    lat_a, lat_b, lon = math.radians(a.lat), math.radians(b.lat), math.radians(a.lon - b.lon)
    haversine = math.sin((lat_a - lat_b) / 2) ** 2 + math.cos(lat_a) * math.cos(lat_b) * math.sin(lon / 2) ** 2
    return round(1.22 * 2 * 6_371_008.8 * math.asin(math.sqrt(haversine)))


def places(truck, stops):
    visited = [stop.cargo.origin if stop.action == "pickup" else stop.cargo.destination for stop in stops]
    return [truck.location, *visited, *([truck.heading_to or truck.location] if truck.must_return else [])]


def distance(truck, stops):
    return sum(itertools.starmap(metres, itertools.pairwise(places(truck, stops))))


def harms(a, b, same_compartment):
    """Whether something about `a` forbids `b`."""
    of_a, of_b = identify(a.goods), identify(b.goods)
    kinds_a, kinds_b = (goods.categories if goods else set() for goods in (of_a, of_b))
    if a.whole_truck or (a.halal and not b.halal and of_b and of_b.pork):
        return True
    if ("toxic" in kinds_a and kinds_b & {"food", "medicine"}) or ("medicine" in kinds_a and "food" in kinds_b):
        return True
    if not same_compartment or a.mixing_override or b.mixing_override or a.goods == b.goods:
        return False
    if not of_a or not of_b:
        return True
    if (a.sealed and of_a.frozen) or (b.sealed and of_b.frozen):
        return False
    return bool(
        (of_a.makes_ethylene and of_b.ethylene_sensitive and not of_b.makes_ethylene)
        or (of_a.families & {"durian", "fresh_fish"} and of_b.absorbs_odour)
        or any(of_a.families & first and of_b.families & second for first, second in ODOUR_PAIRS)
    )


def is_late(truck, stops, now):
    time, since_break, since_rest = max(truck.available_from, now).timestamp(), 0, 0
    for (a, b), stop in itertools.zip_longest(itertools.pairwise(places(truck, stops)), stops):
        km = metres(a, b) / 1000
        to_drive = round(3600 * (min(km, 10) / 35 + max(0, km - 10) / 60))
        while to_drive:
            if since_rest == 10 * 3600 and truck.drivers == 1:
                time, since_break, since_rest = time + 8 * 3600, 0, 0
            if since_break == 4 * 3600:
                time, since_break = time + 20 * 60, 0
            stretch = min(to_drive, 4 * 3600 - since_break, 10 * 3600 - since_rest if truck.drivers == 1 else math.inf)
            time, since_break, since_rest = time + stretch, since_break + stretch, since_rest + stretch
            to_drive -= stretch
        if stop:
            one = stop.cargo
            opens, closes = (
                (one.pickup_from, one.pickup_to) if stop.action == "pickup" else (one.deliver_from, one.deliver_by)
            )
            wait = max(0, opens.timestamp() - time) if opens else 0
            since_break, since_rest = since_break * (wait < 20 * 60), since_rest * (wait < 8 * 3600)
            if closes and time + wait > closes.timestamp():
                return True
            time += wait + 3600
    return time > truck.available_to.timestamp()


def broken_rules(truck, stops, now):
    """The codes of the rules that a route with no done stops breaks."""
    broken, aboard = {"time"} if is_late(truck, stops, now) else set(), {}
    for stop in stops:
        if stop.action == "delivery":
            assert aboard.pop(stop.cargo.id).compartment == stop.compartment
            continue
        aboard[stop.cargo.id] = stop
        hold = truck.compartments[stop.compartment]
        inside = [other.cargo for other in aboard.values() if other.compartment == stop.compartment]
        for code, name, limit in (
            ("weight", "weight_kg", hold.payload_kg),
            ("volume", "volume_l", hold.volume_l),
            ("pallets", "pallets", hold.pallets),
        ):
            if limit is not None and sum(getattr(one, name) or 0 for one in inside) > limit:
                broken.add(code)
        ranges = [hold.temp, *(one.temp for one in inside)]
        if any(a.min_c > b.max_c for a in ranges for b in ranges if a.min_c is not None and b.max_c is not None):
            broken.add("temperature")
        if any(
            harms(a.cargo, b.cargo, a.compartment == b.compartment)
            for a, b in itertools.permutations(aboard.values(), 2)
        ):
            broken.add("goods")
    assert not aboard
    return broken
