"""Schemathesis against a demo site of our own, on loopback."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.live, pytest.mark.once]


def test_no_request_that_the_schema_suggests_gives_a_500(new_site, tmp_path):
    site = new_site("demo", FROSTLANE_RATE_LIMITS="0").start()
    token = site.run("token", "dispatcher").stdout.strip()
    options = [
        *["--header", f"Authorization: Bearer {token}", "--seed=1", "--max-examples=20", "--phases=coverage,fuzzing"],
        "--checks=not_a_server_error,response_schema_conformance,content_type_conformance",
        # It would revoke the token that it is using.
        "--exclude-path=/api/v1/tokens/{id}",
    ]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/openapi.json", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert site.call(token, "GET", "me")[0] == 200
    assert "Traceback" not in site.output, site.output
