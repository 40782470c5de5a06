"""The README and the manual: their links lead somewhere, and their examples run as they stand."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote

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


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]
    broken = []
    for page, link in links:
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.name}: {link}")
    assert links
    assert broken == []


def test_nothing_says_to_install_frostlane_from_an_index():
    """It is on none, so that name could fetch a stranger's package."""
    by_name = re.compile(r"frostlane\[|pip install\W+frostlane")
    files = [*PAGES, *ROOT.glob("src/**/*.py")]
    assert [file.name for file in files if by_name.search(file.read_text(encoding="utf-8"))] == []
