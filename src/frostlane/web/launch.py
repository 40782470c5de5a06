"""Bringing Django up on a data folder and its database, for the commands that need it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
import filelock
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from frostlane.errors import InputError
from frostlane.web import environment


def configure(data_dir: Path | None = None, *, demo: bool = False, existing: bool = False) -> None:
    """Set Django up, making the data folder and its secret if they are new. Child processes inherit the choices.

    With `existing`, a mistyped folder is refused before an empty site appears in it.
    """
    if data_dir is not None:
        os.environ["FROSTLANE_DATA_DIR"] = str(data_dir)
    os.environ["FROSTLANE_DEMO"] = "1" if demo else "0"
    os.environ["DJANGO_SETTINGS_MODULE"] = "frostlane.web.settings"
    database, folder = environment.database(), environment.data_dir()
    if existing and database["ENGINE"].endswith("sqlite3") and not Path(database["NAME"]).is_file():
        raise InputError(f"There is no site at {database['NAME']}. Give the --data-dir that the site runs on.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _setup_lock():
            _make_private_files(folder)
    except OSError as error:
        raise InputError(f"Cannot write to the data folder {folder}: {error.strerror}.") from error
    django.setup()


def _setup_lock() -> filelock.BaseFileLock:
    """Servers that start together on one folder take turns to set it up."""
    return filelock.FileLock(environment.data_dir() / "setup.lock")


def _make_private_files(folder: Path) -> None:
    if not environment.secret_key():
        secret = folder / environment.SECRET_FILE
        secret.touch(mode=0o600)
        secret.write_text(secrets.token_urlsafe(48), encoding="ascii")
    database = folder / environment.DATABASE_FILE
    # The folder may have been there already, open to all. SQLite gives its side files the mode of this one.
    if not environment.variable("DATABASE_URL") and not database.exists():
        database.touch(mode=0o600)


def schema() -> MigrationExecutor:
    """What the database has and what this release wants, or a refusal if it is out of reach or too new."""
    try:
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        name = connection.settings_dict["NAME"]
        raise InputError(f"Cannot open the database {name}: {' '.join(str(error).split())}") from error
    loader = executor.loader
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise InputError("This database belongs to a later release of Frostlane, or to another program.")
    return executor


def is_current() -> bool:
    executor = schema()
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    with _setup_lock():
        if not is_current():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def using_site(*, alone: bool = False) -> Iterator[None]:
    """Servers share a data folder, but a restore needs it to itself. The lock dies with its process."""
    lock = filelock.ReadWriteLock(settings.DATA_DIR / "running.lock", timeout=1)
    try:
        held = lock.acquire_write() if alone else lock.acquire_read()
    except filelock.Timeout:
        raise InputError("The site is running. Stop it first." if alone else "A restore is under way.") from None
    with held:
        yield


def manage(arguments: list[str]) -> None:
    execute_from_command_line(["frostlane manage", *arguments])
