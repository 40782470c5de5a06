"""How kernels are compiled, cached and spread over threads.

Kernels are serial and release the GIL; threads come from one pool here. Numba's own `parallel=True` aborts under
concurrent callers, and `fastmath` breaks `isnan`, so neither is on by default.

Numba's public `cache=True` misses a change to a helper in another file, and raises where it cannot write. So the
cache here extends its private classes, and pyproject.toml admits only the releases of Numba that were tested.
"""

import ast
import functools
import hashlib
import os
import pickle
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any, cast, overload

import numba
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator

from frostlane.errors import InputError

_SOURCE_ROOT = Path(__file__).parent.parent


@functools.cache
def _imported_files(source: Path) -> frozenset[Path]:
    names = [
        name
        for node in ast.parse(source.read_bytes()).body
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("frostlane")
        for name in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    ]
    files = (_SOURCE_ROOT.joinpath(*name.split(".")).with_suffix(".py") for name in names)
    return frozenset(file for file in files if file.is_file())


@functools.cache
def _fingerprint(source: Path) -> str:
    """A hash of a module and all that it imports from Frostlane, since a kernel inlines helpers from other files."""
    seen, waiting = {source}, [source]
    while waiting:
        found = _imported_files(waiting.pop()) - seen
        seen |= found
        waiting += found
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(seen))).hexdigest()[:20]


@functools.cache
def _cache_root() -> Path | None:
    """Where compiled kernels are kept, or None where nothing can be written: they then compile in each process."""
    root = Path(os.environ.get("FROSTLANE_CACHE_DIR") or platformdirs.user_cache_dir("frostlane", appauthor=False))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        return None
    return root


class _Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> _Locator:
        return cls(py_func, py_file)

    def get_cache_path(self) -> str:
        return f"{_cache_root()}/numba-{numba.__version__}/{self.get_source_stamp()}"

    def get_source_stamp(self) -> str:
        return _fingerprint(Path(self._py_file))


class _CacheImpl(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = [_Locator]


class _Cache(FunctionCache):  # type: ignore[misc]
    """A full disk or a damaged file costs only the time to compile again."""

    _impl_class = _CacheImpl

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except OSError, EOFError, pickle.UnpicklingError:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(*arguments)


@overload
def kernel[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]: ...
def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile a function over bare arrays on its first call. `options` go to `numba.njit`, e.g. `inline="always"`.

    Kernels check no bounds, and divide by zero as NumPy does.
    """
    if function is None:
        return lambda later: kernel(later, **options)
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if _cache_root() is not None and not numba.config.DISABLE_JIT:
        compiled._cache = _Cache(function)
    return compiled


_chosen_threads: int | None = None
_sharing = threading.local()


def set_threads(count: int | None) -> None:
    """Set how many threads Frostlane computes on. None restores the default: `FROSTLANE_THREADS`, or every core."""
    global _chosen_threads
    if count is not None and not (isinstance(count, Integral) and count >= 1):
        raise InputError(f"The number of threads must be a whole number from 1, not {count!r}.")
    _chosen_threads = count


def thread_count() -> int:
    """How many threads the caller may share work among. Within `in_threads` that is one: there is one level only."""
    if getattr(_sharing, "now", False):
        return 1
    if _chosen_threads:
        return _chosen_threads
    setting = os.environ.get("FROSTLANE_THREADS")
    if not setting:
        return cast(int, numba.config.NUMBA_DEFAULT_NUM_THREADS)
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"FROSTLANE_THREADS must be a whole number from 1, not {setting!r}.")
    return int(setting)


@functools.lru_cache(maxsize=2)
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    # Keyed on the process because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(threads, "frostlane")


def in_threads[T, R](work: Callable[[T], R], pieces: Iterable[T]) -> list[R]:
    """`work` on each piece, with the results in order. The caller works too, while the other threads wake up."""
    waiting, threads = deque(enumerate(pieces)), thread_count()
    if threads == 1 or len(waiting) < 2:
        return [work(piece) for _, piece in waiting]
    results: list[Any] = [None] * len(waiting)

    def take_pieces() -> None:
        _sharing.now = True
        try:
            while True:
                try:
                    place, piece = waiting.popleft()
                except IndexError:
                    return
                results[place] = work(piece)
        finally:
            # After an error or Ctrl+C, this stops the other threads too.
            waiting.clear()
            _sharing.now = False

    pool = _pool(threads - 1, os.getpid())
    helpers = [pool.submit(take_pieces) for _ in range(min(threads, len(results)) - 1)]
    take_pieces()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results
