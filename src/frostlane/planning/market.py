"""A problem as the arrays that the search reads."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from frostlane._compiled import in_threads
from frostlane.freight import costs
from frostlane.freight.kernels.layout import Network, Records, Routes
from frostlane.freight.listings import Truck
from frostlane.freight.rules import Rules
from frostlane.planning.kernels.state import TERMS, Market
from frostlane.planning.kernels.tables import fill_direct_s, fill_extra_m, fill_may_precede, fill_remoteness

NEIGHBOURS = 64
_ROWS_AT_ONCE = 128


@dataclass(frozen=True, kw_only=True)
class Model:
    """What is to be planned, with nothing left of names, places or goods. Money is in fen."""

    network: Network
    routes: Routes
    """With booked stops only, and rows to spare."""
    rows: Records
    """By truck, the rows set aside for it."""
    per_m: Records
    fixed: Records
    cargo: Records
    """That to be planned, then that which is booked."""
    prices: Records
    """By cargo to be planned. NaN for one that is carried whenever it can be."""
    pins: Records
    """By cargo to be planned, the only truck that may take it, or -1."""


def _blocks(count: int) -> list[slice]:
    return [slice(first, min(count, first + _ROWS_AT_ONCE)) for first in range(0, count, _ROWS_AT_ONCE)]


def extra_distances(network: Network, routes: Routes, trucks: int, cargo: Records) -> Records:
    """By cargo and truck, the metres that the cargo would add. Infinite where it does not fit."""
    extra_m = np.empty((len(cargo), trucks))
    in_threads(lambda rows: fill_extra_m(network, routes, cargo[rows], extra_m[rows]), _blocks(len(cargo)))
    return extra_m


def rates(trucks: Sequence[Truck], rules: Rules) -> tuple[Records, Records]:
    """By truck, the cost of a metre and of putting it to use."""
    per_m = np.array([costs.per_km_fen(truck) / 1000 for truck in trucks])
    return per_m, np.array([costs.opening_fen(truck, rules) for truck in trucks], float)


def driven_m(routes: Routes) -> Records:
    so_far = np.concatenate([[0], np.cumsum(routes.stops["leg_m"], dtype=np.int64)])
    driven: Records = so_far[routes.trucks["first_stop"] + routes.trucks["last"]] - so_far[routes.trucks["first_stop"]]
    return driven


def prepare(model: Model) -> tuple[Market, Records]:
    """The market, and the prize for carrying each cargo: zero for one that fits no truck."""
    cargo = model.cargo[: len(model.prices)]
    alone_cost = extra_distances(model.network, model.routes, len(model.rows), cargo)
    terms = _terms(model)
    alone_cost *= terms["per_m"]
    alone_cost += terms["fixed"]
    pinned = model.pins >= 0
    alone_cost[pinned[:, None] & (model.pins[:, None] != np.arange(len(model.rows)))] = np.inf
    least_cost = alone_cost.min(axis=1)
    prizes = np.where(np.isfinite(least_cost), _prizes(model, alone_cost), 0.0)
    direct_s = np.empty(len(cargo), np.int64)
    fill_direct_s(model.network, cargo, direct_s)
    market = Market(
        network=model.network,
        cargo=model.cargo,
        terms=terms,
        alone_cost=alone_cost,
        may_carry=_as_bits(np.isfinite(alone_cost).T),
        may_join=_may_join(model.network, cargo, direct_s),
        cheapest=np.argsort(alone_cost, axis=1, kind="stable").astype(np.int32),
        neighbours=_neighbours(model.network, cargo, direct_s),
        sort_keys=_sort_keys(cargo, prizes, least_cost),
        priced=bool((~np.isnan(model.prices) & ~pinned).any()),
        mixed_fleet=bool((alone_cost != alone_cost[:, :1]).any()),
    )
    return market, prizes


def _terms(model: Model) -> Records:
    terms = np.zeros(len(model.rows), TERMS)
    # Even a truck that costs nothing should take the shorter way.
    terms["per_m"], terms["fixed"], terms["rows"] = np.maximum(model.per_m, 1e-7), model.fixed, model.rows
    terms["booked_last"], terms["booked_m"] = model.routes.trucks["last"], driven_m(model.routes)
    return terms


def _prizes(model: Model, alone_cost: Records) -> Records:
    """A cargo's price. One with no price outweighs all money, and a pinned one all of those."""
    unpriced = np.isnan(model.prices)
    dearest = alone_cost.max(axis=1, where=np.isfinite(alone_cost), initial=0)
    all_money = 1 + np.nansum(model.prices) + dearest.sum()
    return np.where(model.pins >= 0, all_money * (1 + unpriced.sum()), np.where(unpriced, all_money, model.prices))


def _as_bits(table: Records) -> Records:
    return np.ascontiguousarray(np.packbits(table, axis=-1, bitorder="little"))


def _may_join(network: Network, cargo: Records, direct_s: Records) -> Records:
    def may_precede(rows: slice) -> Records:
        part = np.empty((2, rows.stop - rows.start, len(cargo)), bool)
        fill_may_precede(network, cargo, direct_s, rows.start, part)
        return part

    table = np.concatenate(in_threads(may_precede, _blocks(len(cargo))), axis=1)
    return _as_bits(table | table.transpose(0, 2, 1))


def _neighbours(network: Network, cargo: Records, direct_s: Records) -> Records:
    nodes = 2 * len(cargo)
    count = min(NEIGHBOURS, nodes)

    def nearest(rows: slice) -> Records:
        remoteness = np.empty((rows.stop - rows.start, nodes), np.float32)
        fill_remoteness(network, cargo, direct_s, rows.start // 2, remoteness)
        # NumPy breaks ties differently on each kind of processor, so each stop's number is made part of its key.
        # Floats from zero up sort as their bits do, and the one below zero stays first.
        keys = remoteness.view(np.int32).astype(np.int64)
        keys <<= 32
        keys |= np.arange(nodes)
        keys.partition(count - 1, axis=1)
        return np.sort(keys[:, :count], axis=1) & 0xFFFFFFFF

    return np.concatenate(in_threads(nearest, _blocks(nodes))).astype(np.int32)


def _sort_keys(cargo: Records, prizes: Records, least_cost: Records) -> Records:
    """Lowest first. The first order builds the first plan."""
    cost = np.where(np.isfinite(least_cost), least_cost, 0)
    slack = (cargo["pickup_to"] - cargo["pickup_from"]).astype(float)
    keys = [-prizes - cost, -cargo["weight_kg"], -cost, cost, slack, cargo["pickup_to"], -cargo["pickup_from"]]
    return np.array(keys, float)
