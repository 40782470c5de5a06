"""The engine's examples in the README and the manual run as they stand, in a folder with a small `ratings.csv`."""

import re
import shlex
from pathlib import Path

import pytest

from tests.learning.builders import tastes

ROOT = Path(__file__).parent.parent
ENGINE_COMMAND = re.compile(r"(\S*/)?frostlane (recommend|train|predict|similar|explain|update|evaluate|tune) ")
# These need a server of the reader's own.
ELSEWHERE = re.compile(r"://|--spark|frostlane\.spark|pyspark")


def examples(page):
    """In the order of the page: each Python block, and the arguments of each engine command."""
    found = []
    for language, code in re.findall(
        r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    ):
        if language != "python":
            lines = code.replace("\\\n", " ").splitlines()
            commands = [line for line in lines if ENGINE_COMMAND.match(line) and not ELSEWHERE.search(line)]
            found += [shlex.split(re.split(r" [|>] ", line)[0], comments=True)[1:] for line in commands]
        elif not ELSEWHERE.search(code):
            found.append(code)
    return found


def is_about_the_engine(page):
    return any(isinstance(example, list) or "frostlane.cf" in example for example in examples(page))


PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize("page", [*filter(is_about_the_engine, PAGES)], ids=lambda page: page.name)
def test_the_engines_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = tastes(200, 120, 0.3)
    rows.head(-20).write_csv("ratings.csv")
    rows.tail(20).write_csv("more.csv")
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        else:
            code, out, err = cli(*example)
            assert code == 0 and out, f"{shlex.join(example)}: {err}"


def test_what_other_examples_import_exists():
    """They are excerpts that use listings made elsewhere, so only their imports can run; the web's need a database."""
    blocks = [block for page in PAGES if not is_about_the_engine(page) for block in examples(page)]
    imports = [
        line
        for block in blocks
        for line in re.findall(r"^from frostlane(?!\.web)\S* import [\w, ]+$", block, re.MULTILINE)
    ]
    assert imports
    exec("\n".join(imports), {})
