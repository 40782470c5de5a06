"""A slip on the command line is answered with its cause and the way out."""

import os
import sys
from importlib.metadata import version

import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, text: (tmp_path / name).write_text(text, encoding="utf-8")


def test_unknown_ids_are_counted_among_all_that_were_asked(cli, files):
    files("ratings.csv", "1,1,5\n1,2,3\n2,1,4\n")
    code, _, err = cli("predict", "ratings.csv", "--model", "slope-one", "--user", "2,99", "--item", "2")
    assert code == 0 and "1 of 2 users" in err


@pytest.mark.parametrize(("rows", "options"), [("1,1,5\n2,1,4\n", []), ("1,1\n2,1\n", ["--blanks", "delete"])])
def test_a_file_of_deletions_alone_is_sent_to_remove(cli, files, rows, options):
    files("ratings.csv", rows)
    files("gone.csv", "1,1,\n")
    cli("train", "ratings.csv", "--model", "item-knn", "-o", "model")
    code, _, err = cli("update", "model", "gone.csv", *options)
    assert code == 2 and "--remove" in err


def test_a_plan_of_old_sheets_points_to_the_clock(cli, cases):
    sheets = ("--cargo", cases / "cargo.csv", "--trucks", cases / "trucks.csv")
    code, _, err = cli("plan", *sheets, "--now", "2030-01-01", "--iterations", 1)
    assert code == 0 and "(cargo): C1" in err and "(trucks): T1" in err and "--now" in err


def test_an_absurd_number_of_matches_is_refused(cli, cases):
    code, _, err = cli("match", "--cargo", cases / "cargo.csv", "--near-misses", 10**20)
    assert code == 2 and "--near-misses" in err


def test_replay_names_the_kind_that_is_missing(cli, files):
    files("deals.csv", "booked_at,shipper,carrier,origin,destination\n2026-01-01,S,K,郑州,武汉\n")
    code, _, err = cli("replay", "deals.csv", "--kind", "store")
    assert code == 2 and "is with a store" in err


@pytest.mark.skipif(sys.platform == "win32", reason="A pipe has no path there.")
@pytest.mark.parametrize("top", ["", "# from the shop\n"])
def test_ratings_from_a_pipe_are_read_whole(cli, top):
    outlet, inlet = os.pipe()
    with os.fdopen(inlet, "w") as pipe:
        pipe.write(top + "".join(f"{row // 10},{row % 10},{row % 5}\n" for row in range(1000)))
    code, _, err = cli("recommend", f"/dev/fd/{outlet}", "--user", 0, "--model", "popular")
    os.close(outlet)
    assert code == 0 and "Read 1,000 ratings" in err


def test_the_version_is_the_installed_one(cli):
    assert cli("--version")[:2] == (0, f"frostlane {version('frostlane')}\n")


def test_an_answer_is_offered_in_quotes_that_windows_takes_too(cli, files):
    files("cargo.csv", "线路,货物,重量,装货时间\n朝阳→武汉,冻肉,3t,明天\n")
    code, _, err = cli("import", "cargo", "cargo.csv", "--check")
    assert code == 2 and '--answer "朝阳=朝阳市"' in err


def test_a_room_in_tonnes_is_converted_at_the_preset_that_was_given(cli, cases, files):
    files("stores.csv", "所在地,库温,库容\n武汉,-18,100吨\n")
    sheets = ("--cargo", cases / "cargo.csv", "--stores", "stores.csv", "--now", "2027-01-04")
    assert "200 pallets of 500 kg" in cli("match", *sheets, "--preset", "pallet_kg=500")[2]
