"""A progress bar on stderr, for commands and for the library's long jobs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


@contextmanager
def progress(title: str, *, shown: bool | None = None) -> Iterator[Callable[[float, float], None]]:
    """A bar while the block runs, by default only on a terminal. It pulses until `report(done, total)` is called."""
    if not (sys.stderr.isatty() if shown is None else shown):
        yield lambda done, total: None
        return
    parts = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*parts, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
