"""From a command's options to a model."""

import inspect
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from frostlane import cf
from frostlane.cf.describing import describe
from frostlane.cf.modelfile import is_model_file
from frostlane.cf.reading import read_rows
from frostlane.cli.engine.options import DataOptions, FileOptions, ModelOptions
from frostlane.cli.output import note, progress
from frostlane.errors import InputError

ALGORITHMS: dict[str, type[cf.Model]] = {
    "auto": cf.Auto,
    "item-knn": cf.ItemKNN,
    "user-knn": cf.UserKNN,
    "slope-one": cf.SlopeOne,
    "ease": cf.EASE,
    "factors": cf.Factors,
    "baseline": cf.Baseline,
    "popular": cf.Popular,
}


class Source:
    """A saved model, or ratings and a model to fit on them. Ids can be checked before the fit is paid for."""

    def __init__(
        self,
        source: str,
        options: ModelOptions,
        data: DataOptions,
        file: FileOptions,
        *,
        task: str = "both",
        default: str = "auto",
    ) -> None:
        self.saved = is_model_file(source)
        if self.saved:
            if given := [*options.given(), *data.given()]:
                raise InputError(
                    f"{source} is a fitted model, so {given[0]}= does not apply. Train again to change it."
                )
            self._model = cf.load(source)
            self.ratings = self._model.ratings
        else:
            self._model = one_model(options, task=task, default=default)
            self.ratings = read(source, data, file)

    def fitted(self) -> cf.Model:
        return self._model if self.saved else fit(self._model, self.ratings)


def fit(model: cf.Model, ratings: cf.Ratings) -> cf.Model:
    with progress("Fitting (the first run also compiles)"):
        model.fit(ratings)
    say_choices(model)
    return model


def read(source: str, data: DataOptions, file: FileOptions) -> cf.Ratings:
    if is_model_file(source):
        raise InputError(f"{source} is a model file, and ratings are needed here.")
    with progress("Reading"):
        ratings = cf.Ratings.read(source, **data.given(), **file.given())
    note(f"Read {repr(ratings).strip('<>')}.")
    return ratings


def read_pairs(source: str, file: FileOptions) -> pl.DataFrame:
    """Users and items, in the file's order. Other columns are passed over."""
    try:
        return read_rows(source, **file.given() | {"rating": "none", "time": "none"})
    except InputError as error:
        raise InputError(f"In the file of pairs, which is best headed user,item: {error}") from error


def say_choices(model: cf.Model) -> None:
    if isinstance(model, cf.Auto):
        for choice in model.choices.values():
            note(f"Auto: {choice}")


def check_writable(path: Path) -> None:
    """Before the work is done. Only a model may be replaced, so that a slip cannot cost the ratings."""
    if not path.parent.is_dir():
        raise InputError(f"Cannot write the model: there is no folder {path.parent}.")
    if path.exists() and not is_model_file(path) and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path} exists and is not a model file, so it is not replaced. Give another name.")


def one_model(options: ModelOptions, *, task: str = "both", default: str = "auto") -> cf.Model:
    """Several `--model` options make a blend."""
    return _built(["+".join(options.model or [default])], options, task, ())[0]


def models_to_compare(options: ModelOptions, *, task: str, default: str) -> list[cf.Model]:
    """One for each `--model`. An evaluation has its own use for `--relevant` and `--seed`, so no model need have."""
    return _built(options.model or [default], options, task, ("relevant", "seed"))


def grid_of(typed: list[str]) -> dict[str, list[Any]]:
    grid: dict[str, list[Any]] = {}
    for text in typed:
        name, _, values = text.partition("=")
        if not values:
            raise InputError(f"--grid takes a setting and its values, such as 'k=10,20,40'; not {text!r}.")
        name = name.strip().replace("-", "_")
        grid.setdefault(name, []).extend(_setting_value(name, value.strip()) for value in values.split(","))
    return grid


def _setting_value(name: str, text: str) -> Any:
    if text.lower() == "none":
        return "none" if name in ("center", "weighting") else None
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text.lower()


def _built(specifications: list[str], options: ModelOptions, task: str, optional: tuple[str, ...]) -> list[cf.Model]:
    shared = {
        name: _setting_value(name, value) if isinstance(value, str) else value
        for name, value in options.given().items()
        if name != "model"
    }
    parsed = [[_parsed(part) for part in re.split(r"\+(?=\s*[A-Za-z])", text)] for text in specifications]
    taken = {name for parts in parsed for algorithm, _ in parts for name in _settings_of(algorithm)}
    for name in shared.keys() - taken - set(optional):
        owners = " or ".join(key for key, algorithm in ALGORITHMS.items() if name in _settings_of(algorithm))
        raise InputError(f"The option {name}= belongs to --model {owners}.")
    return [_model_of(parts, {"task": task} | shared) for parts in parsed]


def _model_of(parts: list[tuple[type[cf.Model], dict[str, Any]]], shared: Mapping[str, Any]) -> cf.Model:
    models, weights = [], []
    for algorithm, own in parts:
        weights.append(own.pop("weight", 1))
        settings = {name: value for name, value in shared.items() if name in _settings_of(algorithm)}
        models.append(algorithm(**settings | own))
    return models[0] if len(models) == 1 else cf.Blend(models, weights)


def _parsed(text: str) -> tuple[type[cf.Model], dict[str, Any]]:
    """`item-knn:similarity=pearson,k=3`."""
    name, _, rest = text.strip().partition(":")
    by_letters = {key.replace("-", ""): algorithm for key, algorithm in ALGORITHMS.items()}
    if (algorithm := by_letters.get(re.sub("[-_]", "", name.lower()))) is None:
        raise InputError(f"--model must be one of {', '.join(ALGORITHMS)}, or several joined by +; not {name!r}.")
    settings, known = {}, _settings_of(algorithm)
    for pair in filter(None, rest.split(",")):
        key, _, value = (part.strip() for part in pair.partition("="))
        if (key := key.replace("-", "_")) not in (*known, "weight") or not value:
            raise InputError(f"{pair!r} is not a setting of {name} and its value. It has: {', '.join(known)}.")
        settings[key] = _setting_value(key, value)
    return algorithm, settings


def _settings_of(algorithm: type[cf.Model]) -> list[str]:
    return list(inspect.signature(algorithm).parameters)


def saved_row(model: cf.Model, path: Path) -> dict[str, Any]:
    ratings = model.ratings
    counts = {"ratings": len(ratings), "users": len(ratings.users), "items": len(ratings.items)}
    return {"file": str(path), **counts, "model": describe(model)}
