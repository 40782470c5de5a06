"""The open listings, and the best matches for any one of them.

Rules filter first. What is left is ranked by its score for the job itself, plus what past deals say about the company.
"""

import copy
import itertools
import math
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from frostlane.freight import storage
from frostlane.freight.growing import grown
from frostlane.freight.kernels.layout import Records
from frostlane.freight.listings import Cargo, Listing, Store, Truck
from frostlane.freight.roads import Roads
from frostlane.freight.storage import Quote
from frostlane.matching import misses
from frostlane.matching.exposure import MOST_POINTS_GIVEN_UP, NEWCOMER_PLACE, PLACES_THAT_CAN_LEAD, FirstPlaces
from frostlane.matching.kernels import search
from frostlane.matching.kernels.points import POINTS_PER_STAR, PREFERENCE_POINTS, USUAL_STARS, with_history
from frostlane.matching.preference import Preference, Scores
from frostlane.matching.preference.kernels.combining import NOTHING_KNOWN
from frostlane.matching.results import Match, NearMiss, Trip, Want, wants_of
from frostlane.matching.shelf import Shelf, Slots
from frostlane.matching.stock import Stock
from frostlane.matching.transport import Transport

# What history can add to the score for a job: at most, at least, and for a company of which nothing is known.
_MOST_FOR_HISTORY = PREFERENCE_POINTS + POINTS_PER_STAR * (5 - USUAL_STARS)
_LEAST_FOR_HISTORY = POINTS_PER_STAR * (1 - USUAL_STARS)
_FOR_A_STRANGER = PREFERENCE_POINTS * NOTHING_KNOWN
# How far below the n-th best job to look. The second is always enough. The first nearly always is, and is quicker.
_DEPTHS = (_MOST_FOR_HISTORY - _FOR_A_STRANGER / 2, _MOST_FOR_HISTORY - _LEAST_FOR_HISTORY)
_SWEEP_EVERY = timedelta(minutes=1)


def company_of(listing: Listing) -> str:
    """A truck or store that names no company is its own."""
    return listing.company or ("" if isinstance(listing, Cargo) else listing.id)


def kind_of(want: Want) -> Literal["carrier", "store"]:
    return "carrier" if want.is_transport else "store"


