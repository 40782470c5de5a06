"""Bodies for posting listings through the API. By default the cargo fits the truck and the store."""

from datetime import UTC, datetime, timedelta
from typing import Any


def _day(ahead: int) -> str:
    return (datetime.now(UTC).date() + timedelta(days=ahead)).isoformat()


def cargo_body(**changes: Any) -> dict[str, Any]:
    load = {"goods": "速冻水饺", "weight_kg": 4000, "pallets": 4, "temp_max_c": -18, "price_fen": 380_000}
    times = {"pickup_from": f"{_day(2)}T08:00", "pickup_to": f"{_day(2)}T18:00"}
    return {"origin": "郑州", "destination": "武汉", **load, **times, **changes}


def truck_body(**changes: Any) -> dict[str, Any]:
    hold = {"payload_kg": 12_000, "pallets": 16, "temp_min_c": -25, "temp_max_c": 15}
    times = {"available_from": f"{_day(2)}T06:00", "available_to": f"{_day(7)}T00:00"}
    return {"location": "郑州", "compartments": [hold], "price_per_km_fen": 600, **times, **changes}


def store_body(**changes: Any) -> dict[str, Any]:
    room = {"pallets": 200, "temp_min_c": -25, "temp_max_c": -18, "price_per_pallet_day_fen": 350}
    return {"location": "武汉", "available_from": _day(0), "available_to": _day(60), **room, **changes}
