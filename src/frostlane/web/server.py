"""The running site: granian's web processes and one worker, under a parent that restarts them."""

import http.client
import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext, suppress

from django.conf import settings
from django.db import connections
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from frostlane.errors import InputError
from frostlane.web import children, environment, launch

log = logging.getLogger(__name__)

_THREADS = 4
_GRACE_SECONDS = 10


class _Worker:
    """The worker process, started again whenever it ends, after a pause that grows while it keeps failing."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._changing = threading.Lock()
        self._spawn()

    def _spawn(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._compiled, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=children.work, args=(sender,), name="frostlane-worker")
        self._process.start()
        sender.close()

    def compiled_within(self, seconds: float | None) -> bool:
        return self._compiled.poll(seconds)

    def supervise(self) -> None:
        try:
            self._compiled.recv()
        except EOFError:
            raise RuntimeError("The worker ended before it had compiled the kernels.") from None
        threading.Thread(target=self._keep_alive, daemon=True).start()

    def _keep_alive(self) -> None:
        pause = 0.5
        while True:
            self._process.join(60)
            if self._process.is_alive():
                pause = 0.5
                continue
            if self._stopping.wait(pause):
                return
            with self._changing:
                if self._stopping.is_set():
                    return
                log.warning("The worker ended with code %s. Starting it again.", self._process.exitcode)
                self._spawn()
            pause = min(pause * 2, 15)

    def close(self) -> None:
        with self._changing:
            self._stopping.set()
        self._process.terminate()
        self._process.join(_GRACE_SECONDS)
        self._process.kill()


class _Interruptible(threading.Event):
    """On Windows, Ctrl+C is not handled while the main thread waits without a time limit, as granian's does."""

    def wait(self, timeout: float | None = None) -> bool:
        while timeout is None and not super().wait(0.5):
            pass
        return super().wait(timeout or 0)


def _free_address(host: str, port: int) -> tuple[str, int]:
    """The numeric address to listen on. granian would quietly share a port with another granian, so try it first."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        with socket.create_server(address, family=family) as probe:
            return probe.getsockname()[:2]  # type: ignore[no-any-return]
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port.") from error


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _answers(host: str, port: int) -> bool:
    with suppress(OSError, http.client.HTTPException), closing(http.client.HTTPConnection(host, port, 5)) as probe:
        probe.request("GET", "/healthz")
        return probe.getresponse().status == 200
    return False


def _welcome(address: str, local_url: str) -> str:
    from frostlane.web.accounts import setup

    public = environment.public_url()
    lines = [f"Frostlane is running at {local_url}/ (Ctrl+C stops it)."]
    if public:
        lines.append(f"Its public address is {settings.SITE_URL}/")
    if not ipaddress.ip_address(address).is_loopback and not (public and public.scheme == "https"):
        lines.append("Other machines can reach it, and passwords travel unencrypted. docs/deployment.md sets up TLS.")
    if not settings.DEMO and setup.is_needed():
        link = (settings.SITE_URL if public else local_url) + setup.secret_path()
        lines.append(f"Create the administrator's account at this private link, within a day:\n\n    {link}\n")
    return "\n".join(lines)


def _default_workers() -> int:
    # granian runs one web process on Windows, whatever it is asked for.
    return 1 if sys.platform == "win32" else min(os.cpu_count() or 1, 4)


def serve(
    host: str,
    port: int,
    *,
    workers: int | None = None,
    on_ready: Callable[[str], object] | None = None,
    progress: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> None:
    """Run until Ctrl+C or SIGTERM, after `launch.configure` and `launch.migrate`. Port 0 picks a free one.

    `on_ready` gets the site's URL once it answers. `progress(title)` wraps a long wait for the kernels.
    """
    address, port = _free_address(host, port)
    exposed = environment.public_url() or not ipaddress.ip_address(address).is_loopback
    if exposed and environment.holds_demo(settings.DATA_DIR):
        # Anyone who opened the demo may still be signed in as its administrator.
        raise InputError(f"{settings.DATA_DIR} holds the demo, which stays on this machine. Choose another --data-dir.")
    everywhere = ipaddress.ip_address(address).is_unspecified
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    local_url = _url(local, port)
    os.environ["FROSTLANE_LISTENING_AT"] = _url(socket.gethostname(), port) if everywhere else local_url
    welcome = _welcome(address, local_url)
    connections.close_all()
    stopped = threading.Event()

    def announce() -> None:
        while not _answers(local, port):
            if stopped.wait(0.05):
                return
        print(welcome, flush=True)
        if on_ready:
            on_ready(f"{local_url}/")

    with launch.using_site(), closing(_Worker()) as worker:
        if not worker.compiled_within(4):
            print(
                "Loading the kernels. The first start compiles them, which takes about half a minute.", file=sys.stderr
            )
            with progress("Loading the kernels"):
                worker.compiled_within(None)
        worker.supervise()
        threading.Thread(target=announce, daemon=True).start()
        try:
            _run_granian(address, port, workers or _default_workers())
        finally:
            stopped.set()


def _run_granian(address: str, port: int, workers: int) -> None:
    server = Granian(
        f"{children.__name__}:{children.web_application.__name__}",
        factory=True,
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        workers=workers,
        blocking_threads=_THREADS,
        # A thread that ends takes its database connection with it.
        blocking_threads_idle_timeout=600,
        # How long a request may queue before it gets a 503, in milliseconds.
        backpressure_timeout=10_000,
        respawn_failed_workers=True,
        workers_kill_timeout=_GRACE_SECONDS,
        log_level=LogLevels.warning,
    )
    server.main_loop_interrupt = _Interruptible()
    if hasattr(signal, "SIGHUP"):
        # granian takes it as an order to reload, and so would outlive its terminal.
        usual = signal.getsignal(signal.SIGHUP)
        server.on_startup(lambda: signal.signal(signal.SIGHUP, usual))
    server.serve()
