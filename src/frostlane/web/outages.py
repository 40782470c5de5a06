"""Telling a full disk and a database that is away or busy from a fault in Frostlane, by each driver's own codes."""

import errno
import sqlite3
from typing import Literal

from django.db import Error, InterfaceError, OperationalError

Outage = Literal["storage_full", "database_busy", "database_unavailable"]

_SQLITE: dict[Outage, set[int]] = {
    "storage_full": {sqlite3.SQLITE_FULL},
    "database_busy": {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED},
    "database_unavailable": {sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY},
}
_MYSQL: dict[Outage, set[int]] = {
    # Error on write, disk full, table full.
    "storage_full": {3, 1021, 1114},
    # Too many connections, lock wait timeout, deadlock.
    "database_busy": {1040, 1205, 1213},
    # Shutting down, read-only, interrupted, cannot connect (two kinds), gone away, connection lost, disconnected.
    "database_unavailable": {1053, 1290, 1317, 2002, 2003, 2006, 2013, 4031},
}
_POSTGRESQL: dict[Outage, tuple[str, ...]] = {
    "storage_full": ("53100",),
    # Out of resources, rolled back in a conflict, lock not available.
    "database_busy": ("53", "40", "55P03"),
    # Connection failed, operator intervened, system error, read-only.
    "database_unavailable": ("08", "57", "58", "25006"),
}


def outage_behind(error: BaseException | None) -> Outage | None:
    if isinstance(error, OSError):
        return "storage_full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, Error):
        return None
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        # The low byte of an extended code is the primary one.
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        return next((outage for outage, codes in _SQLITE.items() if code in codes), None)
    if isinstance(error, InterfaceError):
        return "database_unavailable"
    if hasattr(cause, "sqlstate") and not (error.args and isinstance(error.args[0], int)):
        # psycopg has no state to report when the server never answered.
        state = cause.sqlstate or ("08" if isinstance(error, OperationalError) else "")  # type: ignore[union-attr]
        return next((outage for outage, classes in _POSTGRESQL.items() if state.startswith(classes)), None)
    return next((outage for outage, codes in _MYSQL.items() if error.args and error.args[0] in codes), None)