class Board:
    """Listings can be put and removed one at a time, from any thread.

    A company's listings are not matched with each other, unless `in_house`.
    """

    def __init__(
        self, now: datetime, roads: Roads | None = None, preference: Preference | None = None, *, in_house: bool = False
    ) -> None:
        self.now = self._swept_at = now
        self.roads = roads or Roads()
        self.preference = preference or Preference.fit(())
        self._in_house = in_house
        self.lock = threading.RLock()
        """Each method takes it. Hold it to keep other threads from the listings over several calls."""
        self._clock_lock = threading.Lock()
        self._transport = Transport(self.roads, now)
        self._stock = Stock(self.roads)
        self._shelves: dict[Want, Shelf[Any]] = {
            Want.TRUCKS: self._transport.cargo,
            Want.LOADS: self._transport.trucks,
            Want.STORES: self._stock.cargo,
            Want.STOCK: self._stock.stores,
        }
        self._companies: dict[str, int] = {}
        self._company_in_preference = np.zeros(0, np.int64)
        self._first_places = FirstPlaces()

    def add(self, listings: Iterable[Listing]) -> None:
        """Put each listing up for all that it wants."""
        wanting: dict[Want, list[Listing]] = {}
        for listing in listings:
            for want in wants_of(listing):
                wanting.setdefault(want, []).append(listing)
        for want, some in wanting.items():
            self.put(want, some)

    def put(self, want: Want, listings: Sequence[Any]) -> None:
        """Add listings that want this, or replace those with the same ids."""
        if not listings:
            return
        putters: dict[Want, Callable[[Any, list[int]], None]] = {
            Want.TRUCKS: self._transport.put_cargo,
            Want.LOADS: self._transport.put_trucks,
            Want.STORES: self._stock.put_cargo,
            Want.STOCK: self._stock.put_stores,
        }
        with self.lock:
            putters[want](listings, [self._company_number(company_of(listing)) for listing in listings])

    def remove(self, want: Want, listing_id: str) -> None:
        with self.lock:
            self._first_places.forget(want, listing_id)
            if want is Want.LOADS:
                self._transport.remove_truck(listing_id)
            else:
                self._shelves[want].remove(listing_id)

    def get(self, want: Want, listing_id: str) -> Listing | None:
        with self.lock:
            slot = self._open_slot(want, listing_id)
            return None if slot is None else self._shelves[want].listings[slot]

    def count(self, want: Want) -> int:
        return len(self._shelves[want].slots)

    def advance(self, now: datetime) -> None:
        """Move the clock on. Nothing that has expired is shown from then on; once a minute it is also taken down."""
        # Not the board's lock, or every request would queue behind the searches twice.
        with self._clock_lock:
            self.now = max(self.now, now)
            if now - self._swept_at < _SWEEP_EVERY:
                return
            self._swept_at = now
        with self.lock:
            for want, shelf in self._shelves.items():
                for listing_id in shelf.expired(now.timestamp()):
                    self.remove(want, listing_id)
            self._transport.advance(now)

    def use(self, preference: Preference) -> None:
        with self.lock:
            self.preference, self._company_in_preference = preference, preference.indexes(list(self._companies))

    def repacked(self, roads: Roads) -> Board:
        """The same listings on a new board, for when the roads, the presets or the goods table have changed."""
        with self.lock:
            board = Board(self.now, roads, self.preference, in_house=self._in_house)
            board._first_places = copy.deepcopy(self._first_places)
            listings = {want: list(shelf.listings.values()) for want, shelf in self._shelves.items()}
        for want, some in listings.items():
            board.put(want, some)
        return board

    def note_first(self, want: Want, listing_id: str, first_id: str) -> None:
        """Remember which match led a listing's list, so that it is less likely to lead the next one's."""
        with self.lock:
            if listing_id in self._shelves[want].slots:
                self._first_places.note(want, listing_id, first_id)

    def matches(self, want: Want, listing_id: str, n: int = 20, hidden: Collection[str] = ()) -> list[Match]:
        """The n listings that fit with the highest scores, best first. Empty for a listing that is not on the board.

        Two places may go to another good match: the first, when the best already leads other lists, and the fifth,
        when no newcomer is among the first five.
        """
        with self.lock:
            slot = self._open_slot(want, listing_id)
            if slot is None or n < 1:
                return []
            ranked, newcomer = self._ranked(want, slot, max(n, PLACES_THAT_CAN_LEAD), hidden)
            if not ranked:
                return []
            if newcomer is not None and newcomer >= NEWCOMER_PLACE:
                _promote(ranked, newcomer, NEWCOMER_PLACE - 1)
            ids_and_scores = [(match.listing.id, match.score) for match in ranked[:PLACES_THAT_CAN_LEAD]]
            _promote(ranked, self._first_places.leader(want, listing_id, ids_and_scores), 0)
            return ranked[:n]

    def suited(self, want: Want, listing_id: str, n: int, hidden: Collection[str] = ()) -> list[Listing]:
        """The n listings whose owners would most like to hear of this one.

        Those are its own best matches, except for a truck: its best load may be far off and pay well, whereas the
        shippers whom it suits are near it. No carrier hears of a load that would not pay.
        """
        with self.lock:
            slot = self._open_slot(want, listing_id)
            if slot is None or want is not Want.LOADS:
                found = self.matches(want, listing_id, n, hidden)
                return [match.listing for match in found if not replace(match, want=want.opposite).would_not_pay]
            slots, points, *_ = self._transport.suited(slot, self._barred(want, slot, hidden), n)
            return [self._pair(want, slot, other)[0] for other in slots[self._best_first(want, slots, points)[:n]]]

    def near_misses(self, want: Want, listing_id: str, n: int = 10, hidden: Collection[str] = ()) -> list[NearMiss]:
        """The nearest listings, at any distance, that break exactly one rule."""
        with self.lock:
            slot = self._open_slot(want, listing_id)
            if slot is None or n < 1:
                return []
            barred = self._barred(want, slot, hidden)
            if want.is_transport:
                slots, nearness, *_ = self._transport.nearest_misses(want, slot, barred, n)
                slots = slots[self._best_first(want, slots, nearness)]
            else:
                slots = self._stock.nearest_first(want, slot)
                slots = slots[search.allowed(barred, slots)]
            pairs = (self._pair(want, slot, other) for other in slots)
            return misses.first_among(pairs, want, n, self.roads, self.now)

    def _open_slot(self, want: Want, listing_id: str) -> int | None:
        shelf = self._shelves[want]
        slot = shelf.slots.get(listing_id)
        return slot if slot is not None and shelf.until[slot] >= self.now.timestamp() else None

    def _company_number(self, company: str) -> int:
        if company not in self._companies:
            number = self._companies[company] = len(self._companies)
            self._company_in_preference = grown(self._company_in_preference, number + 1)
            self._company_in_preference[number] = self.preference.index(company)
        return self._companies[company]

    def _barred(self, want: Want, slot: int, hidden: Collection[str]) -> search.Barred:
        own, others = self._shelves[want], self._shelves[want.opposite]
        company = -1 if self._in_house or not own.listings[slot].company else own.companies.item(slot)
        hidden_slots = np.array([others.slots[other] for other in hidden if other in others.slots], np.int64)
        return search.Barred(others.companies, company, others.until, self.now.timestamp(), hidden_slots)

    def _pair(self, want: Want, slot: int, other: int) -> tuple[Cargo, Truck | Store]:
        asker, found = self._shelves[want].listings[slot], self._shelves[want.opposite].listings[other]
        return (asker, found) if want.of_shipper else (found, asker)

    def _best_first(self, want: Want, slots: Slots, points: NDArray[np.float64]) -> Slots:
        return np.lexsort((self._shelves[want.opposite].serials.take(slots), -points))

    def _ranked(self, want: Want, slot: int, n: int, hidden: Collection[str]) -> tuple[list[Match], int | None]:
        """The best n by score, and where the best newcomer is. If that is not among them, it follows them."""
        barred = self._barred(want, slot, hidden)
        if not want.is_transport:
            slots, points = self._stock.hopefuls(want, slot)
            kept = search.allowed(barred, slots)
            return self._with_history(want, slot, slots[kept], points[kept], n)
        for depth in _DEPTHS:
            slots, points, trips, floor = self._transport.best(want, slot, barred, n, depth)
            ranked, newcomer = self._with_history(want, slot, slots, points, n, trips)
            if len(ranked) < n or ranked[n - 1].score >= floor + _MOST_FOR_HISTORY:
                break
        return ranked, newcomer

    def _with_history(
        self, want: Want, slot: int, slots: Slots, for_job: NDArray[np.float64], n: int, trips: Records | None = None
    ) -> tuple[list[Match], int | None]:
        """Without `trips`, these are stores or their cargo, and the rule has yet to be asked."""
        if not len(slots):
            return [], None
        others = self._shelves[want.opposite]
        companies = self._company_in_preference.take(others.companies.take(slots))
        learned = self._learned(want, slot, slots, companies)
        points = with_history(for_job, learned.preference, learned.stars)
        order = self._best_first(want, slots, points)

        def first_fits(indexes: Slots, count: int) -> dict[int, Trip | Quote]:
            if trips is None:
                return dict(itertools.islice(self._quotes(want, slot, slots, indexes), count))
            fits = self._transport.trips(want, slot, trips.take(indexes[:count]))
            return dict(zip(indexes[:count].tolist(), fits, strict=True))

        fits, newcomer = first_fits(order, n), None
        if want.of_shipper and (is_new := self.preference.is_newcomer(companies, kind_of(want))).any():
            if len(fits) == n and not is_new[list(fits)].any():
                close = is_new & (for_job + _FOR_A_STRANGER >= points[list(fits)[-1]] - MOST_POINTS_GIVEN_UP)
                fits |= first_fits(order[close[order]], 1)
            newcomer = next((place for place, index in enumerate(fits) if is_new[index]), None)
        asker, ranked = self._shelves[want].listings[slot], []
        for index, fit in fits.items():
            found, stars = others.listings[slots.item(index)], learned.stars.item(index)
            cargo, provider = (asker, found) if want.of_shipper else (found, asker)
            tenths = None if math.isnan(stars) else round(10 * stars) / 10
            ranked.append(Match(want, cargo, provider, fit, points.item(index), tenths))
        return ranked, newcomer

    def _learned(self, want: Want, slot: int, others: Slots, companies: NDArray[np.int64]) -> Scores:
        asker, kind = self._shelves[want].listings[slot], kind_of(want)
        if want.of_shipper:
            return self.preference.score_partners(
                company_of(asker), asker.origin, asker.destination, companies, kind=kind, now=self.now
            )
        lanes = (self._transport if want.is_transport else self._stock).lanes(others)
        return self.preference.score_loads(company_of(asker), companies, lanes, kind=kind, now=self.now)

    def _quotes(self, want: Want, slot: int, slots: Slots, order: Slots) -> Iterator[tuple[int, Quote]]:
        for index in order.tolist():
            cargo, store = self._pair(want, slot, slots[index])
            quote = storage.quote(cargo, cast(Store, store), self.roads, self.now)
            if quote.fits:
                yield index, quote


def _promote(ranked: list[Match], index: int, place: int) -> None:
    if index > place:
        ranked[index].promoted = True
        ranked.insert(place, ranked.pop(index))
