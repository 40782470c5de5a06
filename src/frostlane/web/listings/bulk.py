"""Writing many rows. `bulk_create` and `bulk_update` spend ten times as long composing SQL as it takes to run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

_LARGE_CACHE_KIB = 64_000


@contextmanager
def large_cache() -> Iterator[None]:
    """For a long run of inserts. SQLite's usual 2 MB cannot hold the indexes of a large table."""
    connection = connections[DEFAULT_DB_ALIAS]
    if connection.vendor != "sqlite":
        yield
        return
    # Past Django's cursor, which refuses every statement once a transaction around this has failed.
    connection.ensure_connection()
    database = connection.connection
    (usual,) = database.execute("PRAGMA cache_size").fetchone()
    database.execute(f"PRAGMA cache_size = -{_LARGE_CACHE_KIB}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA cache_size = {usual}")


def insert(model: type[models.Model], rows: Sequence[models.Model]) -> None:
    """As `bulk_create`, but ids that the database makes are not read back."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [one for one in model._meta.concrete_fields if one is not model._meta.auto_field and not one.generated]
    table, *columns = map(connection.ops.quote_name, [model._meta.db_table, *(str(field.column) for field in fields)])
    statement = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
    _run(connection, statement, fields, rows)
    for row in rows:
        row._state.adding, row._state.db = False, connection.alias


def update(model: type[models.Model], rows: Sequence[models.Model], names: Sequence[str]) -> None:
    """As `bulk_update`."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [*map(model._meta.get_field, names), model._meta.pk]
    table = connection.ops.quote_name(model._meta.db_table)
    *changes, key = (f"{connection.ops.quote_name(field.column)} = %s" for field in fields)
    _run(connection, f"UPDATE {table} SET {', '.join(changes)} WHERE {key}", fields, rows)


def _run(connection: Any, statement: str, fields: Sequence[Any], rows: Sequence[models.Model]) -> None:
    # Straight from each row's dict, since a foreign key's attribute is read through Python.
    stored = list(map(vars, rows))
    columns = (_prepared(field, list(map(itemgetter(field.attname), stored)), connection) for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(zip(*columns, strict=True)))


def _prepared(field: models.Field[Any, Any], values: list[Any], connection: Any) -> list[Any]:
    """Sheets repeat their values, so each is prepared once."""
    # Only `fold` tells apart the two readings of the hour that daylight saving repeats: they compare as equal.
    folded = isinstance(field, models.DateTimeField) and any(value and value.fold for value in values)
    if folded or isinstance(field, models.JSONField):
        return [field.get_db_prep_save(value, connection) for value in values]
    distinct = {value: field.get_db_prep_save(value, connection) for value in set(values)}
    return [distinct[value] for value in values]
