"""`frostlane replay`."""

from dataclasses import asdict
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from frostlane.cli import sheets
from frostlane.cli.output import Format, FormatOption, print_json, print_rows, print_text, progress
from frostlane.errors import InputError
lazy from frostlane.intake import HISTORY
lazy from frostlane.matching import preference

app = typer.Typer()

_MEASURES = ("hit_at_1", "hit_at_5", "mrr", "new_pair_hits_at_1", "new_pair_hits_at_5")


class Partners(StrEnum):
    CARRIER = "carrier"
    STORE = "store"


@app.command()
def replay(
    history: Annotated[Path, typer.Argument(help="Past deals: booked_at, shipper, carrier or store, and the lane.")],
    since: Annotated[
        datetime | None,
        typer.Option("--from", formats=["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d"], help="Score only bookings from this day."),
    ] = None,
    kind: Annotated[
        Partners | None, typer.Option(case_sensitive=False, help="Whom to recommend. Default: carriers, if it has any.")
    ] = None,
    ablation: Annotated[bool, typer.Option(help="Also score the model with each of its parts left out.")] = False,
    sample: Annotated[int | None, typer.Option(min=1, help="Score at most this many bookings, evenly spread.")] = None,
    skip_bad: sheets.SkipBad = False,
    answer: sheets.Answers = None,
    encoding: sheets.Encoding = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Replay a booking history day by day, and score the exchange's recommendations beside four baselines."""
    deals = sheets.Reader(None, skip_bad, answer, encoding).read(history, HISTORY)
    if kind and deals and not any(deal.kind == kind for deal in deals):
        raise InputError(f"No deal in {history} is with a {kind}. Leave out --kind.")
    of_stores = kind is Partners.STORE or (kind is None and all(deal.kind == "store" for deal in deals))
    with progress("Replaying") as report:
        result = preference.replay(
            deals,
            kind="store" if of_stores else "carrier",
            since=since.date() if since else None,
            sample=sample,
            ablation=ablation,
            progress=report,
        )
    _print(result, format)


def _print(result: preference.Replay, format: Format) -> None:
    if format is Format.JSON:
        print_json(_as_json(result))
    elif format is Format.CSV:
        print_rows([asdict(row) for row in (*result.rows, *result.ablation)], format)
    else:
        print_text(f"{result.trips:,} bookings, each ranked from earlier days only. Ties count against the ranking.")
        print_text(
            f"In {result.new_pairs:,} the two had never worked together (a new pair); "
            f"in {result.unseen:,} of those nobody had booked the partner, which is a miss for every method."
        )
        rows = [
            {
                "method": str(row.label),
                "hit@1": f"{row.hit_at_1:.1%}",
                "hit@5": f"{row.hit_at_5:.1%}",
                "MRR": f"{row.mrr:.3f}",
                "new pairs @1": row.new_pair_hits_at_1,
                "new pairs @5": row.new_pair_hits_at_5,
            }
            for row in (*result.rows, *result.ablation)
        ]
        print_rows(rows, format)


def _as_json(result: preference.Replay) -> dict[str, Any]:
    by_measure = {measure: {row.method: getattr(row, measure) for row in result.rows} for measure in _MEASURES}
    ablation = {row.method: {measure: getattr(row, measure) for measure in _MEASURES} for row in result.ablation}
    counts = {"trips": result.trips, "new_pairs": result.new_pairs, "unseen": result.unseen}
    return counts | by_measure | ({"ablation": ablation} if ablation else {})
