"""Ids and histories as they are typed on a command line."""

import json
import re
from typing import Any

import polars as pl

from frostlane.cf.ids import Id, Ids
from frostlane.cf.inputs import history_entries
from frostlane.errors import InputError
from frostlane.tables import read_table


def id_list(typed: list[str] | None, known: Ids) -> list[str] | None:
    """Each value is an id, several with commas between, or @FILE with one a line. A known id is never taken apart."""
    if typed is None:
        return None
    ids: list[str] = []
    for text in typed:
        if text in known:
            ids.append(text)
        elif text.startswith("@"):
            ids += read_table(text[1:], separator="\t").cells[:, 1].drop_nulls().to_list()
        else:
            ids += _parts(text)
    return ids


def known_ids(typed: list[str], known: Ids, role: str) -> list[Id]:
    """As `id_list`, in the type that they have in the ratings."""
    ids = list(dict.fromkeys(id_list(typed, known) or ()))
    if not ids:
        raise InputError(f"--{role} needs an id.")
    return [known_id(id, known, role) for id in ids]


def known_id(id: str, known: Ids, role: str) -> Id:
    if (position := known.position(id)) < 0:
        raise InputError(f"Unknown {role} {id!r}. The first of the {len(known):,} known are {_examples(known)}.")
    return known[position]


def in_training_type(ids: pl.Series, known: Ids) -> pl.Series:
    """Numbers if the model's ids are, unless that would change one."""
    converted = ids.cast(known.series.dtype, strict=False)
    return converted if converted.cast(ids.dtype).equals(ids) else ids


def history_of(typed: list[str], items: Ids) -> list[tuple[Any, ...]]:
    """`a=4,b=5` or `a:4,b:5`; `a,b` for likes; or a JSON object or list."""
    entries: list[tuple[Any, ...]] = []
    for text in typed:
        if text.lstrip().startswith(("{", "[")) and text not in items:
            entries += _from_json(text)
        elif (whole := _entry(text, items))[0] in items:
            entries.append(whole)
        else:
            entries += [_entry(part, items) for part in _parts(text)]
    if not any(entry and entry[0] in items for entry in entries):
        raise InputError(f"No item in the history is known. Write ITEM=RATING, with items such as {_examples(items)}.")
    return entries


def _examples(ids: Ids) -> str:
    return ", ".join(map(str, ids.series.head(3)))


def _parts(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,，]", text) if part.strip()]


def _entry(text: str, items: Ids) -> tuple[Any, ...]:
    rated = None if text in items else re.fullmatch(r"(.*\S)\s*[=:]\s*([^=:,，]+)", text)
    return rated.groups() if rated else (text,)


def _from_json(text: str) -> list[tuple[Any, ...]]:
    try:
        return history_entries(json.loads(text))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"The history is not valid JSON: {error}.") from None
