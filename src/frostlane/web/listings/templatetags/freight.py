"""Template filters and tags for freight quantities, drawn the same way on every page."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import template
from django.template import Context, TemplateDoesNotExist
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from frostlane.freight.listings import Place, TempRange
from frostlane.text import Text
from frostlane.web import drawing, wording
from frostlane.web.listings.models import AnyListing

register = template.Library()

for _plain in (
    wording.tonnes,
    wording.cubic,
    wording.co2e,
    wording.yuan,
    wording.whole_yuan,
    wording.metres,
    wording.km,
    wording.minutes,
    wording.local,
    wording.per_km,
    wording.age,
):
    register.filter(_plain)
register.filter("place", wording.place_name)
register.filter("long_place", wording.long_place_name)
register.filter("goods", wording.goods_name)

_TRACK_C = (-30, 25)


@register.filter
def text(sentence: Text | dict[str, Any]) -> str:
    return (sentence if isinstance(sentence, Text) else Text.from_json(sentence)).render(gettext)


def _span(start: float, end: float, least: float = 0.05) -> str:
    """CSS variables for a part of a track, kept on the track and wide enough to see."""
    start = min(max(start, 0), 1 - least)
    return f"--from: {start:.0%}; --to: {min(max(end, start + least), 1):.0%}"


@register.simple_tag
def temp(limits: TempRange) -> str:
    low, high = _TRACK_C
    ends = (low if limits.min_c is None else limits.min_c, high if limits.max_c is None else limits.max_c)
    part = _span(*((end - low) / (high - low) for end in ends))
    return format_html('<span class="temp">{}<i style="{}"></i></span>', limits, part)


@register.simple_tag
def window(start: datetime | None, end: datetime | None, place: Place | wording.HasPlace) -> str:
    """A time window, over a track of the local days that it touches."""
    if start is None or end is None:
        return format_html('<span class="nowrap">{}</span>', wording.local(start or end, place))
    first, last = (moment.astimezone(ZoneInfo(wording.as_place(place).zone)) for moment in (start, end))
    days = (last.date() - first.date()).days + 1
    part = _span((first.hour + first.minute / 60) / 24 / days, (days - 1 + (last.hour + last.minute / 60) / 24) / days)
    return format_html('<span class="window">{}<i style="{}"></i></span>', wording.local(start, place, end), part)


@register.simple_tag
def bar(used: float | None, total: float | None) -> str:
    share = (used or 0) / total if total else 0
    over, part = " over" if share > 1 else "", _span(0, share, least=0)
    # Only figures go in, so there is nothing to escape.
    return SafeString(f'<span class="bar{over}" style="{part}" role="img" aria-label="{share:.0%}"></span>')


@register.simple_tag
def route_map(*places: Place | wording.HasPlace | None) -> str:
    return drawing.route_map([drawing.Route([wording.as_place(place) for place in places if place])])


@register.inclusion_tag("listings/line.html")
def listing_line(listing: AnyListing) -> dict[str, Any]:
    return {"listing": listing}


@register.simple_tag(takes_context=True)
def nav_link(context: Context, label: str, name: str, *arguments: str) -> str:
    url = reverse(name, args=arguments)
    path = context["request"].path if "request" in context else ""
    if path == url or (url != "/" and path.startswith(url)):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag(takes_context=True)
def slot(context: Context, name: str) -> str:
    """Include the template of an app that may not be installed."""
    try:
        included = context.template.engine.get_template(name)  # type: ignore[union-attr]
    except TemplateDoesNotExist:
        return ""
    return included.render(context)
