"""Bringing Django up on a data folder, for the commands that need it."""

import os
import secrets
from pathlib import Path

import django
from django.core.management import execute_from_command_line

from frostlane.web import environment


def configure(data_dir: Path | None = None, *, demo: bool = False) -> None:
    """Make the data folder and its secret if they are new, and set Django up. Child processes inherit the choice."""
    if data_dir is not None:
        os.environ["FROSTLANE_DATA_DIR"] = str(data_dir)
    os.environ["FROSTLANE_DEMO"] = "1" if demo else "0"
    os.environ["DJANGO_SETTINGS_MODULE"] = "frostlane.web.settings"
    folder = environment.data_dir()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not environment.secret_key():
        file = folder / environment.SECRET_FILE
        file.touch(mode=0o600)
        file.write_text(secrets.token_urlsafe(48), encoding="ascii")
    django.setup()


def manage(arguments: list[str]) -> None:
    execute_from_command_line(["frostlane manage", *arguments])
