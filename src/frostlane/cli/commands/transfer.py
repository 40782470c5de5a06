"""Sheets into a site, and out of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from frostlane.cli import sheets
from frostlane.cli.commands.site import DataDir
from frostlane.cli.output import Format, FormatOption, note, print_rows, progress
from frostlane.errors import InputError
lazy from frostlane.intake import KINDS, exports
lazy from frostlane.intake.reader import limits_for
lazy from frostlane.web import launch
lazy from frostlane.web.accounts.models import Company, User
lazy from frostlane.web.imports import exporting, services
lazy from frostlane.web.refusals import Refusal

app = typer.Typer()

Importable = StrEnum("Importable", ["cargo", "trucks", "stores", "history", "places", "distances"])
Exportable = StrEnum("Exportable", ["cargo", "trucks", "stores", "deals", "history", "places", "distances"])
Language = StrEnum("Language", ["en", "zh"])
AsUser = Annotated[str | None, typer.Option(metavar="NAME", help="Act as this user. [default: the operator]")]
ForCompany = Annotated[str | None, typer.Option(metavar="NAME", help="The company, where the user is a dispatcher.")]


@app.command("import")
def import_sheet(
    kind: Annotated[Importable, typer.Argument(case_sensitive=False, help="What the sheet holds.")],
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="xlsx, xls, CSV or TSV.")],
    user: AsUser = None,
    company: ForCompany = None,
    check: Annotated[bool, typer.Option("--check", help="Print the rows as they are read. Needs no site.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check against the site, and save nothing.")] = False,
    skip_bad: sheets.SkipBad = False,
    answer: sheets.Answers = None,
    encoding: sheets.Encoding = None,
    now: sheets.Now = None,
    data_dir: DataDir = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Read a sheet into the site. Rows that it already has are left out, so a second run adds nothing."""
    reader, sheet_kind = sheets.Reader(now, skip_bad, answer, encoding), KINDS[kind]
    if check:
        columns = [sheet_kind.vocabulary.fields[name].canonical for name in sheet_kind.written]
        print_rows(list(exports.canonical_rows(reader.read(file, sheet_kind), sheet_kind)), format, columns)
        return
    most_rows = sheets.most_rows(sheet_kind)
    limits_for(most_rows).check_file(file.stat().st_size)
    with _site(data_dir, user, company) as (account, firm):
        upload = services.prepare(account, kind, firm, file.name, file.read_bytes())
        upload.created_at, upload.sheet = reader.now, reader.sheet or ""
        upload.mapping, upload.answers = reader.mapping(sheet_kind), reader.answers
        review = services.review(upload, encoding, most_rows)
        if not upload.company and "company" in sheet_kind.written and "company" not in review.preview.header.fields:
            raise InputError(f"{file} has no company column. Say whose listings these are with --company NAME.")
        reader.report(file, review.preview)
        good, bad, skipped = (len(review.preview.of_state(state)) for state in ("good", "bad", "skipped"))
        with progress("Saving"):
            saved = 0 if dry_run else review.save(skip_bad)
    print_rows([{"good": good, "saved": saved, "skipped": skipped, "bad": bad}], format)


@app.command()
def export(
    what: Annotated[Exportable, typer.Argument(case_sensitive=False, help="History has only a template.")],
    file: Annotated[Path, typer.Argument(dir_okay=False, help="A new .xlsx or .csv file.")],
    user: AsUser = None,
    company: ForCompany = None,
    past: Annotated[bool, typer.Option("--past", help="Closed and expired listings too.")] = False,
    template: Annotated[bool, typer.Option("--template", help="Only the headings, to fill in. Needs no site.")] = False,
    language: Annotated[Language, typer.Option(help="Of the headings.")] = Language.en,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it is there.")] = False,
    data_dir: DataDir = None,
) -> None:
    """Write listings or deals to a sheet. Listings import again unchanged."""
    if file.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{file.name} must end in .xlsx or .csv.")
    if file.exists() and not force:
        raise InputError(f"{file} is there already. Give another name, or --force.")
    if what == ("deals" if template else "history"):
        raise InputError("Export `deals`, or ask for the template of `history`.")
    format: exports.FileFormat = "csv" if file.suffix.lower() == ".csv" else "xlsx"
    if template:
        content = exports.template(KINDS[what], format, language)
    else:
        with _site(data_dir, user, company) as (account, firm), progress("Exporting"):
            content = exporting.export_in(language, account, what, format, past, firm)
    try:
        file.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None
    note(f"Wrote {file}.")


@contextmanager
def _site(data_dir: Path | None, username: str | None, name: str | None) -> Iterator[tuple[User, Company | None]]:
    """The acting user and the company on an existing site, whose refusals become the command's errors."""
    launch.open_site(data_dir)
    users = User.objects.named(username) if username else User.objects.filter(is_superuser=True, is_dispatcher=True)
    user = users.filter(is_active=True).order_by("pk").first()
    if user is None:
        nobody = "No administrator of the site is also a dispatcher. Make one so on the admin site, or give --user."
        raise InputError(f"The site has no active user named {username!r}." if username else nobody)
    company = Company.objects.filter(name__iexact=name).first() if name else None
    if name and company is None:
        raise InputError(f"The site has no company named {name!r}.")
    try:
        with launch.using_site():
            yield user, company
    except Refusal as refusal:
        raise InputError(refusal.message) from None
