"""Running and looking after the exchange."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

DataDir = Annotated[
    Path | None,
    typer.Option(help="Where the site keeps its secret, models and SQLite database.", envvar="FROSTLANE_DATA_DIR"),
]


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False)
def manage(context: typer.Context, data_dir: DataDir = None) -> None:
    """Run one of Django's management commands on the site."""
    from frostlane.web import launch

    launch.configure(data_dir)
    launch.manage(context.args)
