"""Drawing a series as SVG: bars for amounts, and a line for shares."""

import math
from collections.abc import Iterator, Sequence

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from frostlane.web.insights.dashboard import Series
from frostlane.web.wording import figure, reads_chinese

WIDTH, HEIGHT = 420, 170
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 404, 10, 148
_MOST_DATES = 5


def draw(series: Series, labels: Sequence[str], colour: int) -> SafeString:
    is_share = bool(series.metric.over)
    ticks = ticks_up_to(max([_least_top(series), *(value or 0 for value in series.values)]))
    slot = (_RIGHT - _LEFT) / len(labels)
    xs = [round(_LEFT + (n + 0.5) * slot, 1) for n in range(len(labels))]

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / ticks[-1], 1)

    points = [
        (x, y(value), f"{label}: {series.metric.show(value)}")
        for x, value, label in zip(xs, series.values, labels, strict=True)
        if value is not None
    ]
    grid = ((y(tick), _LEFT, _RIGHT, _LEFT - 5, f"{tick:.0%}" if is_share else _short(tick)) for tick in ticks)
    every = math.ceil(len(labels) / _MOST_DATES)
    dates = ((x, HEIGHT - 6, label) for x, label in list(zip(xs, labels, strict=True))[::-every])
    return format_html(
        '<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}" style="color: var(--series-{})">'
        "{}{}{}</svg>",
        WIDTH,
        HEIGHT,
        _("%(name)s over time. The table below has the figures.") % {"name": series.metric.label},
        colour,
        format_html_join(
            "",
            '<line y1="{0}" y2="{0}" x1="{1}" x2="{2}"/><text y="{0}" dy="4" x="{3}" text-anchor="end">{4}</text>',
            grid,
        ),
        format_html_join("", '<text x="{}" y="{}" text-anchor="middle">{}</text>', dates),
        _line(points, slot) if is_share else _bars(points, slot),
    )


def _least_top(series: Series) -> float:
    """A share's axis runs to 100%, and one of whole numbers is never cut into fractions."""
    return 1 if series.metric.over else 0 if series.metric.decimals else 4


def ticks_up_to(top: float) -> list[float]:
    """At most five round values, from 0 to `top` or just above."""
    if top <= 0:
        return [0, 1]
    power = 10.0 ** math.floor(math.log10(top / 4))
    factors = (1, 2, 5, 10) if power == 1 else (1, 2, 2.5, 5, 10)
    step = next(factor * power for factor in factors if factor * power * 4 >= top * (1 - 1e-9))
    return [n * step for n in range(math.ceil(top / step - 1e-9) + 1)]


def _short(value: float) -> str:
    units = ((1e8, "亿"), (1e4, "万")) if reads_chinese() else ((1e9, "B"), (1e6, "M"), (1e3, "k"))
    size, unit = next(((size, unit) for size, unit in units if value >= size), (1, ""))
    return figure(value / size, 4) + unit


def _bars(points: list[tuple[float, float, str]], slot: float) -> SafeString:
    width = round(slot * 0.7, 1)
    bars = ((round(x - width / 2, 1), y, width, round(_BOTTOM - y, 1), title) for x, y, title in points)
    return format_html_join("", '<rect x="{}" y="{}" width="{}" height="{}" rx="1"><title>{}</title></rect>', bars)


def _line(points: list[tuple[float, float, str]], slot: float) -> SafeString:
    dots = format_html_join("", '<circle cx="{}" cy="{}" r="3"><title>{}</title></circle>', points)
    return format_html('<path d="{}"/>{}', "".join(_strokes(points, slot)), dots)


def _strokes(points: list[tuple[float, float, str]], slot: float) -> Iterator[str]:
    """The pen lifts over a period without a value."""
    previous = -math.inf
    for x, y, _title in points:
        yield f"{'L' if x - previous < 1.5 * slot else 'M'}{x} {y}"
        previous = x
