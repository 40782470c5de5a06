"""What happened, in order: the journal, who saw whose contact details, and the history that preference learns from."""

from datetime import UTC, datetime, timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from frostlane.freight.listings import PastDeal
from frostlane.web.accounts.models import User
from frostlane.web.deals.models.trade import Deal, Kind, Offer, Side
from frostlane.web.listings.models import Location


class Counter(models.Model):
    """The one row that hands out revisions. See `journal.reserve`."""

    revision = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.revision)


class Event(models.Model):
    """One step of an offer or a deal: who, when and why."""

    class What(models.TextChoices):
        OFFERED = "offered", pgettext_lazy("event", "Offered")
        COUNTERED = "countered", pgettext_lazy("event", "Counter-offered")
        DECLINED = "declined", pgettext_lazy("event", "Declined")
        WITHDRAWN = "withdrawn", pgettext_lazy("event", "Withdrawn")
        CLOSED = "closed", pgettext_lazy("event", "Closed")
        BOOKED = "booked", pgettext_lazy("event", "Booked")
        OVERRIDE = "override", pgettext_lazy("event", "Mixing rule overridden")
        PICKED_UP = "picked_up", pgettext_lazy("event", "Picked up")
        DELIVERED = "delivered", pgettext_lazy("event", "Delivered")
        STORED = "stored", pgettext_lazy("event", "Stored")
        RELEASED = "released", pgettext_lazy("event", "Released")
        CANCELLED = "cancelled", pgettext_lazy("event", "Cancelled")
        INCIDENT = "incident", pgettext_lazy("event", "Incident reported")
        SETTLED = "settled", pgettext_lazy("event", "Taken off the truck")
        RATED = "rated", pgettext_lazy("event", "Rated")

    class Cause(models.TextChoices):
        """Why the exchange itself closed an offer."""

        TAKEN = "taken", _("The cargo was booked.")
        NO_ROOM = "no_room", _("Another booking left no room for it.")
        CHANGED = "changed", _("A listing was changed or withdrawn.")

    PROPOSALS = (What.OFFERED, What.COUNTERED)

    revision = models.BigIntegerField(primary_key=True)
    what = models.CharField(_("step"), max_length=9, choices=What)
    offer = models.ForeignKey(
        Offer, models.PROTECT, null=True, blank=True, related_name="events", verbose_name=_("offer")
    )
    deal = models.ForeignKey(Deal, models.PROTECT, null=True, blank=True, related_name="events", verbose_name=_("deal"))
    side = models.CharField(_("side"), max_length=7, choices=Side, blank=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+", verbose_name=_("user"))
    at = models.DateTimeField(_("time"), default=timezone.now)
    recorded_at = models.DateTimeField(_("recorded"), default=timezone.now)
    """Later than `at` when a driver records a stop after the fact."""
    reason = models.TextField(_("reason"), blank=True)
    cause = models.CharField(_("cause"), max_length=7, choices=Cause, blank=True)
    temp_c = models.FloatField(_("temperature, °C"), null=True, blank=True)
    out_of_range = models.BooleanField(_("temperature out of range"), default=False)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("events")

    def __str__(self) -> str:
        return self.get_what_display()

    @property
    def is_backdated(self) -> bool:
        return self.recorded_at - self.at > timedelta(minutes=1)

    @property
    def subject(self) -> Deal | Offer:
        subject = self.deal or self.offer
        assert subject is not None
        return subject


class Disclosure(models.Model):
    """A user was shown the contact details of a deal's sides. One row stands for a day's views."""

    deal = models.ForeignKey(Deal, models.PROTECT, related_name="disclosures", verbose_name=_("deal"))
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("user"))
    at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("view of contact details")
        verbose_name_plural = _("views of contact details")

    def __str__(self) -> str:
        return f"{self.user} / {self.deal}"


class Record(models.Model):
    """A booking, first offer, dismissal or imported deal, flat and without joins so that a million load in seconds."""

    key = models.CharField(max_length=64, unique=True, editable=False)
    """What it is a record of, such as "deal:12"."""
    revision = models.BigIntegerField(db_index=True, editable=False)
    first_revision = models.BigIntegerField(editable=False)
    at = models.BigIntegerField(_("time"))
    """Unix seconds."""
    shipper = models.CharField(_("shipper"), max_length=150, db_index=True)
    partner = models.CharField(_("carrier or cold store"), max_length=150, db_index=True)
    kind = models.CharField(_("kind"), max_length=7, choices=Kind)
    origin = models.ForeignKey(Location, models.PROTECT, null=True, related_name="+", db_index=False, editable=False)
    destination = models.ForeignKey(
        Location, models.PROTECT, null=True, related_name="+", db_index=False, editable=False
    )
    signal = models.CharField(_("signal"), max_length=9, default="booking")
    side = models.CharField(_("side"), max_length=7, choices=Side, blank=True)
    stars = models.FloatField(_("stars from the shipper"), null=True, blank=True)
    stars_for_shipper = models.FloatField(_("stars for the shipper"), null=True, blank=True)
    on_time = models.BooleanField(_("on time"), null=True, blank=True)
    price_fen = models.BigIntegerField(_("price in fen"), null=True, blank=True)
    void = models.BooleanField(_("void"), default=False)

    class Meta:
        verbose_name = _("history row")
        verbose_name_plural = _("history rows")

    def __str__(self) -> str:
        return f"{self.shipper} / {self.partner}"

    def to_domain(self) -> PastDeal:
        plain = ("shipper", "partner", "kind", "signal", "stars", "stars_for_shipper", "on_time", "price_fen")
        return PastDeal(
            booked_at=datetime.fromtimestamp(self.at, UTC),
            origin=self.origin.to_domain() if self.origin else None,
            destination=self.destination.to_domain() if self.destination else None,
            **{name: getattr(self, name) for name in plain},
        )
