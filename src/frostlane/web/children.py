"""What the server's child processes run: the web application, and the worker."""

import gc
import importlib.util
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import Error, connections
from django.urls import get_resolver
from granian.utils.proxies import wrap_wsgi_with_proxy_headers


def _end_with_parent() -> None:
    """A parent that is killed outright cannot stop its children, so each of them watches it."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def load_kernels() -> None:
    """An app that uses kernels has a `warmup.warm_up`, which compiles them or loads them from the cache."""
    for app in settings.FROSTLANE_APPS:
        if importlib.util.find_spec(name := f"frostlane.web.{app}.warmup"):
            importlib.import_module(name).warm_up()


def _load_board() -> None:
    from frostlane.web.dispatch import live

    with suppress(Error):  # A process that is replaced while the database is away must still start.
        live.current()
    connections.close_all()


def web_application() -> Callable[..., Any]:
    _end_with_parent()
    application: Callable[..., Any] = get_wsgi_application()
    # Pay for imports, kernels and the board now, so that the first visitor does not.
    get_resolver().url_patterns  # noqa: B018
    load_kernels()
    _load_board()
    # At the usual 2,000, a request is often stopped to look at objects that it is about to drop anyway.
    gc.set_threshold(10_000)
    if settings.TRUSTED_PROXIES:
        application = wrap_wsgi_with_proxy_headers(application, settings.TRUSTED_PROXIES)
    return application


def work(compiled: Connection) -> None:
    """Compile the kernels for every process, say so, and do the background work."""
    _end_with_parent()
    # Ctrl+C reaches the whole process group, and it is the parent that stops this one.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    django.setup()
    load_kernels()
    compiled.send(True)
    # Notices hold links, and the first should not wait for the views to be imported.
    get_resolver().url_patterns  # noqa: B018
    call_command("worker", skip_checks=True)
