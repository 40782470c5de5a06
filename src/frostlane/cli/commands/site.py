"""Running and looking after the exchange."""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from frostlane.cli.output import note, progress
from frostlane.errors import InputError
lazy from frostlane.web import backups, environment, launch, server
lazy from frostlane.web.accounts.models import ApiToken, User

app = typer.Typer()

DataDir = Annotated[
    Path | None,
    typer.Option(
        help="Where the site keeps its secret, models and SQLite database. "
        "[default: FROSTLANE_DATA_DIR, or your user's data folder]",
        metavar="DIR",
    ),
]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free port.")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 opens the site to other machines.")] = "127.0.0.1",
    port: Port = 8000,
    data_dir: DataDir = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=64, metavar="N", help="Web processes. [default: one a core, up to 4]")
    ] = None,
) -> None:
    """Run the exchange. FROSTLANE_DATABASE_URL picks the database."""
    launch.configure(data_dir)
    launch.migrate()
    server.serve(host, port, workers=workers, progress=progress)


@app.command()
def token(username: str, data_dir: DataDir = None) -> None:
    """Print a new API token for a user."""
    demo = environment.demo_dir()
    try:
        print(_new_token(username, data_dir))
    except InputError:
        if data_dir or environment.variable("DATABASE_URL") or not environment.holds_demo(demo):
            raise
        note(f"Looking in the demo, at {demo}.")
        # In a new process, because Django can be set up only once in each.
        again = [sys.executable, "-m", "frostlane", "token", f"--data-dir={demo}", "--", username]
        raise typer.Exit(subprocess.call(again)) from None


def _new_token(username: str, data_dir: Path | None) -> str:
    launch.open_site(data_dir)
    user = User.objects.named(username).filter(is_active=True).first()
    if user is None:
        raise InputError(f"The site has no active user named {username!r}.")
    with launch.reporting_failure("write to"):
        return ApiToken.objects.issue(user, "frostlane token")


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="A new .zip file.")], data_dir: DataDir = None) -> None:
    """Save the whole site to one file. The site may go on running."""
    launch.configure(data_dir, existing=True)
    with progress("Backing up"):
        rows = backups.back_up(file)
    note(f"Saved {rows:,} rows in {file}. It holds contact details and password hashes, so keep it private.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `frostlane backup`.", exists=True, dir_okay=False)],
    data_dir: DataDir = None,
    replace: Annotated[bool, typer.Option("--replace", help="Back up a site that is there, then replace it.")] = False,
) -> None:
    """Load a backup, into the same kind of database or another."""
    launch.configure(data_dir)
    with progress("Restoring"):
        rows, saved = backups.restore(file, replace=replace)
    note(f"Restored {rows:,} rows." + (f" The site that was there is saved in {saved}." if saved else ""))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def manage(context: typer.Context, data_dir: DataDir = None) -> None:
    """Run one of Django's management commands on the site."""
    launch.configure(data_dir)
    launch.manage(context.args)
