import subprocess
import sys

import pytest


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_without_the_extra_one_message_says_what_to_install():
    command = "main(['recommend', 'ratings.csv', '--all', '--spark', 'local'])"
    result = run(f"import sys; sys.modules['pyspark'] = None; from frostlane.cli import main; {command}")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[spark]"' in result.stderr


@pytest.mark.spark
def test_without_java_one_message_says_so(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    code, _, error = cli("train", "ratings.csv", "--output", tmp_path / "model", "--spark", "local")
    assert (code, error.count("\n")) == (2, 1)
    assert "Java 17" in error
