"""The `frostlane` command."""

import atexit
import gc
import importlib
import pkgutil
import sys
from typing import Annotated
lazy from importlib.metadata import version

import typer

from frostlane.cli import commands
from frostlane.cli.output import note
from frostlane.errors import InputError


def _print_version(asked: bool) -> None:
    if asked:
        print(f"frostlane {version('frostlane')}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Frostlane: a cold-chain freight exchange and a collaborative-filtering engine."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(importlib.import_module(module.name).app)
    return app


def main(arguments: list[str] | None = None) -> None:
    try:
        build_app()(arguments, prog_name="frostlane")
    except InputError as error:
        for line in f"Error: {error}".split("\n"):
            note(line)
        sys.exit(2)


def run() -> None:
    """`main` in a process of its own."""
    # Left alone, the collector takes a third of a short run to walk the libraries' objects: as they load, and at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()
