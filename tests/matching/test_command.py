import csv
import io
import json

import pytest

CLOCK = ["--now", "2027-01-04 09:00"]


@pytest.fixture
def match(cli, cases):
    def run(*more, cargo="cargo.csv", format="json"):
        files = ["--cargo", cases / cargo, "--trucks", cases / "trucks.csv", "--stores", cases / "stores.csv"]
        code, out, err = cli("match", *files, *CLOCK, "--format", format, *more)
        assert code == 0, err
        return {next(iter(one.values())): one for one in json.loads(out)} if format == "json" else out

    return run


def ids(found):
    return [one["id"] for one in found]


@pytest.mark.parametrize("cargo", ["cargo.csv", "cargo-as-typed.csv"])
def test_the_known_answers(match, cargo):
    found = match(cargo=cargo)
    assert {id: ids(one["trucks"]) for id, one in found.items()} == {
        "C1": ["T1"], "C2": ["T5"], "C3": ["T5"], "C4": ["T5"],
    }  # fmt: skip
    assert {id: ids(one["stores"]) for id, one in found.items()} == {"C1": [], "C2": ["S1"], "C3": [], "C4": []}
    missed = {id: {miss["id"]: miss["reasons"] for miss in one["near_misses"]} for id, one in found.items()}
    assert missed["C1"].items() >= {"T2": ["weight"], "T3": ["temperature"], "T4": ["time"]}.items()
    assert missed["C2"].items() >= {"S2": ["temperature"], "S3": ["pallets"]}.items()


def test_trucks_and_stores_find_cargo(match):
    assert set(ids(match("--for", "trucks")["T5"]["cargo"])) == {"C2", "C3", "C4"}
    assert ids(match("--for", "stores")["S1"]["cargo"]) == ["C2"]


def test_tables_give_reasons_and_fixes(match):
    assert "Send 4 t less" in match(format="table")
    rows = list(csv.DictReader(io.StringIO(match(format="csv"))))
    assert [rows[0][name] for name in ("cargo", "rank", "id")] == ["C1", "1", "T1"]
    assert "km empty to the pickup" in rows[0]["why"]


def test_the_operators_data_changes_the_answers(match, tmp_path):
    (tmp_path / "roads.csv").write_text("origin,destination,distance_km\n潍坊,寿光,900\n", encoding="utf-8")
    assert match("--distances", tmp_path / "roads.csv")["C1"]["trucks"] == []
    assert match("--preset", "speed_kmh=10")["C1"]["trucks"] == []


def test_history_places_and_goods_are_read_from_files(cli, tmp_path):
    files = {
        "cargo": "id,company,origin,destination,goods,weight_t,pickup_from\nC,甲,东库,武汉,杨桃,5,2027-01-05 08:00\n",
        "trucks": "id,company,location,payload_t,temp_min_c,temp_max_c,available_from,available_to\n"
        + "".join(f"T{n},{n},郑州,10,-20,15,2027-01-05 05:00,2027-01-08 00:00\n" for n in "ABC"),
        "history": "booked_at,shipper,carrier,origin,destination\n2026-12-01,甲,B,郑州,武汉\n",
        "places": "name,lat,lon\n东库,34.75,113.75\n",
        "goods": "Chinese,Min C,max_c,traits,remarks\n杨桃,９,1.0E+01,Produce,new\nTotal,x,,,\n",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
    options = [part for name in files for part in (f"--{name}", tmp_path / f"{name}.csv")]
    code, out, err = cli("match", *options, *CLOCK, "--format", "json")
    assert code == 0, err
    assert ids(json.loads(out)[0]["trucks"]) == ["TB", "TA", "TC"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--trucks, --stores or both"),
        (["--trucks", "missing.csv"], "missing.csv"),
        (["--trucks", "x", "--for", "stores"], "needs --stores"),
        (["--trucks", "x", "--preset", "speed=3"], "no preset “speed”"),
        (["--trucks", "x", "--preset", "stop_minutes=soon"], "whole number"),
        (["--trucks", "x", "--preset", "speed_kmh=nan"], "must be from"),
    ],
)
def test_bad_input_is_named(cli, cases, options, message):
    code, _, err = cli("match", "--cargo", cases / "cargo.csv", *CLOCK, *options)
    assert (code, message in err) == (2, True), err


def test_expired_listings_are_named(cli, cases):
    files = ["--cargo", cases / "cargo.csv", "--trucks", cases / "trucks.csv"]
    code, out, err = cli("match", *files, "--now", "2027-01-05 11:30")
    assert (code, "Cargo C3: nothing fits" in out, "C2, C3, C4" in err) == (0, True, True)
