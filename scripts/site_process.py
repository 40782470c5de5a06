"""A real `frostlane serve` or `frostlane demo` on a free loopback port, for tests and benchmarks."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import psutil


class SiteProcess:
    """Runs on `folder`/data, with its output in `folder`/log. `variables` are added to this process's environment."""

    def __init__(self, folder: Path, command: str = "serve", variables: Mapping[str, str] | None = None) -> None:
        self.data_dir, self._log = folder / "data", folder / "log"
        self._command = command
        self._environment = {**os.environ, "PYTHONUTF8": "1", **(variables or {})}
        self.process: subprocess.Popen[bytes] | None = None
        self.url = "http://127.0.0.1:0"
        folder.mkdir(parents=True, exist_ok=True)

    def _command_line(self, command: str, *arguments: object) -> list[str]:
        return [sys.executable, "-m", "frostlane", command, "--data-dir", str(self.data_dir), *map(str, arguments)]

    @property
    def output(self) -> str:
        return self._log.read_text(encoding="utf-8")

    def start(self, *arguments: object) -> Self:
        """Returns once the site answers. A second start takes the same port."""
        seen = len(self.output) if self._log.exists() else 0
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command_line(self._command, "--port", urlsplit(self.url).port, *arguments),
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 600
        while self.process.poll() is None and time.monotonic() < deadline:
            if found := re.search(r"running at (http://\S+)/ ", self.output[seen:]):
                self.url = found[1]
                return self
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"The site did not start:\n{self.output}")

    def run(self, command: str, *arguments: object) -> subprocess.CompletedProcess[str]:
        """Another `frostlane` command on the same site."""
        line = self._command_line(command, *arguments)
        return subprocess.run(line, env=self._environment, capture_output=True, encoding="utf-8", timeout=300)

    def python(self, code: str) -> str:
        """Run code in the site's `manage shell`, where every model is imported, and return what it prints."""
        done = self.run("manage", "shell", "--verbosity=0", "--command", code)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.strip()

    def call(
        self, token: str | None, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None
    ) -> tuple[int, Any]:
        """The status and JSON of an API call. A path without a leading slash is under /api/v1/."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            target = path if path.startswith("/") else f"/api/v1/{path}"
            connection.request(method, target, None if body is None else json.dumps(body, default=str), headers)
            response = connection.getresponse()
            content = response.read()
        return response.status, json.loads(content) if "json" in response.getheader("Content-Type", "") else content

    def family(self) -> list[psutil.Process]:
        """The server's processes, the parent first."""
        if self.process is None or self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def kill(self) -> None:
        """End every process at once, as a power cut would."""
        family = self.family()
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        if self.process:
            self.process.wait()

    def close(self) -> None:
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(30)
            except subprocess.TimeoutExpired:
                self.kill()
                raise
