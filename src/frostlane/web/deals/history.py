"""The history that the recommender learns from: written as deals happen, and read in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
lazy import polars as pl

from frostlane.freight.listings import Place
from frostlane.web.batches import batches
from frostlane.web.deals import journal
from frostlane.web.deals.models import Deal, Dismissal, Kind, Offer, Provider, Record
from frostlane.web.listings import bulk
from frostlane.web.listings.models import Cargo, Location


@dataclass(frozen=True)
class History:
    revision: int
    """Every later change to a row has a higher one."""
    rows: pl.DataFrame
    places: dict[int, Place]


def read() -> History:
    """Every row. One query reads them, so they are of one moment."""
    schema = pl.Schema(
        {
            **dict.fromkeys(("id", "at", "origin", "destination", "price_fen", "revision"), pl.Int64),
            **dict.fromkeys(("shipper", "partner", "kind", "signal", "side"), pl.String),
            **dict.fromkeys(("stars", "stars_for_shipper"), pl.Float64),
            **dict.fromkeys(("on_time", "void"), pl.Boolean),
        }
    )
    stream = Record.objects.values_list(*schema).iterator(chunk_size=20_000)
    parts = (pl.DataFrame(batch, schema, orient="row") for batch in batches(stream, 20_000))
    rows = pl.concat([pl.DataFrame(schema=schema), *parts], rechunk=True)
    used = pl.concat([rows["origin"], rows["destination"]]).drop_nulls().unique().to_list()
    places = {pk: row.to_domain() for pk, row in Location.objects.in_bulk(used).items()}
    return History(rows.select(pl.col("revision").max()).item() or 0, rows.drop("revision"), places)


def changed_since(revision: int) -> list[Record]:
    """Oldest deal first. A reader that asks again from the highest revision among them misses nothing."""
    return sorted(Record.objects.filter(revision__gt=revision), key=lambda row: (row.at, row.pk))


def _record(key: str, cargo: Cargo, provider: Provider, at: datetime, revision: int, **fields: Any) -> Record:
    return Record(
        key=key,
        revision=revision,
        first_revision=revision,
        at=int(at.timestamp()),
        shipper=str(cargo.company_id),
        partner=str(provider.company_id),
        kind=Kind.of(provider),
        origin_id=cargo.origin_id,
        destination_id=cargo.destination_id,
        **fields,
    )


def record_of(deal: Deal, **outcome: Any) -> Record:
    key = f"deal:{deal.pk}"
    return _record(key, deal.cargo, deal.provider, deal.booked_at, deal.revision, price_fen=deal.price_fen, **outcome)


def amend(deal: Deal, revision: int, **outcome: object) -> None:
    Record.objects.filter(key=f"deal:{deal.pk}").update(revision=revision, **outcome)


def forget(rows: QuerySet[Record]) -> None:
    """Voids rows, such as those of a sheet that was imported by mistake."""
    with transaction.atomic():
        rows.update(void=True, revision=journal.reserve())


def note_signals(signal: str, given: Sequence[Offer | Dismissal], *, void: bool = False) -> None:
    """Notes offers or dismissals, or takes them back. Repeating one about the same two listings adds no evidence."""
    revision = journal.reserve()
    for some in batches(given):
        keyed = {f"{signal}:{one.side}:{one.cargo_id}:{one.provider.kind}:{one.provider_id}": one for one in some}
        known = set(Record.objects.filter(key__in=keyed).values_list("key", flat=True))
        Record.objects.filter(key__in=known).update(revision=revision, void=void)
        new = [
            _record(key, one.cargo, one.provider, one.created_at, revision, signal=signal, side=one.side, void=void)
            for key, one in keyed.items()
            if key not in known
        ]
        bulk.insert(Record, new)
