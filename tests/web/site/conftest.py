from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections


@pytest.fixture
def in_another_thread():
    """Runs a function on a database connection of its own, as another request would."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda work: pool.submit(work).result(timeout=20)
        pool.submit(connections.close_all)
