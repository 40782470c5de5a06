"""Keep the Chinese catalogues in step with the source: `python -m scripts.translations [FOLDER ...]`.

Each package or app has its own catalogue in `locale/`, covering the files below it that no nearer one covers.
Run this, fill in the empty `msgstr` lines, and run it again to compile them.
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile
from django.utils.translation import templatize

SOURCE = Path(__file__).parent.parent / "src" / "frostlane"
CATALOGUE = Path("locale/zh_Hans/LC_MESSAGES/django.po")
KEYWORDS = {
    **dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop", "Text"]),
    **dict.fromkeys(["ngettext", "ngettext_lazy"], (1, 2)),
    **dict.fromkeys(["pgettext", "pgettext_lazy"], ((1, "c"), 2)),
}

Key = tuple[str | tuple[str, ...], str | None]


def folders() -> list[Path]:
    """The packages and apps that may have a catalogue."""
    return sorted(path.parent for pattern in ("*/__init__.py", "web/*/apps.py") for path in SOURCE.glob(pattern))


def messages(folder: Path) -> Iterator[Key]:
    nearer = [other for other in folders() if folder in other.parents]
    for path in sorted(folder.rglob("*")):
        if path.suffix not in (".py", ".html", ".txt") or any(other in path.parents for other in nearer):
            continue
        source = path.read_text(encoding="utf-8")
        if path.suffix != ".py":
            source = "\n".join(line.strip() for line in templatize(source).splitlines())
        for _line, message, _comments, context in extract.extract("python", io.BytesIO(source.encode()), KEYWORDS):
            yield message, context


def current(folder: Path) -> Catalog:
    """The folder's catalogue as its source now needs it, with the translations that it already has."""
    path = folder / CATALOGUE
    known = pofile.read_po(io.BytesIO(path.read_bytes())) if path.exists() else Catalog()
    catalog = Catalog("zh_Hans", project="Frostlane", header_comment="# Simplified Chinese.", fuzzy=False)
    catalog.creation_date, catalog.revision_date = known.creation_date, known.creation_date
    catalog.last_translator = catalog.language_team = catalog.msgid_bugs_address = catalog.version = ""
    for message, context in messages(folder):
        old = known.get(message, context)
        catalog.add(message, old.string if old else None, context=context)
    return catalog


def untranslated(catalog: Catalog) -> list[str]:
    return [str(message.id) for message in catalog if message.id and not any(message.string or "")]


def compiled(catalog: Catalog) -> bytes:
    buffer = io.BytesIO()
    mofile.write_mo(buffer, catalog)
    return buffer.getvalue()


def update(folder: Path) -> None:
    catalog = current(folder)
    if not len(catalog):
        return
    path = folder / CATALOGUE
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        pofile.write_po(file, catalog, width=0, no_location=True, sort_output=True)
    path.with_suffix(".mo").write_bytes(compiled(catalog))
    print(f"{folder.name}: {len(untranslated(catalog))} of {len(catalog)} to translate")


if __name__ == "__main__":
    for chosen in [Path(name).resolve() for name in sys.argv[1:]] or folders():
        update(chosen)
