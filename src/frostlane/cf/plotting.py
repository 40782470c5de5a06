"""A table from `evaluate` or `tune` as a picture."""

import os
import textwrap
from pathlib import Path

import polars as pl
lazy from matplotlib.figure import Figure

from frostlane.cf.metrics import LOWER_IS_BETTER
from frostlane.errors import InputError

FORMATS = (".png", ".svg", ".pdf")
_MOST_ROWS = 40
_PANELS_IN_A_ROW = 4


def check_can_plot(path: str | os.PathLike[str] | None) -> None:
    """So that a command can refuse before a long evaluation, and not after it."""
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise InputError('Plots need Matplotlib. In the checkout, run: pip install ".[plot]"') from error
    if path is not None and Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"A plot's file name must end in one of {', '.join(FORMATS)}; not {path}.")
    if path is not None and not Path(path).parent.is_dir():
        raise InputError(f"Cannot write the plot: there is no folder {Path(path).parent}.")


def plot(table: pl.DataFrame, path: str | os.PathLike[str] | None = None) -> Figure:
    """A panel of bars for each metric, the best one dark, for the first 40 rows. It is saved if there is a `path`."""
    check_can_plot(path)
    table = table.head(_MOST_ROWS)
    metrics = [name for name in table.columns if name not in ("model", "seconds")]
    across, down = min(len(metrics), _PANELS_IN_A_ROW), -(-len(metrics) // _PANELS_IN_A_ROW)
    figure = Figure(figsize=(3.5 + 2.4 * across, down * (0.9 + 0.45 * table.height)), layout="constrained")
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for panel, metric in zip(panels, metrics, strict=False):
        values, lower = table[metric].to_list(), metric in LOWER_IS_BETTER
        best = min(values) if lower else max(values)
        bars = panel.barh(range(len(values)), values, color=["#14568c" if v == best else "#a9c7de" for v in values])
        panel.bar_label(bars, fmt="%.4f", padding=3, fontsize=8)
        panel.set_title(f"{metric} ({'lower' if lower else 'higher'} is better)", fontsize=10)
        panel.set_yticks(range(len(values)), [textwrap.fill(name, 44) for name in table["model"]], parse_math=False)
        panel.margins(x=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    for spare in panels[len(metrics) :]:
        spare.set_visible(False)
    if path is not None:
        try:
            figure.savefig(path, dpi=150)
        except OSError as error:
            raise InputError(f"Cannot write the plot to {path}: {error.strerror}.") from error
    return figure
