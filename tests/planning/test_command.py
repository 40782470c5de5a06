import csv
import io
import json

import openpyxl
import pytest

from benchmarks.planner import instances, ours
from frostlane.planning.search import Effort, search


@pytest.fixture
def plan(cli, cases):
    def run(*options, cargo="cargo.csv"):
        files = "--cargo", cases / cargo, "--trucks", cases / "trucks.csv"
        return cli("plan", *files, "--now", "2027-01-04 09:00", *options)

    return run


def loads(answer):
    return {route["truck"]: {stop["cargo"] for stop in route["stops"]} for route in answer["routes"]}


@pytest.mark.parametrize("cargo", ["cargo.csv", "cargo-as-typed.csv"])
def test_the_known_plan(plan, cargo):
    code, out, _ = plan("--format", "json", "--seconds", 2, cargo=cargo)
    answer = json.loads(out)
    assert code == 0
    assert loads(answer) == {"T1": {"C1"}, "T5": {"C2", "C3"}}
    assert [(left["cargo"], left["reasons"]) for left in answer["unplanned"]] == [("C4", ["temperature"])]
    assert [stop["action"] for stop in answer["routes"][0]["stops"]] == ["pickup", "delivery"]


def test_the_table_and_csv_say_the_same(plan):
    assert "Left out: C4 (temperature)" in plan()[1]
    rows = list(csv.DictReader(io.StringIO(plan("--format", "csv")[1])))
    assert [row["cargo"] for row in rows] == ["C1", "C1", "C3", "C2", "C2", "C3", "C4"]


def test_a_pin_and_a_preset_change_the_plan(plan):
    assert loads(json.loads(plan("--pin", "C4=T5", "--format", "json")[1]))["T5"] == {"C4"}
    assert loads(json.loads(plan("--preset", "fixed_cost_fen=900000", "--format", "json")[1])) == {}


def test_the_plan_goes_to_excel(plan, tmp_path):
    assert plan("--out", tmp_path / "plan.xlsx")[0] == 0
    header, first, *others = openpyxl.load_workbook(tmp_path / "plan.xlsx").active.values
    assert dict(zip(header, first, strict=True))["Setpoint (°C)"] == 11
    assert len(others) == 6


def test_an_edited_plan_is_checked(plan, tmp_path):
    answer, edited = json.loads(plan("--format", "json")[1]), tmp_path / "plan.json"
    edited.write_text(json.dumps(answer))
    assert plan("--check", edited)[0] == 0
    answer["routes"][0]["truck"] = "T2"
    edited.write_text(json.dumps(answer))
    code, out, _ = plan("--check", edited)
    assert code == 1
    assert "4 t over the payload of 8 t" in out


def test_the_way_home(plan):
    assert json.loads(plan("--way-home", "T5", "--format", "json")[1])[0]["cargo"] == ["C3", "C2"]
    assert "No load that fits" in plan("--way-home", "T3")[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--pin", "C9=T1"], "C9"),
        (["--pin", "C1"], "CARGO=TRUCK"),
        (["--pin", "C1=T1", "--pin", "C1=T2"], "two trucks"),
        (["--seconds", "-1"], "seconds"),
        (["--way-home", "T9"], "T9"),
        (["--out", "plan.pdf"], ".xlsx"),
        (["--check", "no such file"], "no such file"),
    ],
)
def test_bad_options_name_their_cause(plan, options, cause):
    code, out, err = plan(*options)
    assert (code, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    "text", ["", "[]", '{"routes": [{"truck": "T1"}]}', '{"routes": [{"truck": 1, "stops": [3]}]}']
)
def test_a_file_that_is_no_plan_is_refused(plan, tmp_path, text):
    (tmp_path / "plan.json").write_text(text)
    assert plan("--check", tmp_path / "plan.json")[0] == 2


def test_one_truck_in_two_rows_is_refused(cli, cases, tmp_path):
    header, first, second, *_ = (cases / "trucks.csv").read_text(encoding="utf-8").splitlines()
    (tmp_path / "t.csv").write_text(f"{header},plate\n{first},鲁V·12345\n{second},鲁v12345\n", encoding="utf-8")
    code, _, err = cli("plan", "--cargo", cases / "cargo.csv", "--trucks", tmp_path / "t.csv", "--now", "2027-01-04")
    assert code == 2
    assert "T1 and T2" in err


def test_an_input_is_never_overwritten(cli, cases, tmp_path):
    copy = tmp_path / "cargo.csv"
    copy.write_bytes((cases / "cargo.csv").read_bytes())
    assert cli("plan", "--cargo", copy, "--trucks", cases / "trucks.csv", "--out", copy)[0] == 2
    assert copy.read_bytes() == (cases / "cargo.csv").read_bytes()


def test_the_benchmark_runs_the_same_search_and_checks_it(tmp_path):
    nodes = [
        "0 0 0 0 0 200 0 0 0",
        "1 10 0 6 0 50 5 0 2",
        "2 20 0 -6 0 90 5 1 0",
        "3 11 0 6 0 90 5 0 4",
        "4 21 0 -6 0 90 5 3 0",
    ]
    (tmp_path / "line.txt").write_text("\n".join(["2 10 1", *nodes]))
    instance = instances.read(tmp_path / "line.txt")
    routes = ours.nodes(search(ours.build(instance), Effort(iterations=200)).routes)
    assert len(routes) == 1
    assert instances.travel_of(instance, routes) == 60
    for wrong in ([[1, 3, 2, 4]], [[2, 1, 3, 4]], [[1, 2]], [[1, 4], [3, 2]]):
        with pytest.raises(ValueError, match="node"):
            instances.travel_of(instance, wrong)
