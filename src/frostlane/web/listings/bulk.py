"""Writing many rows. `bulk_create` and `bulk_update` spend ten times as long composing SQL as it takes to run."""

import functools
from collections.abc import Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models


def insert(model: type[models.Model], rows: Sequence[models.Model]) -> None:
    """As `bulk_create`, but ids that the database makes are not read back."""
    if not rows:
        return
    connection = connections[DEFAULT_DB_ALIAS]
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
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
    with connection.cursor() as cursor:
        cursor.executemany(statement, list(zip(*(_column(field, rows, connection) for field in fields), strict=True)))


def _column(field: "models.Field[Any, Any]", rows: Sequence[models.Model], connection: Any) -> list[Any]:
    values = [getattr(row, field.attname) for row in rows]
    if isinstance(field, models.JSONField):
        return [field.get_db_prep_save(value, connection) for value in values]
    # Sheets repeat their values. Only `fold` tells apart the two readings of the hour that daylight saving repeats.
    prepared = functools.cache(lambda value, _fold: field.get_db_prep_save(value, connection))
    return [prepared(value, getattr(value, "fold", 0)) for value in values]
