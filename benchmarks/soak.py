"""Mixed load on a site of its own, on loopback: `python -m benchmarks.soak --minutes 30`.

Made-up companies post, browse, bargain, book, deliver, rate and plan, through the API and the pages. It reports the
server's memory, every answer by status, and any acknowledged write that is not in the database at the end. It exits 1
on a 500, a traceback in the server's log, or a lost write. If FROSTLANE_DATABASE_URL names a server on this machine,
it makes a database of its own there.
"""

import argparse
import http.client
import itertools
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from scripts.databases import fresh_database
from scripts.sample_bodies import cargo_body, store_body, truck_body
from scripts.site_process import SiteProcess

CITIES = ["郑州", "武汉", "长沙", "西安", "济南", "合肥", "南京", "石家庄", "太原", "南昌"]
COMPANIES = 40
OPEN_LISTINGS = 150
MOST_ROUNDS = 1_000_000
SAMPLES = 10

_ACCOUNTS = f"""
import json
from django.test import Client
for number in range({COMPANIES}):
    roles = dict(verified=True, ships=True, carries=True, stores=True)
    user = User.objects.create_user(f"user{{number}}", company=Company.objects.create(name=f"Firm {{number}}", **roles))
    browser = Client()
    browser.force_login(user)
    print(json.dumps([ApiToken.objects.issue(user, "soak"), browser.session.session_key]))
"""
_STORED = """
import json
ids = lambda rows, column="pk": list(rows.values_list(column, flat=True))
print(json.dumps({
    "cargo": ids(Cargo.objects), "trucks": ids(Truck.objects), "stores": ids(Store.objects),
    "offers": ids(Offer.objects), "deals": ids(Deal.objects), "ratings": ids(Rating.objects, "deal"),
}))
"""


@dataclass(frozen=True)
class Account:
    token: str
    session: str


@dataclass
class Tally:
    answers: Counter[str] = field(default_factory=Counter)
    acknowledged: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    lock: threading.Lock = field(default_factory=threading.Lock)


class Refused(Exception):
    """The rest of this round depends on a step that did not succeed."""


class Trader:
    """One client, which plays a different shipper and carrier in each round."""

    def __init__(self, site: SiteProcess, accounts: list[Account], tally: Tally, seed: int) -> None:
        self._site, self._accounts, self._tally, self._random = site, accounts, tally, random.Random(seed)
        self._open: list[tuple[Account, str]] = []

    def _ask(self, account: Account, method: str, path: str, body: object = None) -> Any:
        cookie = {"Cookie": f"sessionid={account.session}"} if path.startswith("/") else {}
        try:
            status, content = self._site.call(account.token, method, path, body, cookie)
        except OSError, http.client.HTTPException:
            status, content = 0, None
        code = content.get("code", "") if status >= 400 and isinstance(content, dict) else ""
        with self._tally.lock:
            self._tally.answers[f"{status} {code}".strip() if status else "no answer"] += 1
        if not 200 <= status < 300:
            raise Refused
        return content

    def _acknowledge(self, table: str, key: int) -> int:
        with self._tally.lock:
            self._tally.acknowledged[table].add(key)
        return key

    def _create(self, account: Account, table: str, body: object) -> int:
        return self._acknowledge(table, self._ask(account, "POST", table, body)["id"])

    def _post(self, account: Account, kind: str, body: object) -> int:
        key = self._create(account, kind, body)
        self._open.append((account, f"{kind}/{key}"))
        return key

    def _deal(self, shipper: Account, carrier: Account, pair: dict[str, int]) -> None:
        if self._random.random() < 0.5:
            deal = self._create(shipper, "deals", pair)
        else:
            offer = self._create(carrier, "offers", pair | {"price_fen": self._random.randrange(2000, 6000) * 100})
            deal = self._acknowledge("deals", self._ask(shipper, "POST", f"offers/{offer}/accept")["id"])
        self._ask(carrier, "GET", f"/deals/{deal}/")
        if self._random.random() < 0.2:
            self._ask(shipper, "POST", f"deals/{deal}/cancel", {"reason": "Plans changed"})
            return
        for step in ("pickup", "deliver"):
            self._ask(carrier, "POST", f"deals/{deal}/{step}", {"temp_c": -20})
        self._ask(shipper, "POST", f"deals/{deal}/ratings", {"stars": self._random.randint(1, 5)})
        self._acknowledge("ratings", deal)

    def _round(self) -> None:
        # Closing the oldest keeps the board at one size, so that growth in memory would be a leak.
        while len(self._open) > OPEN_LISTINGS:
            account, listing = self._open.pop(0)
            self._ask(account, "POST", f"{listing}/close")
        shipper, carrier = self._random.sample(self._accounts, 2)
        origin, destination = self._random.sample(CITIES, 2)
        weight_kg = self._random.randrange(1, 12) * 1000
        cargo = self._post(shipper, "cargo", cargo_body(origin=origin, destination=destination, weight_kg=weight_kg))
        truck = self._post(carrier, "trucks", truck_body(location=origin))
        self._ask(shipper, "GET", f"cargo/{cargo}/matches")
        self._ask(carrier, "GET", f"trucks/{truck}/near-misses")
        pages = ["/", "/cargo/", "/trucks/", f"/cargo/{cargo}/", "/inbox/", "/deals/", "/dashboard/", "/export/cargo/"]
        for page in self._random.sample(pages, 2):
            self._ask(shipper, "GET", page)
        luck = self._random.random()
        if luck < 0.7:
            self._deal(shipper, carrier, {"cargo_id": cargo, "truck_id": truck})
        elif luck < 0.8:
            self._post(carrier, "stores", store_body(location=destination))
        elif luck < 0.81:
            self._ask(carrier, "POST", "plans", {"cargo": [cargo], "trucks": [truck], "seconds": 1})

    def trade(self, finished: threading.Event, pause: float) -> None:
        for _ in range(MOST_ROUNDS):
            try:
                self._round()
            except Refused:
                finished.wait(0.2)
            if finished.wait(pause):
                return


