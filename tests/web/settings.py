"""The product's settings, on a folder that lasts for one test run."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from frostlane.web.settings import *  # noqa: F403
from frostlane.web.settings import DATABASES

DATA_DIR = Path(tempfile.mkdtemp(prefix="frostlane-tests-"))
atexit.register(shutil.rmtree, DATA_DIR, ignore_errors=True)

SECRET_KEY = os.urandom(32).hex()
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each test client lists every static file when it starts.
WHITENOISE_AUTOREFRESH = True
# The counts would carry over from one test to the next. Their own tests switch them on.
RATE_LIMITS = False

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if _database["ENGINE"].endswith("sqlite3"):
    # A file, because threads lock a database in memory differently from one on disk.
    _database["NAME"] = str(DATA_DIR / "unused.sqlite3")
    _database["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
