"""`frostlane plan`: load planning on files, with no server."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from frostlane.cli import board_files as files
from frostlane.cli import sheets
from frostlane.cli.output import Format, FormatOption, note, progress
from frostlane.errors import InputError
lazy from frostlane import intake
lazy from frostlane.cli import plan_output
lazy from frostlane.freight.listings import Truck
lazy from frostlane.freight.names import identifying_plate
lazy from frostlane.intake.exports import write_table
lazy from frostlane.planning import Effort, Plan, Problem, Result, evaluate, load_kernels, sheet, solve, ways_home
lazy from frostlane.planning.figures import read_plan

app = typer.Typer()


@app.command()
def plan(
    cargo: files.CargoFile,
    trucks: Annotated[Path, typer.Option(metavar="FILE", help="The trucks.")],
    seconds: Annotated[float | None, typer.Option(help="How long to search. [default: 5]")] = None,
    iterations: Annotated[int | None, typer.Option(help="Stop after this many steps, for a repeatable plan.")] = None,
    seed: Annotated[int, typer.Option(help="With --iterations, the same seed gives the same plan.")] = 0,
    pin: Annotated[list[str] | None, typer.Option(metavar="CARGO=TRUCK", help="Keep a cargo on one truck.")] = None,
    check: Annotated[Path | None, typer.Option(metavar="FILE", help="Check this JSON plan, and do not search.")] = None,
    way_home: Annotated[str | None, typer.Option(metavar="TRUCK", help="List this truck's best ways home.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the plan as .xlsx or .csv.")] = None,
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
    """Consolidate loads onto trucks, and say why any are left out. Ctrl-C keeps the best plan so far."""
    if way_home and (check or out or pin):
        raise InputError("--way-home goes with none of --check, --out and --pin.")
    if out:
        _check_target(out, [cargo, trucks, check, places, distances, goods])
    effort = Effort(seconds=seconds, iterations=iterations, seed=seed)
    reader = sheets.Reader(now, skip_bad, answer, encoding)
    roads = files.prepare(reader, places, distances, goods, preset)
    loads, fleet = tuple(reader.read(cargo, intake.CARGO)), tuple(reader.read(trucks, intake.TRUCKS))
    if late := [one.id for one in loads if not one.storage_only and one.pickup_to < reader.now]:
        files.note_expired("cargo", late, reader.now)
    if gone := [one.id for one in fleet if one.available_to < reader.now]:
        files.note_expired("trucks", gone, reader.now)
    if way_home:
        truck = Problem(cargo=(), trucks=fleet, now=reader.now).truck_by_id(way_home)
        plan_output.print_ways_home(ways_home(truck, loads, roads, reader.now), format)
        return
    _refuse_twins(fleet)
    problem = Problem(
        cargo=loads, trucks=fleet, now=reader.now, rules=roads.rules, real_distances=roads.real, pins=_pins(pin or [])
    )
    result = evaluate(problem, _read_plan(check)) if check else _solve(problem, effort)
    plan_output.print_result(problem, result, format)
    if out:
        _write(out, problem, result)
    if not result.feasible:
        raise typer.Exit(1)


def _check_target(out: Path, inputs: list[Path | None]) -> None:
    """Before the search, so that its time is not lost."""
    if out.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"--out takes a file that ends in .xlsx or .csv, not {out}.")
    if not out.parent.is_dir():
        raise InputError(f"There is no folder {out.parent}.")
    if out.exists() and any(path and path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"--out would overwrite {out}, which is being read.")


def _refuse_twins(trucks: Sequence[Truck]) -> None:
    """One truck in two rows would be sent two ways at once."""
    latest: dict[str, Truck] = {}
    for truck in sorted(trucks, key=lambda truck: truck.available_from):
        plate = identifying_plate(truck.plate)
        if plate in latest and latest[plate].available_to > truck.available_from:
            twins = f"{latest[plate].id} and {truck.id}"
            raise InputError(f"Trucks {twins} both have the plate {truck.plate}, and their hours overlap. Keep one.")
        if plate:
            latest[plate] = truck


def _pins(typed: list[str]) -> dict[str, str]:
    pins: dict[str, str] = {}
    for pin in typed:
        cargo, _, truck = (part.strip() for part in pin.partition("="))
        if not cargo or not truck:
            raise InputError(f"--pin takes CARGO=TRUCK, not “{pin}”.")
        if pins.setdefault(cargo, truck) != truck:
            raise InputError(f"Cargo {cargo} is pinned to two trucks.")
    return pins


def _read_plan(path: Path) -> Plan:
    try:
        return read_plan(json.loads(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a plan in JSON: {error}") from None


def _solve(problem: Problem, effort: Effort) -> Result:
    with progress("Loading the planner (the first run compiles it)"):
        load_kernels()
    with progress("Planning") as report:
        result = solve(problem, effort, lambda so_far: report(so_far.fraction, 1))
    if result.interrupted:
        note("Interrupted: this is the best plan found so far.")
    return result


def _write(out: Path, problem: Problem, result: Result) -> None:
    content = write_table(*sheet.table(problem, result), "csv" if out.suffix.lower() == ".csv" else "xlsx", "Plan")
    try:
        out.write_bytes(content)
    except OSError as error:
        raise InputError(f"{out} could not be written: {error.strerror}.") from None
