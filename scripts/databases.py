"""Throwaway MySQL and PostgreSQL servers on loopback, for tests.

    python -m scripts.databases start mysql FOLDER      prints the URL for FROSTLANE_DATABASE_URL
    python -m scripts.databases stop mysql FOLDER

They need `mysqld` on PATH, and `initdb` and `postgres` on PATH or where Debian puts them. They have no passwords.
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import psutil


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def connect(url: str) -> Any:
    """A connection to the server of a database URL, outside any of its databases."""
    parts = urlsplit(url)
    login: dict[str, Any] = {"host": parts.hostname, "port": parts.port, "autocommit": True}
    login |= {"user": unquote(parts.username or ""), "password": unquote(parts.password or "")}
    if parts.scheme == "mysql":
        import pymysql

        return pymysql.connect(**login)
    import psycopg

    return psycopg.connect(dbname="postgres", **login)


@contextmanager
def fresh_database(url: str, options: str = "") -> Iterator[str]:
    """The URL of a new, empty database on the same server, which is dropped afterwards."""
    name = f"frostlane_{secrets.token_hex(6)}"
    with closing(connect(url)) as connection:
        connection.cursor().execute(f"CREATE DATABASE {name} {options}")
    try:
        yield urlsplit(url)._replace(path=name).geturl()
    finally:
        with closing(connect(url)) as connection:
            connection.cursor().execute(f"DROP DATABASE {name}" + ("" if url.startswith("mysql") else " (FORCE)"))


def _program(name: str) -> str:
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = shutil.which(name) or (debian and str(debian[-1]))
    if not found:
        raise SystemExit(f"{name} is not on PATH. .ci/run shows how to install it.")
    return found


@dataclass
class Server:
    kind: str
    folder: Path

    @property
    def url(self) -> str:
        return f"{self.kind}://{'root' if self.kind == 'mysql' else 'postgres'}@127.0.0.1:{self._port}/frostlane"

    @property
    def _port(self) -> str:
        return (self.folder / "port").read_text()

    @property
    def _account(self) -> str | None:
        """PostgreSQL refuses to run as root."""
        return "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def _spawn(self, program: str, *arguments: str) -> subprocess.Popen[bytes]:
        command, account = [_program(program), *arguments], self._account
        if account and self.kind == "mysql":
            command, account = [*command, "--user=root"], None
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.folder, user=account
            )

    def _failed(self) -> SystemExit:
        return SystemExit(f"{self.kind} did not start:\n{(self.folder / 'log').read_text()[-2000:]}")

    def _initialise(self, data: Path) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "port").write_text(str(free_port()))
        if self.kind == "mysql":
            process = self._spawn("mysqld", "--no-defaults", "--initialize-insecure", f"--datadir={data}")
        else:
            if self._account:
                shutil.chown(self.folder, self._account)
            process = self._spawn("initdb", "--auth=trust", "--username=postgres", "-E", "UTF8", "--no-sync", str(data))
        if process.wait():
            raise self._failed()

    def start(self) -> None:
        """Start on the folder's data and port, making both if it is new, and wait until it answers."""
        data = self.folder / "data"
        if not data.exists():
            self._initialise(data)
        if self.kind == "mysql":
            options = f"--port={self._port} --bind-address=127.0.0.1 --mysqlx=OFF --socket=mysql.sock --skip-log-bin"
            lean = "--performance-schema=OFF --innodb-file-per-table=OFF --max-connections=400"
            process = self._spawn("mysqld", "--no-defaults", f"--datadir={data}", *options.split(), *lean.split())
        else:
            options = f"-p {self._port} -h 127.0.0.1 -N 400 -c unix_socket_directories="
            process = self._spawn("postgres", "-D", str(data), *options.split())
        (self.folder / "pid").write_text(str(process.pid))
        deadline = time.monotonic() + 120
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(Exception), closing(connect(self.url)):
                return
            time.sleep(0.2)
        process.kill()
        raise self._failed()

    def stop(self) -> None:
        """Kill it, as a crash would. The next start recovers from its log."""
        with suppress(psutil.NoSuchProcess, FileNotFoundError):
            process = psutil.Process(int((self.folder / "pid").read_text()))
            # The id may be another program's by now.
            if Path(process.cwd()).is_relative_to(self.folder):
                family = [process, *process.children()]
                for member in family:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                psutil.wait_procs(family, timeout=10)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("kind", choices=["mysql", "postgres"])
    parser.add_argument("folder", type=Path)
    chosen = parser.parse_args()
    server = Server(chosen.kind, chosen.folder.resolve())
    if chosen.action == "start":
        server.start()
        print(server.url)
    else:
        server.stop()
