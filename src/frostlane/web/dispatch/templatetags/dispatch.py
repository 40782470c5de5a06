"""What this app adds to other apps' pages."""

from django import template

from frostlane.web.accounts.models import User
from frostlane.web.dispatch.panels import Panel, panels
from frostlane.web.listings.models import AnyListing

register = template.Library()

_MOST_COUNTED = 99


@register.simple_tag
def panels_of(listing: AnyListing, show_all: str = "") -> list[Panel]:
    return panels([listing], matches=40 if show_all else 8, misses=10)


@register.simple_tag
def unread_notices(user: User) -> str:
    count = user.notices.filter(read=False).order_by()[: _MOST_COUNTED + 1].count()
    return f"{_MOST_COUNTED}+" if count > _MOST_COUNTED else str(count or "")
