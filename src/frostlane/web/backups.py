"""Backups that move between SQLite, MySQL and PostgreSQL, and open in every later release.

A backup is a ZIP file: one JSON Lines file for each table, and a manifest that names the columns and the migrations
that the database had. A restore builds the tables as they were at those migrations, fills them, and migrates on.
"""

import base64
import datetime
import io
import itertools
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from frostlane.errors import InputError
from frostlane.web import launch

FORMAT = 1
_MANIFEST = "manifest.json"
_BATCH = 2000
# Whoever holds a session's row is signed in, and failed sign-ins matter for minutes only.
_LEFT_OUT = ("sessions", "axes")
_BEGIN_SNAPSHOT = {
    "sqlite": ["BEGIN DEFERRED"],
    "postgresql": ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
    "mysql": ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT"],
}

Table = type[models.Model]


def _applied() -> list[tuple[str, str]]:
    loader = launch.schema().loader
    return sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())


def _kept_migrations() -> list[tuple[str, str]]:
    return [migration for migration in _applied() if migration[0] not in _LEFT_OUT]


def _tables() -> dict[str, Table]:
    """The models as the database has them now, which is not as the code has them before an upgrade has migrated."""
    apps = launch.schema().loader.project_state(_applied()).apps
    found = apps.get_models(include_auto_created=True)
    return {model._meta.label_lower: model for model in found if model._meta.managed and not model._meta.proxy}


@contextmanager
def _snapshot() -> Iterator[None]:
    """All that is read inside is from one instant, and no writer waits. `atomic` would lock SQLite's writers out."""
    with connection.cursor() as cursor:
        for statement in _BEGIN_SNAPSHOT[connection.vendor]:
            cursor.execute(statement)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _as_text(value: object) -> str:
    """The form that the field's `to_python` reads back. Django's own JSON encoder drops microseconds."""
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _write_table(archive: zipfile.ZipFile, label: str, table: Table) -> dict[str, Any]:
    columns = [field.attname for field in table._meta.local_concrete_fields if not field.generated]
    rows = table._base_manager.order_by("pk").values_list("pk", *columns)
    encode = json.JSONEncoder(default=_as_text, ensure_ascii=False).encode
    count, batch = 0, list(rows[:_BATCH])
    with archive.open(f"{label}.jsonl", "w", force_zip64=True) as file:
        while batch:
            file.write("".join(f"{encode(row[1:])}\n" for row in batch).encode())
            count += len(batch)
            batch = list(rows.filter(pk__gt=batch[-1][0])[:_BATCH])
    return {"columns": columns, "rows": count}


def _write_archive(file: Any) -> int:
    migrations, tables = _kept_migrations(), _tables()
    if not migrations:
        raise InputError(f"The database {connection.settings_dict['NAME']} holds no site.")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive, _snapshot():
        written = {
            label: _write_table(archive, label, table)
            for label, table in tables.items()
            if table._meta.app_label not in _LEFT_OUT
        }
        manifest = {
            "format": FORMAT,
            "made_at": timezone.now().isoformat(),
            "migrations": migrations,
            "tables": written,
        }
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
    return sum(table["rows"] for table in written.values())


