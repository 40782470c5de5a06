"""The cache of compiled kernels."""

import errno

import pytest
from numba.core.caching import IndexDataCacheFile

from frostlane import _compiled


def doubled(number):
    return 2 * number


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(_compiled, "_cache_root", lambda: tmp_path)


def compilations():
    compiled = _compiled.kernel(doubled)
    assert compiled(4) == 8
    return sum(compiled.stats.cache_misses.values())


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda whole: b"", lambda whole: whole[:-20], lambda whole: bytes(len(whole))])
def test_a_damaged_file_is_replaced(tmp_path, ending, damage):
    assert [compilations(), compilations()] == [1, 0]
    (file,) = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(damage(file.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def test_a_full_disk_stops_no_kernel(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert [compilations(), compilations()] == [1, 1]
