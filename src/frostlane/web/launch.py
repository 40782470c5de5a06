"""Bringing Django up on a data folder and its database, for the commands that need it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import django
import filelock
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from frostlane.errors import InputError
from frostlane.web import environment

_ENCODINGS = {
    "mysql": ("SELECT @@character_set_database", "utf8mb4", "Create it with CHARACTER SET utf8mb4."),
    "postgresql": ("SHOW server_encoding", "UTF8", "Create it with ENCODING 'UTF8' TEMPLATE template0."),
}
# For servers on several machines that start together. Each lock lasts until its connection closes.
_TAKE_TURNS = {"mysql": "SELECT GET_LOCK('frostlane migrate', -1)", "postgresql": "SELECT pg_advisory_lock(1)"}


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


@contextmanager
def reporting_failure(doing: str) -> Iterator[None]:
    """For commands: what the database refuses becomes one line, such as "Cannot open the database NAME: cause"."""
    try:
        yield
    except DatabaseError as error:
        name = connection.settings_dict["NAME"]
        raise InputError(f"Cannot {doing} the database {name}: {' '.join(str(error).split())}") from error


def _select(query: str) -> object:
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def _require_unicode() -> None:
    if connection.vendor in _ENCODINGS:
        query, wanted, remedy = _ENCODINGS[connection.vendor]
        if (found := _select(query)) != wanted:
            raise InputError(f"The database stores text as {found}, which cannot hold every character. {remedy}")


def schema() -> MigrationExecutor:
    """What the database has and what this release wants, or a refusal if it is out of reach or unfit."""
    with reporting_failure("open"):
        _require_unicode()
        executor = MigrationExecutor(connection)
    loader = executor.loader
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise InputError("This database belongs to a later release of Frostlane, or to another program.")
    return executor


def open_site(data_dir: Path | None) -> None:
    """For a command that uses the models of a site that `serve` has set up."""
    configure(data_dir, existing=True)
    if not is_current():
        raise InputError("This database is not set up for this release. Start `frostlane serve` on it first.")


def is_current() -> bool:
    executor = schema()
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    if is_current():
        return
    with _setup_lock(), reporting_failure("migrate"), closing(connection):
        if connection.vendor in _TAKE_TURNS:
            _select(_TAKE_TURNS[connection.vendor])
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
    if arguments[:1] == ["sendtestemail"] and not settings.EMAIL_ENABLED:
        raise InputError("No mail server is set, so nothing would be sent. Set FROSTLANE_SMTP_URL.")
    try:
        with reporting_failure("use"):
            execute_from_command_line(["frostlane manage", *arguments])
    except OSError as error:  # Such as a mail server that refuses `sendtestemail`.
        raise InputError(f"{' '.join(arguments[:1])} failed: {error}") from error
