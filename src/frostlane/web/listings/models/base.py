"""What the three kinds of listing have in common."""

import sys
from datetime import datetime
from typing import Any, ClassVar, Self
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import TempRange
from frostlane.web.accounts.models import Company, User
from frostlane.web.contacts import mask

NOTE_LENGTH = 1000
REFERENCE_LENGTH = 100

STATES = {"open": _("Open"), "booked": _("Booked"), "expired": _("Expired"), "closed": _("Closed")}


def _new_key() -> str:
    return uuid4().hex


class Temperatures(models.Model):
    temp_min_c = models.FloatField(_("lowest °C"), null=True, blank=True)
    temp_max_c = models.FloatField(_("highest °C"), null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def temp(self) -> TempRange:
        return TempRange(self.temp_min_c, self.temp_max_c)


class Listing(Temperatures):
    kind: ClassVar[str]
    role: ClassVar[str]
    """The flag that a company needs to post it."""
    places: ClassVar[tuple[str, ...]]
    """The names of its `Location` fields."""

    company = models.ForeignKey(Company, models.PROTECT, related_name="%(class)s_listings", verbose_name=_("company"))
    posted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")
    reference = models.CharField(_("your reference"), max_length=REFERENCE_LENGTH, blank=True)
    note = models.TextField(_("note"), max_length=NOTE_LENGTH, blank=True)
    once = models.CharField(max_length=32, unique=True, default=_new_key, editable=False)
    """Makes a repeated request or upload post nothing."""
    version = models.BigIntegerField(default=0, editable=False)
    """Updating this takes the listing's lock."""
    edition = models.IntegerField(default=1, editable=False)
    """Counts edits, so that nobody acts on terms that changed after they read them."""
    created_at = models.DateTimeField(_("posted"), default=timezone.now, db_index=True)
    expires_at = models.DateTimeField(_("expires"))
    closed_at = models.DateTimeField(_("closed"), null=True, blank=True)

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse("listings:detail", args=[self.kind, self.pk])

    @property
    def state(self) -> str:
        if self.closed_at:
            return "closed"
        return "open" if self.expires_at > timezone.now() else "expired"

    @property
    def state_label(self) -> str:
        return str(STATES[self.state])

    @property
    def is_live(self) -> bool:
        return self.state == "open"

    @property
    def public_note(self) -> str:
        return mask(self.note)

    def _common(self) -> dict[str, Any]:
        # Interned, so that the listings of a large board share the string.
        return {"id": str(self.pk), "company": sys.intern(str(self.company_id)), "note": self.note}


class ListingQuerySet[L: Listing](models.QuerySet[L]):
    def live(self, now: datetime | None = None) -> Self:
        """Expiry is judged on reading, so it needs no job to have run."""
        return self.filter(closed_at=None, expires_at__gt=now or timezone.now())

    def ending_first(self) -> Self:
        """By one key, since with a second MySQL would sort the whole board. Ties come in the order of its index."""
        return self.order_by("expires_at")

    def expired(self) -> Self:
        """Those whose time ran out while they were on the board."""
        return self.filter(closed_at=None, expires_at__lte=timezone.now())

    def managed_by(self, user: User) -> Self:
        return self.all() if user.is_dispatcher else self.filter(company_id=user.company_id or 0)

    def for_domain(self) -> Self:
        """With all that `to_domain` reads, in a fixed number of queries."""
        return self.select_related(*self.model.places)

    def for_page(self) -> Self:
        return self.for_domain().select_related("company")
