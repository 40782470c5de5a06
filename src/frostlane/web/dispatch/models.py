"""The inbox and saved lanes, and what the worker needs to remember."""

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import TempRange
from frostlane.web.accounts.models import User
from frostlane.web.listings.models import Location
from frostlane.web.listings.models.base import Temperatures
from frostlane.web.wording import place_name


class SavedLane(Temperatures):
    """A standing search. Its user hears of each listing that comes to fit it."""

    class Kind(models.TextChoices):
        CARGO = "cargo", _("Cargo")
        TRUCKS = "trucks", _("Trucks")
        STORES = "stores", _("Cold stores")

    user = models.ForeignKey(User, models.CASCADE, related_name="lanes")
    kind = models.CharField(max_length=6, choices=Kind)
    origin = models.ForeignKey(Location, models.PROTECT, related_name="+")
    destination = models.ForeignKey(Location, models.PROTECT, null=True, blank=True, related_name="+")
    radius_km = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return " → ".join(place_name(end) for end in (self.origin, self.destination) if end)

    @property
    def board_url(self) -> str:
        """The board, filtered to what is on this lane now."""
        filters = {
            "near": self.origin.name,
            "to": self.destination.name if self.destination else None,
            "radius_km": self.radius_km,
            "temp": None if self.temp == TempRange() else str(self.temp),
        }
        return reverse("listings:board", args=[self.kind], query={k: v for k, v in filters.items() if v is not None})


class Notice(models.Model):
    """One entry in one user's inbox."""

    class Reason(models.TextChoices):
        MATCH = "match"
        LANE = "lane"
        MORE = "more"
        """It stands for all the suggestions of one hour that would have been too many."""
        DEAL = "deal"

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    key = models.CharField(max_length=40)
    """What it is about, such as `trucks:12`. Nobody is told of one thing twice."""
    reason = models.CharField(max_length=5, choices=Reason)
    suits = models.CharField(max_length=40, blank=True)
    """The key of the user's own listing that it suits."""
    sender = models.BigIntegerField(null=True, blank=True)
    """The company that posted it."""
    text = models.JSONField(null=True, blank=True)
    url = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    read = models.BooleanField(default=False)
    mail_due = models.BooleanField(default=False, db_index=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_notice_per_subject")]
        indexes = [models.Index(fields=["user", "read"]), models.Index(fields=["user", "created_at"])]

    def __str__(self) -> str:
        return self.key


class Mailbox(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="mailbox")
    wants_email = models.BooleanField(default=True)
    tried_at = models.DateTimeField(null=True, blank=True)
    """When a message was last sent, or failed to be."""

    def __str__(self) -> str:
        return str(self.user)


class FirstPlace(models.Model):
    """Which match leads a listing's list. Every process reads these in order, to spread exposure alike."""

    want = models.CharField(max_length=6)
    listing_id = models.BigIntegerField()
    first_id = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["listing_id", "want"], name="one_first_place_per_list")]

    def __str__(self) -> str:
        return f"{self.want} for {self.listing_id}: {self.first_id}"


class Cursor(models.Model):
    """How far the worker has read a log. It moves in the same transaction as the work, so a kill loses nothing."""

    log = models.CharField(max_length=20, primary_key=True)
    revision = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.log} at {self.revision}"


class Lease(models.Model):
    """Which worker does the jobs of the whole site, or of one app server, until when on the database's clock."""

    scope = models.CharField(max_length=40, primary_key=True)
    holder = models.CharField(max_length=32)
    until = models.DateTimeField()

    def __str__(self) -> str:
        return self.scope


class RecommenderChoice(models.Model):
    """One row: the operator's settings for the preference model."""

    settings = models.JSONField(default=dict)

    def __str__(self) -> str:
        return str(self.settings)


class PublishedModel(models.Model):
    """Points to the model file that one app server uses. The newest row of a server is in force."""

    server = models.CharField(max_length=40, db_index=True)
    file = models.CharField(max_length=60)
    settings = models.JSONField()
    revision = models.BigIntegerField()
    """It has learned the history up to here."""
    deals = models.BigIntegerField()
    trained_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField()

    def __str__(self) -> str:
        return self.file
