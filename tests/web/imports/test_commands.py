import json

import pytest

from frostlane.tables import read_table
from frostlane.web import launch
from frostlane.web.listings.models import Cargo
from tests.web.imports.sheets import HEAD, row


@pytest.fixture
def on_test_site(monkeypatch, operator):
    """Django is up already, on the tests' database."""
    monkeypatch.setattr(launch, "configure", lambda *arguments, **options: None)


def test_check_needs_no_site(cli, cases):
    code, out, err = cli(
        "import", "cargo", cases / "cargo-as-typed.csv", "--check", "--now=2027-01-04 09:00", "--format=json"
    )
    assert (code, [cargo["weight_t"] for cargo in json.loads(out)]) == (0, [12, 8, 6, 3])
    assert "A totals row" in err


def test_a_bad_row_fails_the_run_with_all_problems_and_ways_out(cli, on_test_site, shipper, tmp_path):
    sheet = tmp_path / "cargo.csv"
    sheet.write_text(HEAD + row() + row("C2", origin="朝阳") + row("C3", weight="很多"), encoding="gbk")
    command = ("import", "cargo", sheet, "--company", shipper.company.name, "--format", "json")
    assert "--company NAME" in cli(*command[:3])[2]
    code, _out, err = cli(*command)
    assert code == 2
    assert all(part in err for part in ("Row 3, column B", "Row 4, column E", "朝阳=北京市朝阳区", "--skip-bad"))
    assert json.loads(cli(*command, "--skip-bad", "--dry-run")[1]) == [{"good": 1, "saved": 0, "skipped": 0, "bad": 2}]
    assert not Cargo.objects.exists()
    assert json.loads(cli(*command, "--skip-bad", "--answer", "朝阳=北京朝阳")[1])[0]["saved"] == 2


def test_export_writes_a_new_file_only(cli, on_test_site, shipper, tmp_path):
    (tmp_path / "in.csv").write_text(HEAD + row(), encoding="utf-8")
    cli("import", "cargo", tmp_path / "in.csv", "--user", "shipper")
    command = ("export", "cargo", tmp_path / "out.xlsx", "--user", "shipper", "--language", "zh")
    assert cli(*command)[0] == 0
    assert read_table(tmp_path / "out.xlsx").cells["A"].to_list() == ["编号", "C1"]
    assert "there already" in cli(*command)[2]
    assert "not set up to post" in cli("import", "trucks", tmp_path / "in.csv", "--user", "shipper")[2]
