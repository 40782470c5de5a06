"""The background worker. An app adds work to it with `@job` in its own `jobs.py`.

Any number of workers may run on one database. One of them holds the site's lease and runs the jobs; when it dies,
another takes over. A job keeps its progress in the database, so that it can be killed at any point.
"""

import hashlib
import logging
import socket
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import Error, connection
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.module_loading import autodiscover_modules

from frostlane.web.dispatch.models import Lease
from frostlane.web.outages import outage_behind

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=8)
_RENEW_SECONDS = 2.0
_LONGEST_PAUSE_SECONDS = 30.0
_SITE = "site"

Work = Callable[[], object]


@dataclass(frozen=True)
class Job:
    work: Work
    every: float
    on_each_server: bool

    @property
    def scope(self) -> str:
        return server_name() if self.on_each_server else _SITE


_jobs: list[Job] = []


def job(every: float, *, on_each_server: bool = False) -> Callable[[Work], Work]:
    """Run the function on its own thread, with a pause of `every` seconds, or a longer `timedelta` that it returns."""

    def register(work: Work) -> Work:
        _jobs.append(Job(work, every, on_each_server))
        return work

    return register


def jobs() -> list[Job]:
    autodiscover_modules("jobs")
    return _jobs


def server_name() -> str:
    """Tells apart the app servers on one database, each of which has its own files."""
    return hashlib.sha256(f"{socket.gethostname()} {settings.DATA_DIR}".encode(errors="replace")).hexdigest()[:16]


class Worker:
    def __init__(self) -> None:
        self.name = uuid.uuid4().hex
        self._stopping = threading.Event()
        self._held = {_SITE: threading.Event(), server_name(): threading.Event()}

    def run(self) -> None:
        for one in jobs():
            threading.Thread(target=self._repeat, args=[one], name=one.work.__name__, daemon=True).start()
        try:
            while True:
                self.renew()
                if self._stopping.wait(_RENEW_SECONDS):
                    return
        finally:
            self._stopping.set()
            with suppress(Error):
                Lease.objects.filter(holder=self.name).delete()

    def stop(self) -> None:
        self._stopping.set()

    def holds(self, scope: str = _SITE) -> bool:
        return self._held[scope].is_set()

    def renew(self) -> None:
        """Keep the leases that this worker has, and take those that have run out."""
        for scope, held in self._held.items():
            try:
                if not held.is_set():
                    Lease.objects.bulk_create([Lease(scope, self.name, Now())], ignore_conflicts=True)
                free = Lease.objects.filter(Q(holder=self.name) | Q(until__lt=Now()), scope=scope)
                taken = free.update(holder=self.name, until=Now() + LEASE)
            except Error as error:
                log.warning("The worker cannot reach the database: %s", error)
                connection.close()
                taken = 0
            held.set() if taken else held.clear()

    def _repeat(self, one: Job) -> None:
        failures = 0
        while self._held[one.scope].wait() and not self._stopping.is_set():
            try:
                asked = one.work()
                failures, pause = 0, max(one.every, asked.total_seconds() if isinstance(asked, timedelta) else 0)
            except Exception as error:
                # An outage is no fault in the job, so it gets one line and no traceback.
                log.error("The job %s will run again: %r", one.work.__name__, error, exc_info=not outage_behind(error))
                connection.close()
                failures += 1
                pause = min(_LONGEST_PAUSE_SECONDS, 2.0 ** min(failures, 9))
            if pause > _LONGEST_PAUSE_SECONDS:
                connection.close()  # The server may drop one that stays idle.
            self._stopping.wait(pause)
