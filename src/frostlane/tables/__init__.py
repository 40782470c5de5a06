"""Bytes to rows of text and back, for every format in which people keep tables."""

from frostlane.tables.reading import read_table, read_tables
from frostlane.tables.table import Area, Limits, Table
from frostlane.tables.writing import Cell, write_csv, write_xlsx

__all__ = ["Area", "Cell", "Limits", "Table", "read_table", "read_tables", "write_csv", "write_xlsx"]
