"""A database that dies or fills up: refusals name the cause, nothing acknowledged is lost, and the site recovers."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from frostlane.web.outages import outage_behind
from scripts.databases import fresh_database
from scripts.sample_bodies import cargo_body
from tests.web.live import eventually, get, tokens_for

pytestmark = pytest.mark.once


@pytest.fixture
def small_database(tmp_path, django_db_blocker):
    settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / "small", "OPTIONS": {"timeout": 0}}
    with django_db_blocker.unblock(), closing(ConnectionHandler({"default": settings})["default"]) as connection:
        cursor = connection.cursor()
        cursor.execute("CREATE TABLE filler (bytes BLOB)")
        cursor.execute("PRAGMA max_page_count = 4")
        yield cursor


def outage_of(cursor, statement):
    with pytest.raises(OperationalError) as raised:
        cursor.execute(statement)
    return outage_behind(raised.value)


def test_sqlites_errors_are_told_apart(small_database, tmp_path):
    assert outage_of(small_database, "INSERT INTO filler VALUES (zeroblob(100000))") == "storage_full"
    assert outage_of(small_database, "SELECT * FROM missing") is None
    with closing(sqlite3.connect(tmp_path / "small")) as rival:
        rival.execute("BEGIN IMMEDIATE")
        assert outage_of(small_database, "INSERT INTO filler VALUES (1)") == "database_busy"


@pytest.mark.live
@pytest.mark.parametrize("kind", ["mysql", "postgres"])
def test_a_database_is_killed_and_restarted_under_load(new_site, own_servers, kind):
    server, done, answers = own_servers[kind], threading.Event(), []

    def post_until_done(token):
        for number in range(5000):
            answers.append(site.call(token, "POST", "cargo", cargo_body(reference=f"r{number}")))
            if done.wait(0.02):
                return

    def comes(status):
        seen = len(answers)
        return eventually(lambda: [each for each, _ in answers[seen:]].count(status) >= 12)

    with fresh_database(server.url) as url, closing(new_site(FROSTLANE_DATABASE_URL=url).start("--workers", 2)) as site:
        tokens = tokens_for(site, "a", "b", "c")
        with ThreadPoolExecutor() as pool:
            posting = pool.map(post_until_done, tokens)
            try:
                assert comes(201)
                server.stop()
                try:
                    assert comes(503)
                    page = get(site, "/accounts/", Cookie="sessionid=" + "a" * 32)
                    assert (page.status, site.call(None, "GET", "/healthz")[0]) == (503, 503)
                finally:
                    server.start()
                assert comes(201)
            finally:
                done.set()
            list(posting)
        stored = set(map(int, site.python("print(*Cargo.objects.values_list('pk', flat=True))").split()))

    assert {body["code"] for status, body in answers if status != 201} == {"database_unavailable"}
    assert {body["id"] for status, body in answers if status == 201} <= stored
    assert "Traceback" not in site.output, site.output
