"""The server is killed while people are booking."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.web.builders import at
from tests.web.live import tokens_for

pytestmark = pytest.mark.live

TRUCKS, ROOM_FOR, BOOKERS, KILLED_AFTER = 60, 3, 8, (10, 25, 15)
TRUCK = {
    "location": "郑州", "available_from": at(1, 7), "available_to": at(4, 0), "price_per_km_fen": 600,
    "compartments": [{"payload_kg": 5000 * ROOM_FOR, "temp_min_c": -25, "temp_max_c": 15}],
}  # fmt: skip
CARGO = {
    "origin": "郑州", "destination": "武汉", "goods": "速冻水饺", "weight_kg": 5000, "pickup_from": at(1, 8),
    "pickup_to": at(1, 14), "price_fen": 200_000,
}  # fmt: skip
STORED = """
import json
print(json.dumps({
    "deals": list(Deal.objects.values_list("pk", "cargo", "truck")),
    "stops": list(BookedStop.objects.values_list("cargo", "truck")),
    "off_the_board": list(Cargo.objects.filter(wants_truck=False).values_list("pk", flat=True)),
    "events": list(Event.objects.values_list("deal", flat=True)),
}))
"""


def book_until_killed(site, shipper, trucks, enough):
    """Rivals fill one truck after another. Returns the bookings that the server acknowledged before it was killed."""
    acknowledged, time_to_kill = [], threading.Event()

    def book():
        try:
            for truck in trucks:
                cargo = site.call(shipper, "POST", "cargo", CARGO)[1]["id"]
                status, answer = site.call(shipper, "POST", "deals", {"cargo_id": cargo, "truck_id": truck})
                assert status == 201 or answer["code"] == "does_not_fit", answer
                if status == 201:
                    acknowledged.append([answer["id"], cargo, truck])
                if len(acknowledged) >= enough:
                    time_to_kill.set()
        except OSError, http.client.HTTPException:
            return "cut off"
        finally:
            time_to_kill.set()

    with ThreadPoolExecutor(BOOKERS) as pool:
        bookers = [pool.submit(book) for _booker in range(BOOKERS)]
        time_to_kill.wait(120)
        site.kill()
        assert [booker.result() for booker in bookers] == ["cut off"] * BOOKERS
    return acknowledged


def test_after_kill_9_every_acknowledged_booking_is_there_and_nothing_is_oversold(new_site):
    site = new_site(FROSTLANE_RATE_LIMITS="0").start("--workers", 2)
    shipper, carrier = tokens_for(site, "shipper", "carrier")
    trucks = [site.call(carrier, "POST", "trucks", TRUCK)[1]["id"] for _truck in range(TRUCKS)]
    acknowledged = []
    for enough in KILLED_AFTER:
        # From the truck that was being filled, so that a half-written booking would meet new ones.
        acknowledged += book_until_killed(site, shipper, trucks[max(0, len(acknowledged) // ROOM_FOR - 1) :], enough)
        site.start("--workers", 2)
    stored = json.loads(site.python(STORED))
    deals = stored["deals"]
    assert len(acknowledged) >= sum(KILLED_AFTER) and all(booking in deals for booking in acknowledged)
    assert max([truck for _pk, _cargo, truck in deals].count(truck) for truck in trucks) == ROOM_FOR
    assert sorted(stored["stops"]) == sorted([cargo, truck] for _pk, cargo, truck in deals * 2)
    assert sorted(stored["off_the_board"]) == sorted(cargo for _pk, cargo, _truck in deals)
    assert sorted(stored["events"]) == sorted(pk for pk, _cargo, _truck in deals)
    assert site.call(carrier, "GET", "deals")[1]["count"] == len(deals)
