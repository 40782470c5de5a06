"""Retraining the preference model. Each model is a new file, and comes into force when its row is written."""

import dataclasses
import functools
import logging
import time
import uuid
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import polars as pl
from django.conf import settings as site
from django.utils import timezone

from frostlane.errors import InputError
from frostlane.freight.listings import CHINA_ZONE
from frostlane.matching.preference import Preference, Settings
from frostlane.web.deals import history
from frostlane.web.deals.models import Record
from frostlane.web.dispatch.models import PublishedModel, RecommenderChoice
from frostlane.web.dispatch.warmup import warm_up
from frostlane.web.dispatch.worker import server_name

log = logging.getLogger(__name__)

MOST_DEALS_ADDED_LIVE = 5000
"""More new deals than this, as from an import, wait for a retraining, which they start at once."""
_SHORTEST_PAUSE = timedelta(seconds=30)
# The pause is this many times as long as the last training took, which bounds its share of the processor.
_PAUSE_PER_SECOND = 100


def chosen() -> Settings:
    choice = RecommenderChoice.objects.first()
    return Settings(**choice.settings) if choice else Settings()


def choose(settings: Settings) -> None:
    RecommenderChoice.objects.update_or_create(pk=1, defaults={"settings": dataclasses.asdict(settings)})


def published() -> PublishedModel | None:
    return PublishedModel.objects.filter(server=server_name()).order_by("pk").last()


def load(model: PublishedModel) -> Preference | None:
    """None if its file is missing or damaged. The worker then trains a new one."""
    try:
        return Preference.load(_folder() / model.file)
    except (InputError, OSError) as error:
        log.warning("The preference model cannot be used, and will be trained again: %s", error)
        return None


def far_behind(revision: int) -> bool:
    return Record.objects.filter(revision__gt=revision)[MOST_DEALS_ADDED_LIVE:].exists()


def deals(past: history.History) -> pl.DataFrame:
    """The history as `Preference.fit` and the replay take it."""
    lats, lons = ({pk: getattr(place, axis) for pk, place in past.places.items()} for axis in ("lat", "lon"))
    ends = {
        f"{end}_{axis}": pl.col(end).replace_strict(degrees, default=None, return_dtype=pl.Float64)
        for end in ("origin", "destination")
        for axis, degrees in (("lat", lats), ("lon", lons))
    }
    return past.rows.filter(~pl.col("void")).select(
        "shipper",
        "partner",
        "kind",
        "signal",
        "side",
        "stars",
        "stars_for_shipper",
        booked_at=pl.from_epoch("at").dt.replace_time_zone("UTC").dt.convert_time_zone(CHINA_ZONE),
        **ends,
    )


def retrain_if_due() -> None:
    model = published()
    if model is None or Settings(**model.settings) != chosen() or not _is_sound(model) or far_behind(model.revision):
        retrain()
        return
    pause = max(_SHORTEST_PAUSE, timedelta(seconds=model.seconds * _PAUSE_PER_SECOND))
    if timezone.now() > model.trained_at + pause and Record.objects.filter(revision__gt=model.revision).exists():
        retrain()


def retrain() -> PublishedModel:
    started, settings, past = time.monotonic(), chosen(), history.read()
    frame, file = deals(past), f"{uuid.uuid4().hex}.preference"
    _folder().mkdir(parents=True, exist_ok=True)
    Preference.fit(frame, settings).save(_folder() / file)
    # This proves the file, and compiles whichever star predictor was chosen before a visitor needs it.
    warm_up(Preference.load(_folder() / file))
    previous = published()
    model = PublishedModel.objects.create(
        server=server_name(),
        file=file,
        settings=dataclasses.asdict(settings),
        revision=past.revision,
        deals=len(frame),
        seconds=time.monotonic() - started,
    )
    PublishedModel.objects.filter(server=model.server, pk__lt=model.pk).delete()
    for path in _folder().iterdir():
        # The previous file stays, for a process that has read its row and is about to open it.
        if path.name not in (file, previous and previous.file):
            with suppress(OSError):
                path.unlink()
    return model


def _folder() -> Path:
    return Path(site.DATA_DIR, "models", server_name())


def _is_sound(model: PublishedModel) -> bool:
    try:
        state = (_folder() / model.file).stat()
    except OSError:
        return False
    return _loads(model, state.st_mtime_ns, state.st_size)


@functools.lru_cache(maxsize=1)
def _loads(model: PublishedModel, modified_ns: int, size: int) -> bool:
    return load(model) is not None
