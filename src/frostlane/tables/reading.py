"""Tell a file's format from its content, unpack it within the limits, and hand it to its reader."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from frostlane.errors import InputError
from frostlane.tables.delimited import read_delimited
from frostlane.tables.table import Limits, Table, letter, numbered, stripped
from frostlane.text import Text
lazy from frostlane.tables import workbooks

Source = str | os.PathLike[str] | bytes
GZIP, ZIP, XLS, PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
DEFAULT_LIMITS = Limits()


def read_table(
    source: Source,
    *,
    limits: Limits = DEFAULT_LIMITS,
    encoding: str | None = None,
    separator: str | None = None,
    comments: bool = False,
    sheet: str | None = None,
) -> Table:
    """The first of `read_tables`."""
    return next(
        read_tables(source, limits=limits, encoding=encoding, separator=separator, comments=comments, sheet=sheet)
    )


def read_tables(
    source: Source,
    *,
    limits: Limits = DEFAULT_LIMITS,
    encoding: str | None = None,
    separator: str | None = None,
    comments: bool = False,
    sheet: str | None = None,
) -> Iterator[Table]:
    """Each visible sheet that has cells, or the one table of a text or Parquet file, which may be in gzip or zip.

    The encoding and separator of text are found unless given. With `comments`, lines that start with `#` are left out.
    """
    found = False
    try:
        for table in _tables(_load(source, limits), limits, encoding, separator, comments, sheet):
            if table.cells.height:
                found = True
                yield table
    except InputError, MemoryError:
        raise
    except (Exception, pl.exceptions.PanicException) as error:  # Each parser has its own errors for damaged input.
        cause = str(error).partition("\n")[0][:120]
        raise InputError(
            Text("The file is damaged or protected by a password (%(cause)s). Save it again.", cause=cause)
        ) from error
    if not found:
        raise InputError(Text("The file is empty."))


def _load(source: Source, limits: Limits) -> bytes:
    if not isinstance(source, bytes):
        path = Path(source)
        try:
            limits.check_file(path.stat().st_size)
            source = path.read_bytes()
        except OSError as error:
            raise InputError(Text("Cannot read %(path)s: %(cause)s.", path=str(path), cause=error.strerror)) from None
    limits.check_file(len(source))
    return source


def _tables(
    data: bytes, limits: Limits, encoding: str | None, separator: str | None, comments: bool, sheet: str | None
) -> Iterator[Table]:
    if data.startswith(GZIP):
        data = _gunzipped(data, limits)
    elif data.startswith(ZIP):
        data = _only_member(data, limits)
    if data.startswith((ZIP, XLS)):
        if data.startswith(XLS):
            return workbooks.read_xls(data, limits, sheet)
        parts = _unzipped(data, limits)
        if workbooks.WORKBOOK not in parts:
            raise InputError(Text("The file is not a table in a known format or encoding. Save it as xlsx or CSV."))
        return workbooks.read_xlsx(parts, limits, sheet)
    if data.startswith(PARQUET) and data.endswith(PARQUET):
        return iter([_read_parquet(data, limits)])
    if re.match(rb"(?i)\W{0,20}<(?:\?xml|!doctype html|html|table|meta)", data):  # Many systems export this as .xls.
        raise InputError(Text("The file is a web page or XML, not a table. Open it in Excel and save it as xlsx."))
    return iter([read_delimited(data, limits, encoding, separator, comments)] if data.strip() else [])


def _gunzipped(data: bytes, limits: Limits) -> bytes:
    stream, unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)), io.BytesIO()
    while chunk := stream.read(1 << 24):
        unpacked.write(chunk)
        limits.check_unpacked(unpacked.tell())
    return unpacked.getvalue()


def _unzipped(data: bytes, limits: Limits) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [info for info in archive.infolist() if not info.is_dir()]
        limits.check_unpacked(sum(info.file_size for info in members))
        if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in members):
            # Python cannot stop the other methods partway.
            raise InputError(Text("The archive is packed in an unusual way. Unpack it and give the file inside."))
        # Asking for the declared size stops there, even if the declaration is false.
        return {info.filename: archive.open(info).read(info.file_size + 1) for info in members}


def _only_member(data: bytes, limits: Limits) -> bytes:
    """The file inside a plain archive. An office document, which is an archive too, is returned as it is."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if "[Content_Types].xml" in names or "mimetype" in names:
        return data
    if len(names) != 1:
        raise InputError(Text("The archive holds %(count)s files. Unpack it and give one of them.", count=len(names)))
    return _unzipped(data, limits)[names[0]]


def _read_parquet(data: bytes, limits: Limits) -> Table:
    scan = pl.scan_parquet(io.BytesIO(data))
    names = scan.collect_schema().names()
    limits.check_shape(scan.select(pl.len()).collect().item() + 1, len(names))
    body = scan.select(pl.nth(index).cast(pl.String).alias(letter(index)) for index in range(len(names))).collect()
    limits.check_unpacked(sum(body.select(pl.all().str.len_bytes().cast(pl.Int64).sum()).row(0)))
    header = pl.DataFrame([names], schema=body.schema, orient="row")
    return Table(numbered(stripped(pl.concat([header, body]))))
