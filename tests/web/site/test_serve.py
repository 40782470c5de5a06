"""`frostlane serve` as a process: how it starts, stops and recovers."""

import re
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

from scripts.databases import fresh_database
from scripts.sample_bodies import cargo_body, truck_body
from tests.web.live import eventually, get, tokens_for

pytestmark = [pytest.mark.live, pytest.mark.once]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def listens(process):
    return [each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN]


def worker_of(site):
    spawned = [child for child in site.family()[1:] if not is_gone(child) and "spawn_main" in " ".join(child.cmdline())]
    return next((child for child in spawned if not listens(child)), None)


def test_a_new_site_is_private_and_stops_cleanly(site):
    link = re.search(r"/accounts/setup/\S+", site.output)[0]
    assert get(site, link).status == 200
    assert get(site, "/static/frostlane.css").status == 200
    assert get(site, "/accounts/login/", Host="rebound.example").status == 400
    assert site.python("print(User.objects.count())") == "0"
    assert {address for process in site.family() for address in listens(process)} == {"127.0.0.1"}
    for name in ("secret.key", "frostlane.sqlite3"):
        assert stat.S_IMODE((site.data_dir / name).stat().st_mode) == 0o600

    family = site.family()
    site.close()
    assert site.process.returncode == 0
    assert eventually(lambda: all(map(is_gone, family)))

    site.start("--workers", 1)
    assert get(site, link).status == 200  # So the secret has lasted.
    site.process.send_signal(signal.SIGHUP)  # Its terminal closes.
    assert site.process.wait(20) == -signal.SIGHUP


def test_a_killed_child_is_replaced_and_a_killed_parent_leaves_none(new_site):
    site = new_site().start("--workers", 1)
    (web,), worker = [each for each in site.family() if listens(each)], worker_of(site)
    worker.kill()
    assert eventually(lambda: worker_of(site) not in (None, worker))
    web.kill()
    assert eventually(lambda: is_gone(web) and any(listens(each) for each in site.family() if not is_gone(each)))
    assert site.call(None, "GET", "/healthz") == (200, {"status": "ok"})

    family = site.family()
    site.process.kill()
    assert eventually(lambda: all(map(is_gone, family)))


def test_commands_beside_a_running_site(site, tmp_path):
    tokens_for(site, "acme")
    assert site.call(site.run("token", "ACME").stdout.strip(), "GET", "me")[1]["username"] == "acme"
    assert site.run("backup", tmp_path / "site.zip").returncode == 0
    refusals = {
        "no active user": site.run("token", "nobody"),
        "Stop it first": site.run("restore", tmp_path / "site.zip", "--replace"),
        "Cannot listen": site.run("serve", "--port", urlsplit(site.url).port),
    }
    for cause, done in refusals.items():
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_behind_a_tls_proxy(new_site, monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE", raising=False)  # The browser tests set it for this process.
    site = new_site(FROSTLANE_URL="https://freight.example.com", FROSTLANE_HSTS_PRELOAD="1", FROSTLANE_DEMO="1").start(
        "--workers", 1
    )
    checked = site.run("manage", "check", "--deploy", "--fail-level=WARNING")
    assert "no issues (0 silenced)" in checked.stdout, checked.stderr
    assert "https://freight.example.com/accounts/setup/" in site.output
    assert get(site, "/accounts/login/").getheader("Location") == "https://freight.example.com/accounts/login/"
    page = get(site, "/accounts/login/", Host="freight.example.com", X_Forwarded_For="::2", X_Forwarded_Proto="https")
    assert (page.status, "Secure" in page.getheader("Set-Cookie")) == (200, True)
    assert site.python("from django.apps import apps; print(apps.is_installed('frostlane.web.demo'))") == "False"


@pytest.fixture
def closed_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("DATABASE_URL", "oracle://me:hunter2@127.0.0.1:{port}/x", "must look like mysql://"),
        ("DATABASE_URL", "mysql://me:hunter2@127.0.0.1:{port}/x", "Cannot open the database x"),
        ("DATABASE_URL", "postgres://me:hunter2@127.0.0.1:{port}/x", "Cannot open the database x"),
        ("URL", "freight.example.com", "must look like https://"),
        ("SMTP_URL", "smtps://me:hunter2@127.0.0.1:{port}", "FROSTLANE_EMAIL_FROM"),
        ("RATE_LIMITS", "maybe", "must be 0 or 1"),
    ],
)
def test_a_bad_setting_stops_the_start_with_one_line(new_site, closed_port, variable, value, cause):
    done = new_site(**{f"FROSTLANE_{variable}": value.format(port=closed_port)}).run("serve", "--port", 0)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


def test_a_mistyped_folder_is_not_taken_for_an_empty_site(new_site, tmp_path):
    site = new_site()
    assert "There is no site" in site.run("backup", tmp_path / "site.zip").stderr
    assert not site.data_dir.exists()


def test_a_database_from_a_later_release_is_left_alone(new_site):
    site = new_site()
    site.run("manage", "migrate")
    site.python(
        "from django.db import connection as c; from django.db.migrations.recorder import MigrationRecorder as R"
        "; R(c).record_applied('accounts', '0999_future')"
    )
    assert "later release" in site.run("serve", "--port", 0).stderr


@pytest.mark.parametrize(
    ("kind", "encoding"), [("mysql", "CHARACTER SET utf8mb3"), ("postgres", "ENCODING 'SQL_ASCII' TEMPLATE template0")]
)
def test_a_database_that_cannot_hold_every_character_is_refused(new_site, own_servers, kind, encoding):
    with fresh_database(own_servers[kind].url, encoding) as url:
        assert "cannot hold every character" in new_site(FROSTLANE_DATABASE_URL=url).run("serve", "--port", 0).stderr


@pytest.mark.parametrize("kind", ["mysql", "postgres"])
def test_two_app_servers_start_together_on_one_empty_database(new_site, own_servers, kind):
    with fresh_database(own_servers[kind].url) as url, ThreadPoolExecutor() as pool:
        sites = [new_site(FROSTLANE_DATABASE_URL=url) for _ in range(2)]
        one, other = pool.map(lambda site: site.start("--workers", 1), sites)
        shipper, carrier = tokens_for(one, "shipper", "carrier")
        cargo = one.call(shipper, "POST", "cargo", cargo_body())[1]["id"]
        truck = other.call(carrier, "POST", "trucks", truck_body())[1]["id"]
        for site in sites:
            assert [match["id"] for match in site.call(shipper, "GET", f"cargo/{cargo}/matches")[1]["items"]] == [truck]
        for site in sites:
            site.close()
            assert "Traceback" not in site.output, site.output
