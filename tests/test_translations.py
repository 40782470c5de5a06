import gettext
import io
from collections import defaultdict
from pathlib import Path

import django
import pytest

from scripts import translations


def entries(compiled):
    return {key: text for key, text in gettext.GNUTranslations(io.BytesIO(compiled))._catalog.items() if key}


@pytest.mark.parametrize("folder", translations.folders(), ids=lambda folder: folder.name)
def test_every_string_is_translated_and_compiled(folder):
    catalog = translations.current(folder)
    assert translations.untranslated(catalog) == []
    assert list(catalog.check()) == []
    if len(catalog):
        shipped = (folder / translations.CATALOGUE).with_suffix(".mo").read_bytes()
        assert entries(shipped) == entries(translations.compiled(catalog))


def translations_below(*folders):
    found = defaultdict(set)
    for folder in folders:
        for path in folder.glob("**/zh_Hans/LC_MESSAGES/django.mo"):
            for key, text in entries(path.read_bytes()).items():
                found[key].add(text)
    assert len(found) > 100
    return found


def test_a_string_has_one_translation_since_django_merges_the_catalogues():
    assert {key: texts for key, texts in translations_below(translations.SOURCE).items() if len(texts) > 1} == {}


def test_the_user_is_addressed_politely():
    assert [text for texts in translations_below(translations.SOURCE).values() for text in texts if "你" in text] == []


def test_djangos_own_strings_change_only_where_we_mean_them_to():
    root = Path(django.__file__).parent
    ours = translations_below(translations.SOURCE)
    theirs = translations_below(root / "conf", root / "contrib" / "admin", root / "contrib" / "auth")
    changed = {key for key in ours.keys() & theirs.keys() if not ours[key] <= theirs[key]}
    assert {key for key in changed if "你" not in "".join(theirs[key])} <= {"Administration", "Filter", "Remove"}
