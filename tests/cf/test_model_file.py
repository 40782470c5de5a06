import io
import json
import os
import zipfile

import numpy as np
import pytest

from frostlane.cf import InputError, ItemKNN, load
from frostlane.cf.measures import Space
from frostlane.cf.modelfile import is_model_file

ROWS = [("007", 1, 5, 10), ("007", 2, 3, 20), ("乙", 1, 4, 30), ("乙", 3, 5, 40)]


@pytest.fixture
def saved(tmp_path):
    ItemKNN(keep=2).fit(ROWS).save(tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def with_arrays(change):
    def changed(name, content):
        if name.endswith(".npy"):
            np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(content))), allow_pickle=True)
            return buffer.getvalue()
        return content

    return changed


def test_holds_only_json_and_plain_arrays(saved):
    with zipfile.ZipFile(saved) as archive:
        document, *arrays = archive.namelist()
        assert json.loads(archive.read(document))["version"] == 1
        assert all(np.load(archive.open(name), allow_pickle=False).dtype.kind in "iuf" for name in arrays)
    assert is_model_file(saved)
    assert load(saved).ratings.to_frame().rows() == ROWS


def test_the_same_model_gives_the_same_bytes(saved):
    load(saved).save(saved.with_name("again"))
    assert saved.with_name("again").read_bytes() == saved.read_bytes()


def test_goes_to_and_from_an_open_file(saved):
    load(saved).save(buffer := io.BytesIO())
    assert buffer.getvalue() == saved.read_bytes()
    with saved.open("rb") as file:
        assert load(file).recommend("007") == load(buffer).recommend("007") == load(saved).recommend("007")
    for wrong in (io.StringIO(), None):
        for use in (load, load(saved).save):
            with pytest.raises(InputError, match="binary mode"):
                use(wrong)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_replaced_file_stays_private_and_its_link_stays_a_link(saved):
    saved.chmod(0o600)
    (link := saved.with_name("current")).symlink_to(saved)
    load(link).update([("new", 1, 2, 50)]).save(link)
    assert link.is_symlink()
    assert saved.stat().st_mode & 0o777 == 0o600
    assert "new" in load(saved).ratings.users


def test_holds_the_neighbours_that_evidence_was_gathered_with(tmp_path, monkeypatch):
    model = ItemKNN().fit(ROWS)
    expected = model.recommend("007")
    model.save(tmp_path / "model")
    monkeypatch.delattr(Space, "nearest_of_all")
    assert load(tmp_path / "model").recommend("007") == expected


def test_damage_anywhere_is_noticed_or_harmless(saved):
    whole, expected, refused = saved.read_bytes(), load(saved).recommend("007"), 0
    for place in range(0, len(whole), 7):
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert load(saved).recommend("007") == expected
        except InputError as error:
            refused += "is damaged" in str(error)
    assert refused > len(whole) / 14


@pytest.mark.parametrize("length", [0, 50, -1])
def test_a_cut_file_is_refused(saved, length):
    saved.write_bytes(saved.read_bytes()[:length])
    with pytest.raises(InputError, match="is damaged"):
        load(saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _, content: content.replace(b'"version": 1', b'"version": 2'), "version 2.*Upgrade"),
        (lambda _, content: content.replace(b"ItemKNN", b"Oracle"), "algorithm 'Oracle'"),
        (with_arrays(lambda array: array.astype(object)), "is damaged"),
        (with_arrays(lambda array: array + 99 * (array.dtype == np.uint32)), "out of range"),
        (with_arrays(lambda array: array[:-1] if array.dtype == np.float32 else array), "wrong length"),
    ],
)
def test_a_well_formed_file_with_wrong_content_is_refused(saved, change, cause):
    rewrite(saved, change)
    with pytest.raises(InputError, match=cause):
        load(saved)


def test_a_failed_save_leaves_the_old_file_alone(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        ItemKNN().fit(ROWS[:2]).save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere"):
        load(tmp_path / "nowhere")
    with pytest.raises(InputError, match="nowhere"):
        ItemKNN().fit(ROWS).save(tmp_path / "nowhere" / "model")
