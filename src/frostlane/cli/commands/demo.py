"""The exchange with a sample market."""

import os
import sys
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from frostlane.cli.commands.site import Port
from frostlane.cli.output import note, progress
from frostlane.errors import InputError
lazy from frostlane.web import environment, launch, server
lazy from frostlane.web.demo.seeding import seed

app = typer.Typer()


@app.command()
def demo(
    port: Port = 8000,
    data_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="[default: the folder demo in your user's data folder]")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open it in a browser when run from a terminal.")] = True,
) -> None:
    """Run the exchange on this machine only, with made-up companies, listings and past deals."""
    # Settings meant for a real site must not send sample data to its database or its users.
    for name in ("DATABASE_URL", "SMTP_URL", "URL", "SECRET_KEY"):
        os.environ.pop(f"FROSTLANE_{name}", None)
    folder = (data_dir or environment.demo_dir()).expanduser()
    if (folder / environment.DATABASE_FILE).exists() and not environment.holds_demo(folder):
        raise InputError(f"{folder} holds a real site. Give the demo a folder of its own.")
    launch.configure(folder, demo=True)
    (folder / environment.DEMO_MARKER).touch()
    with progress("Making the sample market"):
        launch.migrate()
        seed()
    note(f'For an API token, run: frostlane token shipper --data-dir "{folder}"')
    opens = browser and sys.stdout.isatty()
    server.serve("127.0.0.1", port, on_ready=webbrowser.open if opens else None, progress=progress)
