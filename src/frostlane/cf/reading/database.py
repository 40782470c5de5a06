"""Ratings from a database table, such as Mahout's `taste_preferences(user_id, item_id, preference)`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from frostlane.cf.reading.layout import Column, Sheet, pick_roles
from frostlane.errors import InputError

try:
    import sqlalchemy as sql
except ImportError as error:
    raise InputError('Reading from a database needs SQLAlchemy. In the checkout, run: pip install ".[sql]"') from error

# The drivers that Frostlane's extras install, where SQLAlchemy would look for others.
_DRIVERS = {
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
_BATCH_ROWS = 100_000


def fetch(address: str, table: str, named: Mapping[str, Column | None]) -> Sheet:
    url = _url(address)
    # The query part can hold a password too.
    shown = url.set(query={}).render_as_string(hide_password=True)
    try:
        with sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
            return _select(connection, table, named)
    except ImportError as error:
        extras = 'For the usual ones, run in the checkout: pip install ".[mysql]" or ".[postgres]"'
        raise InputError(f"The database driver {error.name} is not installed. {extras}") from error
    except sql.exc.NoSuchTableError:
        raise InputError(f"{shown} has no table {table!r}. Name one with table=.") from None
    except sql.exc.SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise InputError(f"Cannot read from {shown}: {cause}") from None


def _url(address: str) -> sql.URL:
    try:
        url = sql.make_url(address)
    except sql.exc.ArgumentError, ValueError:
        raise InputError("A database URL looks like mysql://user:password@host:3306/name.") from None
    # SQLite would create the file.
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise InputError(f"There is no SQLite database at {url.database}.")
    return url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))


def _select(connection: sql.Connection, name: str, named: Mapping[str, Column | None]) -> Sheet:
    schema, _, name = name.rpartition(".")
    table = sql.Table(name, sql.MetaData(), schema=schema or None, autoload_with=connection, resolve_fks=False)
    picked = pick_roles(table.columns.keys(), named)
    if "rating" not in picked and named["rating"] is None:
        for column in table.columns:
            numeric = isinstance(column.type, sql.Integer | sql.Numeric | sql.Float)
            if numeric and not column.primary_key and column.key not in picked.values():
                raise InputError(
                    f'Is {column.key!r} the rating? Name it with rating=, or give rating="none" for likes.'
                )
    # Without their types, so that values come as the driver gives them, even where SQLite holds another type.
    columns: list[Any] = [sql.column(heading) for heading in picked.values()]
    query = sql.select(*columns).select_from(table)
    batches = [pl.DataFrame(schema=dict.fromkeys(picked, pl.String))]
    for rows in connection.execution_options(stream_results=True).execute(query).partitions(_BATCH_ROWS):
        texts = [[None if value is None else str(value) for value in column] for column in zip(*rows, strict=True)]
        batches.append(pl.DataFrame(texts, schema=batches[0].schema, orient="col"))
    return Sheet(pl.concat(batches).with_row_index("row", 1), picked, in_database=True)
