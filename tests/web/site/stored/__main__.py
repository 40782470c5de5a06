"""Store a small site as this release does: `python -m tests.web.site.stored 0.1.0`. Run it for each release."""

import json
import shutil
import sys
import zipfile
from pathlib import Path

from tests.web.conftest import api_client  # It sets Django up, so it comes first.

# isort: split
from django.conf import settings
from django.db import connection
from django.test.utils import setup_test_environment

from frostlane import cf
from frostlane.web import backups, launch
from frostlane.web.dispatch import training
from frostlane.web.insights import totals
from tests.web.site.world import build

# Their answers do not depend on the day on which they are asked for.
READINGS = [
    "me",
    "team",
    "vehicles",
    "rooms",
    "lanes",
    "cargo/{booked_cargo}",
    "deals",
    "deals/{deal}/events",
    "offers/{offer}/events",
    "companies/{company}/ratings",
    "plans/{plan}",
]

folder = Path(__file__).parent / sys.argv[1]
shutil.rmtree(folder, ignore_errors=True)
folder.mkdir()
setup_test_environment()
launch.migrate()
world = build(api_client)
totals.refresh()
model = training.retrain()
shutil.copy(next(settings.DATA_DIR.rglob(model.file)), folder / "model.preference")

owner = api_client(world.users["owner"])
answers = {path: owner.get(path).json() for path in (reading.format(**world.ids) for reading in READINGS)}
(folder / "answers.json").write_text(json.dumps(answers, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
backups.back_up(folder / "backup.zip")
connection.close()
with zipfile.ZipFile(folder / "database.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.write(connection.settings_dict["NAME"], "frostlane.sqlite3")

rows = [(user, item, 1 + (user * item + item) % 5) for user in range(12) for item in range(9) if (user + item) % 3]
engine = cf.Blend([cf.ItemKNN(keep=5), cf.UserKNN(), cf.SlopeOne(), cf.EASE()]).fit(cf.Ratings(rows))
engine.save(folder / "engine.model")
engine.recommend_all(n=3).write_csv(folder / "recommended.csv")
