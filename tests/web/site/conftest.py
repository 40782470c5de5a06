from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from django.db import connections

from scripts.databases import Server
from tests.web.site.world import build


@pytest.fixture
def in_another_thread():
    """Runs a function on a database connection of its own, as another request would."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda work: pool.submit(work).result(timeout=20)
        pool.submit(connections.close_all)


@pytest.fixture(scope="session")
def own_servers():
    """A MySQL and a PostgreSQL server, by kind, that a test may kill if it starts them again."""
    with ExitStack() as stack:
        # Not under pytest's folder, which the user that PostgreSQL runs as may not enter.
        folders = {kind: stack.enter_context(TemporaryDirectory()) for kind in ("mysql", "postgres")}
        servers = {kind: Server(kind, Path(folder).resolve()) for kind, folder in folders.items()}
        for server in servers.values():
            stack.callback(server.stop)
            server.start()
        yield servers


@pytest.fixture
def world(api_of):
    return build(api_of)
