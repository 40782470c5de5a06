"""Fixtures for the `live` tests, which run the `frostlane` command as an operator does."""

import http.client
import itertools
import os
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest

from scripts.databases import fresh_database
from scripts.site_process import SiteProcess


@pytest.fixture
def new_site(tmp_path):
    """`new_site(command, **variables)` is a `SiteProcess`, not yet started, on an empty database of the tested kind."""
    numbers = itertools.count()
    with ExitStack() as stack:

        def made(command="serve", **variables):
            server = os.environ.get("FROSTLANE_DATABASE_URL", "")
            if "FROSTLANE_DATABASE_URL" not in variables:
                on_server = command == "serve" and server.startswith(("mysql", "postgres"))
                variables["FROSTLANE_DATABASE_URL"] = stack.enter_context(fresh_database(server)) if on_server else ""
            return stack.enter_context(closing(SiteProcess(tmp_path / f"site{next(numbers)}", command, variables)))

        yield made


@pytest.fixture
def site(new_site):
    """A running `frostlane serve` with nothing in it."""
    return new_site().start("--workers", 2)


def tokens_for(site, *names):
    """API tokens of the managers of new, verified companies that ship, carry and store."""
    code = f"""
for name in {names!r}:
    company = Company.objects.create(name=name, verified=True, ships=True, carries=True, stores=True, phone="12345")
    print(ApiToken.objects.issue(User.objects.create_user(name, company=company, is_manager=True), "tests"))
"""
    return site.python(code).split()


def eventually(check, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := check()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return result


def get(site, path, **headers):
    with closing(http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=30)) as connection:
        connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse()
