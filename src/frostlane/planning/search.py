"""Runs chains of ruin and recreate on every core until time or iterations are up."""

import functools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from frostlane._compiled import in_threads, thread_count
from frostlane.errors import InputError
from frostlane.freight.kernels.layout import Routes
from frostlane.planning.chain import TRUCKS_IN_A_LARGE_PLAN, Chain
from frostlane.planning.market import Model, prepare
from frostlane.text import Text

DEFAULT_SECONDS = 5.0
MOST_SECONDS = 24 * 3600
REPEATABLE_CHAINS = 4
MEETINGS = 8
"""How often in a run, at least, the chains learn from each other."""
_ROUND_SECONDS = 0.2
_BATCH_SECONDS = 0.004


@dataclass(frozen=True, slots=True, kw_only=True)
class Effort:
    """When to stop: at whichever limit comes first, and after five seconds if there is none.

    With `iterations` alone, the same `seed` gives the same plan whatever the number of cores.
    """

    seconds: float | None = None
    iterations: int | None = None
    """Of each chain."""
    seed: int = 0
    chains: int | None = None
    """Searches that run side by side: one per core, or four when there is no time limit."""

    def __post_init__(self) -> None:
        if self.seconds is not None and not 0 <= self.seconds <= MOST_SECONDS:
            raise InputError(Text("The time to plan must be from 0 to %(most)s seconds.", most=MOST_SECONDS))
        if min(self.iterations or 0, self.seed) < 0:
            raise InputError(Text("Iterations and the seed cannot be negative."))
        if self.chains is not None and not 1 <= self.chains <= 1024:
            raise InputError(Text("The number of chains must be from 1 to 1024."))


@dataclass(frozen=True, slots=True)
class Found:
    routes: Routes
    iterations: int
    interrupted: bool


Watcher = Callable[[float, Routes], bool]
"""Told how far the search is, from 0 to 1, and the best routes so far. It returns True to stop the search."""


class _Pace:
    """Turns the limits into a chain's progress, and into batches short enough to stop between."""

    def __init__(self, effort: Effort, loads: int, started: float) -> None:
        self.started, self.stopping = started, threading.Event()
        unlimited = effort.seconds is None and effort.iterations is None
        self.seconds = DEFAULT_SECONDS if unlimited else effort.seconds
        # A small problem is solved long before its time is up.
        self.iterations = 2000 + 400 * loads**2 if effort.iterations is None else effort.iterations
        self.rounds = MEETINGS * (8 if self.seconds is None else 1 + int(self.seconds / MEETINGS / _ROUND_SECONDS))

    def progress(self, chain: Chain) -> float:
        by_steps = chain.steps / self.iterations if self.iterations else 1.0
        if self.seconds is None:
            return by_steps
        return max(by_steps, (time.perf_counter() - self.started) / self.seconds if self.seconds else 1.0)

    def run(self, chain: Chain, until: float, most_steps: int) -> None:
        last_step = min(self.iterations, chain.steps + most_steps)
        with chain.lock:
            while (progress := self.progress(chain)) < until and chain.steps < last_step and not self.stopping.is_set():
                steps = min(1 + self.iterations // 256, 200, last_step - chain.steps)
                if self.seconds is not None:
                    rate = chain.steps / max(1e-6, time.perf_counter() - self.started)
                    steps = min(steps, 4 + int(rate * min(_BATCH_SECONDS, self.seconds / 200)))
                chain.advance(progress, steps)


def search(model: Model, effort: Effort, watch: Watcher | None = None, started: float | None = None) -> Found:
    """The best routes that can be found. Ctrl-C ends the search early, and loses nothing."""
    pace = _Pace(effort, len(model.prices), time.perf_counter() if started is None else started)
    if not len(model.prices) or not len(model.rows):
        return Found(model.routes, 0, False)
    market, prizes = prepare(model)
    if not prizes.any():
        return Found(model.routes, 0, False)
    count = effort.chains or (REPEATABLE_CHAINS if pace.seconds is None else thread_count())
    chains = [Chain(market, prizes, model.routes, seed) for seed in np.random.SeedSequence(effort.seed).spawn(count)]
    in_threads(Chain.start, chains)
    try:
        interrupted = _run_rounds(chains, pace, watch)
    except KeyboardInterrupt:
        interrupted = True
    pace.stopping.set()
    for chain in chains:
        # After Ctrl-C, a chain may still be finishing its batch on another thread.
        with chain.lock:
            pass
    return Found(_leader(chains).finish(), sum(chain.steps for chain in chains), interrupted)


def _leader(chains: list[Chain]) -> Chain:
    return min(chains, key=lambda chain: chain.best)


def _meet(chains: list[Chain], progress: float) -> None:
    first, *others = chains
    for other in others:
        first.learn_from(other, progress)
    for other in others:
        other.learn_from(first, progress)


def _run_round(chains: list[Chain], pace: _Pace, until: float) -> None:
    """In a large plan the chains change different trucks, so their gains add up if they meet before they overlap."""
    while min(map(pace.progress, chains)) < until:
        trucks = int(chains[0].tally["used"])
        large = len(chains) > 1 and trucks >= TRUCKS_IN_A_LARGE_PLAN and all(chain.annealing for chain in chains)
        most_steps = trucks if large else pace.iterations
        in_threads(functools.partial(pace.run, until=until, most_steps=most_steps), chains)
        if large:
            _meet(chains, until)


def _run_rounds(chains: list[Chain], pace: _Pace, watch: Watcher | None) -> bool:
    """True if the watcher stopped them."""
    for done in range(1, pace.rounds + 1):
        until = done / pace.rounds
        _run_round(chains, pace, until)
        if watch and watch(until, _leader(chains).search.best) and done < pace.rounds:
            return True
        if done % (pace.rounds // MEETINGS) == 0 and done < pace.rounds:
            _meet(chains, until)
    return False
