"""The database, backup and model files of every release still open, and say what they said then."""

import json
import zipfile
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from frostlane import cf
from frostlane.matching.preference import Preference
from frostlane.web import backups
from frostlane.web.accounts.models import User
from frostlane.web.dispatch import warmup

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("stored/*/backup.zip"))
CHANGES_WITH_TIME = {"state", "seeks_truck", "seeks_store"}

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def as_far_as(then, now):
    """`now` without what has been added to the API since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: then[key] if key in CHANGES_WITH_TIME else as_far_as(then[key], now.get(key)) for key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now, strict=True))
    return now


def assert_restores_whole(backup, release, api_of):
    backups.restore(backup)
    owner = api_of(User.objects.get(username="login-owner"))
    for path, then in json.loads((release / "answers.json").read_text(encoding="utf-8")).items():
        assert as_far_as(then, owner.get(path).json()) == then, path


def test_its_backup_restores(release, transactional_db, api_of):
    assert_restores_whole(release / "backup.zip", release, api_of)


@pytest.mark.once
def test_its_database_migrates(release, transactional_db, api_of, new_site, tmp_path):
    site = new_site(FROSTLANE_DATABASE_URL="")
    with zipfile.ZipFile(release / "database.zip") as archive:
        archive.extractall(site.data_dir)
    for command in (["manage", "migrate"], ["backup", tmp_path / "migrated.zip"]):
        done = site.run(*command)
        assert done.returncode == 0, done.stderr
    assert_restores_whole(tmp_path / "migrated.zip", release, api_of)


def test_its_preference_model_loads(release):
    preference = Preference.load(release / "model.preference")
    warmup.warm_up(preference)
    assert sum(share for _, share in preference.weights()) == pytest.approx(1)


def test_its_engine_model_recommends_the_same(release):
    lists = cf.load(release / "engine.model").recommend_all(n=3)
    assert_frame_equal(lists, pl.read_csv(release / "recommended.csv", schema=lists.schema), abs_tol=1e-5)