def back_up(path: Path) -> int:
    """Write a backup, whole or not at all, that only its owner can read. Returns the number of rows."""
    if path.exists():
        raise InputError(f"{path} exists already. Choose a new file name.")
    try:
        with launch.reporting_failure("read"), tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder) / path.name
            partial.touch(mode=0o600)
            with partial.open("wb") as file:
                rows = _write_archive(file)
                file.flush()
                os.fsync(file.fileno())
            partial.rename(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return rows


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads(archive.read(_MANIFEST))
    later = InputError("This backup was made by a later release of Frostlane. Upgrade, and restore it then.")
    if manifest["format"] != FORMAT:
        raise later
    manifest["migrations"] = [tuple(migration) for migration in manifest["migrations"]]
    if not set(manifest["migrations"]) <= launch.schema().loader.graph.nodes.keys():
        raise later
    if damaged := archive.testzip():
        raise zipfile.BadZipFile(f"{damaged} fails its checksum")
    return manifest


def _has_accounts() -> bool:
    tables = _tables()
    return any(
        label in tables and tables[label]._base_manager.exists() for label in ("accounts.user", "accounts.company")
    )


def _build_tables(migrations: list[tuple[str, str]]) -> None:
    if set(_kept_migrations()) - set(migrations):
        tables = _tables().values()
        with connection.constraint_checks_disabled(), connection.schema_editor() as editor:
            for table in tables:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table._meta.db_table)})
            MigrationRecorder(connection).flush()
    # The last of each app: naming an earlier one would ask Django to migrate back to it.
    graph = launch.schema().loader.graph
    last = [
        key
        for key in migrations
        if not any(child.key[0] == key[0] and child.key in migrations for child in graph.node_map[key].children)
    ]
    launch.schema().migrate(last)


def _read_table(archive: zipfile.ZipFile, label: str, table: Table, columns: list[str]) -> int:
    by_column = {field.attname: field for field in table._meta.local_concrete_fields}
    fields = [by_column[column] for column in columns]
    quote, database = connection.ops.quote_name, transaction.get_connection()
    # Plain SQL, because saving a model would stamp `auto_now` fields with today.
    insert = (
        f"INSERT INTO {quote(table._meta.db_table)} ({', '.join(quote(str(field.column)) for field in fields)}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    count = 0
    with io.TextIOWrapper(archive.open(f"{label}.jsonl"), "utf-8") as file, connection.cursor() as cursor:
        while lines := list(itertools.islice(file, _BATCH)):
            rows = [
                [
                    None if value is None else field.get_db_prep_save(field.to_python(value), database)
                    for field, value in zip(fields, json.loads(line), strict=True)
                ]
                for line in lines
            ]
            cursor.executemany(insert, rows)
            count += len(rows)
    return count


def _fill_tables(archive: zipfile.ZipFile, contents: dict[str, Any]) -> None:
    """Swap every row in one transaction, so that a failure leaves the rows that were there."""
    tables = _tables()
    with connection.constraint_checks_disabled(), transaction.atomic(), connection.cursor() as cursor:
        for table in tables.values():
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table._meta.db_table)}")
        for label, expected in contents.items():
            if _read_table(archive, label, tables[label], expected["columns"]) != expected["rows"]:
                raise zipfile.BadZipFile(f"{label} lacks rows")
        connection.check_constraints([table._meta.db_table for table in tables.values()])
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)


def _set_aside(replace: bool) -> Path | None:
    if not _kept_migrations():
        return None
    if _has_accounts() and not replace:
        raise InputError(
            f"The database {connection.settings_dict['NAME']} holds a site already. "
            "Restore into an empty one, or add --replace, which backs this one up first."
        )
    path: Path = settings.DATA_DIR / f"before-restore-{timezone.now():%Y%m%d-%H%M%S-%f}.zip"
    back_up(path)
    return path


def restore(path: Path, *, replace: bool = False) -> tuple[int, Path | None]:
    """Load a backup. Returns the number of rows, and where the site that it replaced was saved, if there was one."""
    saved = None
    try:
        with launch.using_site(alone=True), zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive)
            saved = _set_aside(replace)
            _build_tables(manifest["migrations"])
            _fill_tables(archive, manifest["tables"])
            launch.migrate()
            return sum(table["rows"] for table in manifest["tables"].values()), saved
    except InputError:
        raise
    except OSError as error:
        problem = f"Cannot read {path}: {error.strerror}."
    except DatabaseError as error:
        problem = f"The database refused the backup: {' '.join(str(error).split())}."
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, ValidationError) as error:
        problem = f"{path} is damaged, or is not a Frostlane backup ({error})."
    raise InputError(problem + (f" The site as it was is saved in {saved}." if saved else ""))