def _memory_mb(site: SiteProcess) -> int:
    total = 0
    for process in site.family():
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total >> 20


def _watch(site: SiteProcess, tally: Tally, seconds: float, kills: int) -> None:
    began, kill_at = time.monotonic(), {SAMPLES * kill // (kills + 1) for kill in range(1, kills + 1)}
    print("minute  requests  resident memory, summed over processes")
    for sample in range(1, SAMPLES + 1):
        time.sleep(seconds / SAMPLES)
        with tally.lock:
            requests = tally.answers.total()
        print(f"{(time.monotonic() - began) / 60:6.1f}  {requests:8,}  {_memory_mb(site):,} MB", flush=True)
        if sample in kill_at:
            site.kill()
            site.start()
            print("        killed every process, and started again")


def _report(site: SiteProcess, tally: Tally) -> bool:
    stored = json.loads(site.python(_STORED))
    lost = {table: sorted(keys - set(stored[table])) for table, keys in tally.acknowledged.items()}
    print("Answers:", ", ".join(f"{status}: {count:,}" for status, count in sorted(tally.answers.items())))
    print("Acknowledged:", ", ".join(f"{len(keys):,} {table}" for table, keys in sorted(tally.acknowledged.items())))
    print("Lost:", {table: keys for table, keys in lost.items() if keys} or "nothing")
    faulty = "Traceback" in site.output or any(status.startswith("500") for status in tally.answers)
    if faulty:
        print("The server's log:", *itertools.islice(site.output.splitlines(), 300), sep="\n")
    return bool(tally.acknowledged["deals"]) and not faulty and not any(lost.values())


def soak(minutes: float, clients: int, pause: float, kills: int) -> bool:
    with ExitStack() as stack:
        server = os.environ.get("FROSTLANE_DATABASE_URL", "")
        if server and urlsplit(server).hostname not in ("127.0.0.1", "localhost", "::1"):
            sys.exit("Unset FROSTLANE_DATABASE_URL, or point it at a database server on this machine.")
        variables = {
            "FROSTLANE_DATABASE_URL": server and stack.enter_context(fresh_database(server)),
            "FROSTLANE_SMTP_URL": "",
            "FROSTLANE_URL": "",
        }
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        site = stack.enter_context(closing(SiteProcess(folder, "serve", variables))).start()
        accounts = [Account(*json.loads(line)) for line in site.python(_ACCOUNTS).splitlines()]
        tally, finished = Tally(), threading.Event()
        with ThreadPoolExecutor(clients) as pool:
            traders = [Trader(site, accounts, tally, seed) for seed in range(clients)]
            trading = [pool.submit(trader.trade, finished, pause) for trader in traders]
            try:
                _watch(site, tally, minutes * 60, kills)
            finally:
                finished.set()
            for each in trading:
                each.result()
        return _report(site, tally)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--pause", type=float, default=0.2, help="seconds between a client's rounds of 12 requests")
    parser.add_argument("--kills", type=int, default=0, choices=range(SAMPLES), help="times to kill -9 the server")
    sys.exit(0 if soak(**vars(parser.parse_args())) else 1)
