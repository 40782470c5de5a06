"""The matches endpoint under load on loopback, while listings are posted and booked."""

import asyncio
import itertools
import json
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

CONNECTIONS = 16
ROUNDS_PER_SECOND = 2
PASSES = 5


class Client:
    """One kept-alive connection. A full HTTP library would take a large share of the two cores from the server."""

    def __init__(self, port: int, token: str) -> None:
        self._port, self._token = port, token

    async def __aenter__(self) -> Client:
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port, limit=1 << 20)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._writer.close()

    async def send(self, path: str, body: object = None) -> bytes:
        data = b"" if body is None else json.dumps(body, default=str).encode()
        self._writer.write(
            f"{'POST' if data else 'GET'} /api/v1/{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Authorization: Bearer {self._token}\r\nContent-Length: {len(data)}\r\n\r\n".encode()
            + data
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        answer = await self._reader.readexactly(int(head.lower().split(b"content-length: ")[1].split(b"\r")[0]))
        if head[9:10] != b"2":
            raise RuntimeError(f"{path}: {head[9:12].decode()} {answer.decode()}")
        return answer


async def _read(port: int, token: str, paths: Iterator[str], until: float, times: list[float]) -> None:
    async with Client(port, token) as client:
        while (started := time.perf_counter()) < until:
            await client.send(next(paths))
            times.append(time.perf_counter() - started)


async def _trade(port: int, tokens: dict[str, str], until: float, counts: Counter[str]) -> None:
    """Post a truck and two loads that each fill it, book one, and see that the other no longer finds the truck.

    They are far from the seeded market, so the truck is among the other load's matches for as long as it is free.
    """
    start = datetime.now(UTC) + timedelta(days=1)
    hold = {"payload_kg": 10_000, "temp_min_c": -25, "temp_max_c": 0}
    truck = {"location": "喀什市", "compartments": [hold], "price_per_km_fen": 500}
    truck |= {"available_from": start, "available_to": start + timedelta(hours=20)}
    cargo = {"origin": "喀什市", "destination": "阿克苏市", "goods": "冻鱼", "weight_kg": 10_000}
    cargo |= {"pickup_from": start, "pickup_to": start + timedelta(hours=2)}
    async with Client(port, tokens["shipper"]) as shipper, Client(port, tokens["carrier"]) as carrier:
        waiting = json.loads(await shipper.send("cargo", cargo))["id"]

        async def finds(truck_id: int) -> bool:
            # A new connection may reach any of the server's processes.
            async with Client(port, tokens["shipper"]) as asker:
                return truck_id in [
                    one["id"] for one in json.loads(await asker.send(f"cargo/{waiting}/matches"))["items"]
                ]

        while (started := time.perf_counter()) < until:
            truck_id = json.loads(await carrier.send("trucks", truck))["id"]
            cargo_id = json.loads(await shipper.send("cargo", cargo))["id"]
            counts["new_truck_missed"] += not await finds(truck_id)
            await shipper.send("deals", {"cargo_id": cargo_id, "truck_id": truck_id})
            counts["full_truck_shown"] += await finds(truck_id)
            counts["bookings"] += 1
            await asyncio.sleep(started + 1 / ROUNDS_PER_SECOND - time.perf_counter())


async def _measure(port: int, tokens: dict[str, str], paths: Iterator[str], seconds: float, trading: bool) -> dict:
    times: list[float] = []
    counts: Counter[str] = Counter()
    started = time.perf_counter()
    readers = [_read(port, tokens["dispatcher"], paths, started + seconds, times) for _ in range(CONNECTIONS)]
    await asyncio.gather(*readers, *([_trade(port, tokens, started + seconds, counts)] if trading else []))
    times.sort()
    middle, tail = (1000 * times[len(times) * percent // 100] for percent in (50, 99))
    return {"requests_per_s": round(len(times) / seconds), "median_ms": middle, "p99_ms": tail, **counts}


def run(port: int, tokens: dict[str, str], size: int, seconds: float) -> list[dict[str, Any]]:
    addresses = [f"{kind}/{1 + number}/matches" for kind in ("cargo", "trucks") for number in range(size)]
    random.Random(0).shuffle(addresses)
    matches = itertools.cycle(addresses)
    asyncio.run(_measure(port, tokens, matches, 2, trading=False))
    cases = {
        "Empty endpoint": (itertools.repeat("empty"), seconds / 3, False),
        "Matches, while posting and booking": (matches, seconds, True),
        "Matches": (matches, seconds / 3, False),
        "Empty endpoint that checks the token": (itertools.repeat("empty-behind-token"), seconds / 3, False),
    }
    # The cases take turns, so that a machine whose speed drifts treats them alike.
    passes = [{name: asyncio.run(_measure(port, tokens, *case)) for name, case in cases.items()} for _ in range(PASSES)]
    return [{"case": name, **_summary(name, passes)} for name in cases]


def _summary(name: str, passes: list[dict[str, dict]]) -> dict[str, Any]:
    """The median of each rate and time, and the sum of each count."""
    shares = [100 * each[name]["requests_per_s"] / each["Empty endpoint"]["requests_per_s"] for each in passes]
    figures = {key: [each[name][key] for each in passes] for key in passes[0][name]}
    return {
        **{key: (statistics.median if key.endswith(("_s", "_ms")) else sum)(some) for key, some in figures.items()},
        "percent_of_empty": f"{statistics.median(shares):.1f} ({min(shares):.1f} to {max(shares):.1f})",
    }
