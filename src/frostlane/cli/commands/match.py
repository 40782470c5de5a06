"""`frostlane match`: matching on files, with no server."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

import typer

from frostlane.cli import board_files as files
from frostlane.cli import sheets
from frostlane.cli.output import Format, FormatOption, print_json, print_rows, print_text, progress
from frostlane.errors import InputError
lazy from frostlane import intake
lazy from frostlane.freight.listings import Cargo, Listing
lazy from frostlane.matching import figures
lazy from frostlane.matching.board import Board
lazy from frostlane.matching.preference import Preference
lazy from frostlane.matching.results import wants_of

app = typer.Typer()

_MOST = 1_000_000
_COLUMNS = ("rank", "kind", "id", "score", "price", "failed_rule", "why")


class Side(StrEnum):
    CARGO = "cargo"
    TRUCKS = "trucks"
    STORES = "stores"


@app.command()
def match(
    cargo: files.CargoFile,
    trucks: files.TrucksFile = None,
    stores: files.StoresFile = None,
    history: files.HistoryFile = None,
    side: Annotated[Side, typer.Option("--for", case_sensitive=False, help="Whose matches to list.")] = Side.CARGO,
    n: Annotated[int, typer.Option("-n", min=1, max=_MOST, help="How many matches of each kind.")] = 20,
    near_misses: Annotated[int, typer.Option(min=0, max=_MOST, help="How many near misses of each kind.")] = 10,
    now: sheets.Now = None,
    places: files.PlacesFile = None,
    distances: files.DistancesFile = None,
    goods: files.GoodsFile = None,
    preset: files.Presets = None,
    skip_bad: sheets.SkipBad = False,
    answer: sheets.Answers = None,
    encoding: sheets.Encoding = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Find trucks and cold stores for each cargo, or cargo for each of them, with reasons and near misses."""
    if not {Side.CARGO: trucks or stores, Side.TRUCKS: trucks, Side.STORES: stores}[side]:
        raise InputError("Give --trucks, --stores or both." if side is Side.CARGO else f"--for {side} needs --{side}.")
    reader = sheets.Reader(now, skip_bad, answer, encoding)
    roads = files.prepare(reader, places, distances, goods, preset)
    listings: dict[Side, list[Any]] = {
        Side.CARGO: reader.read(cargo, intake.CARGO),
        Side.TRUCKS: reader.read(trucks, intake.TRUCKS) if trucks else [],
        Side.STORES: reader.read(stores, intake.STORES) if stores else [],
    }
    past = [deal for deal in reader.read(history, intake.HISTORY) if deal.booked_at <= reader.now] if history else []
    board = Board(reader.now, roads, Preference.fit(past), in_house=True)
    board.add(listing for some in listings.values() for listing in some)
    _note_expired(board, listings)
    subject = {Side.CARGO: "cargo", Side.TRUCKS: "truck", Side.STORES: "store"}[side]
    results = []
    with progress("Matching") as report:
        for done, listing in enumerate(listings[side]):
            report(done, len(listings[side]))
            results.append({subject: listing.id, **_results(board, listing, n, near_misses)})
    _print(subject, results, format)


def _note_expired(board: Board, listings: dict[Side, list[Any]]) -> None:
    for side, some in listings.items():
        if gone := [one.id for one in some if not all(board.get(want, one.id) for want in wants_of(one))]:
            files.note_expired(side, gone, board.now)


def _results(board: Board, listing: Listing, n: int, near_misses: int) -> dict[str, list[dict[str, Any]]]:
    results: dict[str, list[dict[str, Any]]] = {"trucks": [], "stores": []} if isinstance(listing, Cargo) else {}
    missed = []
    for want in wants_of(listing):
        matches = board.matches(want, listing.id, n)
        if matches:
            board.note_first(want, listing.id, matches[0].listing.id)
        results[want.finds] = figures.of_matches(matches, board)
        missed += [figures.of_miss(miss, want) for miss in board.near_misses(want, listing.id, near_misses)]
    return results | {"near_misses": missed}


def _print(subject: str, results: list[dict[str, Any]], format: Format) -> None:
    if format is Format.JSON:
        print_json(results)
    elif format is Format.CSV:
        rows = [{subject: result[subject], **row} for result in results for row in _rows(result)]
        print_rows(rows, format, (subject, *_COLUMNS))
    else:
        for result in results:
            rows = list(_rows(result))
            print_text(f"{subject.title()} {result[subject]}{'' if rows and rows[0]['rank'] else ': nothing fits'}")
            for row in rows:
                mark = f"{row['rank']}." if row["rank"] else "×"
                rule = f" ({row['failed_rule']})" if row["failed_rule"] else ""
                print_text(f"  {mark:>3} {row['kind'].removesuffix('s')} {row['id']}{rule}: {row['why']}")


def _rows(result: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for found in (value for key, value in result.items() if isinstance(value, list) and key != "near_misses"):
        for rank, one in enumerate(found, 1):
            price = None if one["price_fen"] is None else one["price_fen"] / 100
            why = "; ".join(one["reasons"] + one["cautions"])
            yield {**one, "rank": rank, "price": price, "failed_rule": None, "why": why}
    for miss in result["near_misses"]:
        yield {**miss, "rank": None, "failed_rule": miss["reasons"][0], "why": f"{miss['message']} {miss['fix']}"}
