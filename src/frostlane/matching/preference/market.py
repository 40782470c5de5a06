"""The deals between shippers and one kind of partner, and the evidence that they give."""

from collections.abc import Mapping, Sequence

import numpy as np

from frostlane.freight.growing import grown
from frostlane.matching.preference.evidence import EVIDENCE, Evidence, measures_of
from frostlane.matching.preference.kernels import chains, weigh
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.peers import NO_PEERS, Peers, find_peers

# Every candidate load is weighed against each of these deals, so they are few.
_OWN_DEALS_FOR_LOADS = 96
_DEALS_OF_A_PEER_FOR_LOADS = 4


class Market:
    """A log of deals that can be added to at any time. Its user must keep threads apart."""

    def __init__(self, evidence: Sequence[Evidence] = EVIDENCE) -> None:
        self.default_weights = np.array([one.weight for one in evidence])
        self.weights = self.default_weights
        self.peers: Peers = NO_PEERS
        self._measures = measures_of(evidence)
        self._size = 0
        self._latest_day = -np.inf
        self._deals = np.empty(0, chains.DEAL)
        self._older = np.empty((0, chains.CHAINS), np.int32)
        self._booked = np.zeros(1, np.bool_)
        """By company, with a last False that stands for all higher numbers."""
        self._newest = np.full((chains.CHAINS, chains.BUCKETS), chains.END, np.int32)
        self._pair_busy_until = np.full(chains.BUCKETS, -np.inf)

    @property
    def deals(self) -> Array:
        return self._deals[: self._size]

    @property
    def links(self) -> Array:
        return self._older[: self._size]

    def extend(self, records: Array) -> None:
        if not len(records):
            return
        start, stop = self._size, self._size + len(records)
        self._deals, self._older = grown(self._deals, stop), grown(self._older, stop)
        self._deals[start:stop] = records
        chains.link(self._deals, start, stop, self._newest, self._older, self._pair_busy_until)
        self._size, self._latest_day = stop, max(self._latest_day, records["day"].max())
        self._booked = grown(self._booked, records["partner"].max() + 2)
        self._booked[records["partner"][np.maximum(records["shipper_weight"], records["partner_weight"]) == 1]] = True

    def refresh_peers(self) -> None:
        self.peers = find_peers(self.deals[self.deals["shipper_weight"] == 1])

    def booked_partners(self) -> Array:
        return np.flatnonzero(self._booked)

    def has_booked(self, partners: Array) -> Array:
        return self._booked.take(partners, mode="clip")

    def latest(self, chain: int, depths: Mapping[int, int]) -> Array:
        """The positions of each of these companies' newest deals, up to its depth. A few may be another company's."""
        wanted = np.array([part for company, depth in depths.items() for part in (chain, company, depth)], np.int64)
        return chains.follow(self._deals, self._newest, self._older, wanted.reshape(-1, 3))

    def evidence_for_partners(self, shipper: int, lane: Array, day: float, partners: Array) -> Array:
        """The sums of each kind of evidence (rows) for each of `partners` (columns)."""
        if not self._size:
            return np.zeros((len(self._measures), len(partners)), np.float32)
        found = chains.gather(self._deals, self._newest, self._older, shipper, self.peers.of_shipper(shipper), lane)
        log, companies = (self._deals, self._older, found), max(len(self._booked), len(self.peers.partners))
        return weigh.weigh_partners(
            *log, self._measures, self.peers[:], shipper, lane, self._clock(day), partners, companies
        )

    def evidence_for_loads(self, partner: int, shippers: Array, lanes: Array, day: float) -> Array:
        """The same sums for each load (columns), as the partner sees them."""
        sums = np.zeros((len(self._measures), len(shippers)), np.float32)
        if self._size:
            peers = (peer for peer in self.peers.of_partner(partner).tolist() if peer != chains.END)
            depths = dict.fromkeys(peers, _DEALS_OF_A_PEER_FOR_LOADS) | {partner: _OWN_DEALS_FOR_LOADS}
            found = self.latest(chains.PARTNER, depths)
            log = self._deals, self._older, found, self._measures, self.peers[:]
            weigh.weigh_loads(*log, partner, shippers, lanes, self._clock(day), sums)
        return sums

    def _clock(self, day: float) -> float:
        # Time stops when the market does, so that a history imported from years ago still speaks.
        return float(min(day, self._latest_day + 1))
