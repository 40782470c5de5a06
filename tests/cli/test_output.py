import csv
import io
import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from frostlane.cli.output import Format, print_json, print_rows

ROWS = [{"item": "冻虾", "score": 0.5, "rank": 1}, {"item": "[red]x\x1b\n", "score": 12.25, "rank": 10}]


@pytest.mark.parametrize("form", [list, pl.DataFrame])
def test_a_table_lines_up_chinese_and_keeps_markup_as_text(capsys, form):
    print_rows(form(ROWS), Format.TABLE)
    assert capsys.readouterr().out.splitlines() == [
        "item      score  rank",
        "冻虾       0.50     1",
        "[red]x    12.25    10",
    ]


@pytest.mark.parametrize("form", [list, pl.DataFrame])
@pytest.mark.parametrize("rows", [ROWS, []])
def test_json_gives_the_rows_back(capsys, form, rows):
    print_rows(form(rows), Format.JSON)
    assert json.loads(capsys.readouterr().out) == rows


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(capsys):
    print_rows([{"id": text, "low": -18} for text in ("=1+1", "@a", "-7", "a,b")], Format.CSV)
    rows = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert rows == [["id", "low"], ["'=1+1", "-18"], ["'@a", "-18"], ["-7", "-18"], ["a,b", "-18"]]


@pytest.mark.parametrize(("format", "header"), [(Format.CSV, "a,b\n"), (Format.TABLE, "a  b\n")])
def test_no_rows_still_have_a_header(capsys, format, header):
    print_rows([], format, columns=["a", "b"])
    assert capsys.readouterr().out == header


def test_nested_json_is_valid_whatever_the_values(capsys):
    print_json({"at": datetime(2027, 1, 4, tzinfo=UTC), "scores": [np.float32(2), float("nan")]})
    assert json.loads(capsys.readouterr().out) == {"at": "2027-01-04T00:00:00Z", "scores": [2.0, None]}


def test_data_is_utf8_on_a_legacy_code_page_and_a_closed_pipe_ends_quietly():
    script = (
        "import typer; from frostlane.cli.output import *\n"
        "typer.run(lambda: print_rows([{'货': '虾' * 100}] * 20_000, Format.CSV))"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes) as child:
        assert child.stdout.readline().decode().strip() == "货"
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)
