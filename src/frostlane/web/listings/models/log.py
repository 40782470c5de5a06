"""The log through which every process learns what changed on the board."""

from django.db import models
from django.utils import timezone


class ChangeCounter(models.Model):
    """One row that hands out revisions.

    An auto-increment key would not do: transactions commit out of key order, and a reader would skip the slow ones.
    """

    revision = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.revision)


class Change(models.Model):
    revision = models.BigIntegerField(primary_key=True)
    kind = models.CharField(max_length=10)
    """A listing's kind, or `reference` for the operator's places, roads, goods and presets."""
    listing_id = models.BigIntegerField()
    event = models.CharField(max_length=10)
    """`posted`, `edited`, `closed`, `booked` or `freed`."""
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["kind", "revision"])]

    def __str__(self) -> str:
        return f"{self.revision}: {self.kind} {self.listing_id} {self.event}"
