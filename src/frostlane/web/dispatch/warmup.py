"""Compiling the kernels that pages and the worker use, so that no visitor waits for them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from frostlane.freight import route
from frostlane.freight.listings import Cargo, Compartment, PastDeal, Place, Store, TempRange, Truck
from frostlane.matching import reasons
from frostlane.matching.board import Board
from frostlane.matching.preference import Preference
from frostlane.matching.results import Want


def warm_up(preference: Preference | None = None) -> None:
    """Run a tiny made-up market through every kind of search. It needs no database.

    A given model gets a made-up deal, so it must be a copy that is thrown away.
    """
    now, here, there, cold = (
        datetime.now(UTC),
        Place("郑州市", 34.7, 113.6, code="410100"),
        Place("B", 30.6, 114.3),
        TempRange(-25, -18),
    )
    later = now + timedelta(days=5)
    common: dict[str, Any] = {"id": "1", "company": "partner 1"}
    cargo = Cargo(
        id="1", company="shipper 1", origin=here, destination=there, goods="冻鱼", weight_kg=1000, temp=cold,
        pickup_from=now, pickup_to=later, store_from=later.date(), store_to=later.date(),
    )  # fmt: skip
    holds = (Compartment(payload_kg=2000, temp=cold),)
    truck = Truck(location=here, compartments=holds, available_from=now, available_to=later, **common)
    store = Store(location=there, temp=cold, pallets=9, available_from=now.date(), available_to=later.date(), **common)
    board = Board(now, preference=preference)
    board.preference.add(
        PastDeal(booked_at=now, shipper="shipper 1", partner="partner 1", origin=here, destination=there)
    )
    board.add([cargo, replace(cargo, id="2", weight_kg=3000), truck, store])
    board.advance(now + timedelta(hours=1))
    for want in Want:
        board.near_misses(want, "1")
        board.suited(want, "1", 1)
        reasons.explain(board.matches(want, "1"), board)
    route.insert(cargo, truck, board.roads, now)
