"""Tables as files to download."""

from collections.abc import Iterable, Sequence

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from frostlane.intake.exports import FileFormat, write_table
from frostlane.tables import Cell
from frostlane.web.wording import reads_chinese

CONTENT_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv; charset=utf-8",
}


def asked_format(request: HttpRequest) -> FileFormat:
    return "csv" if request.GET.get("format") == "csv" else "xlsx"


def sheet_language() -> str:
    return "zh" if reads_chinese() else "en"


def file_response(name: str, content: bytes, format: FileFormat) -> HttpResponse:
    disposition = content_disposition_header(True, f"{' '.join(name.split())}.{format}")
    return HttpResponse(content, CONTENT_TYPES[format], headers={"Content-Disposition": disposition})


def table_response(
    name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]], format: FileFormat
) -> HttpResponse:
    return file_response(name, write_table(header, rows, format), format)
