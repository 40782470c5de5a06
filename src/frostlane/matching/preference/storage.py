"""The preference model as a file. It is the engine's model file: data only, checksummed, and replaced at once."""

from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import numpy as np

from frostlane.cf.algorithm import Algorithm
from frostlane.cf.modelfile import read_model, write_model
from frostlane.errors import InputError
from frostlane.matching.preference.history import KINDS, Companies, Kind
from frostlane.matching.preference.kernels.chains import DEAL, END, PEERS, Array
from frostlane.matching.preference.market import Market
from frostlane.matching.preference.peers import Peers
from frostlane.matching.preference.stars import Settings, StarError, StarReport, Stars

VERSION = 1


@dataclass(eq=False)
class StoredPreference(Algorithm):
    """The model file stores the fields of any `Algorithm`, and the models among them."""

    version: int
    parts: dict[str, Any]


def write(path: str | PathLike[str], companies: Companies, markets: dict[Kind, Market], stars: Stars) -> None:
    parts: dict[Any, Any] = {
        "companies": list(companies.names),
        "settings": asdict(stars.settings),
        "star_report": asdict(stars.report),
        "star_models": stars.models,
        **{kind: [market.deals, market.weights, list(market.peers)] for kind, market in markets.items()},
    }
    write_model(StoredPreference(VERSION, parts), path)


def read(path: str | PathLike[str]) -> tuple[Companies, dict[Kind, Market], Stars]:
    stored = read_model(path)
    if not isinstance(stored, StoredPreference):
        raise InputError(f"{path} is a ratings model, not a preference model.")
    try:
        if stored.version <= VERSION:
            return _restored(stored.parts)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}).") from error
    raise InputError(f"{path} has format version {stored.version}, and this release reads up to {VERSION}.")


def _restored(parts: dict[str, Any]) -> tuple[Companies, dict[Kind, Market], Stars]:
    companies = Companies(parts["companies"])
    markets = {kind: _market(len(companies.names), *parts[kind]) for kind in KINDS}
    errors = tuple(StarError(**error) for error in parts["star_report"]["errors"])
    report = StarReport(**parts["star_report"] | {"errors": errors})
    return companies, markets, Stars(Settings(**parts["settings"]), report, parts["star_models"])


def _market(companies: int, deals: Array, weights: Array, peer_tables: list[Array]) -> Market:
    """Kernels check no bounds, so everything that they index by is checked here."""
    market, peers = Market(), Peers(*peer_tables)
    if deals.dtype != DEAL or deals.ndim != 1 or weights.shape != market.weights.shape or not (weights > 0).all():
        raise ValueError("its deals or weights have the wrong form")
    if any(((deals[party] < 0) | (deals[party] >= companies)).any() for party in ("shipper", "partner")):
        raise ValueError("a deal names no company")
    for table, similarities in (peers[:2], peers[2:]):
        if table.dtype != np.int32 or table.shape[1:] != (PEERS,) or similarities.shape != table.shape:
            raise ValueError("its peers have the wrong form")
        if ((table < END) | (table >= len(table))).any():
            raise ValueError("a peer is no company")
    market.extend(deals)
    market.weights, market.peers = weights, peers
    return market
