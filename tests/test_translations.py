import gettext
import io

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
