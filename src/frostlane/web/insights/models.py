"""Figures that the worker prepares, so that no page has to read the deals. All can be worked out again."""

from django.db import models
from django.utils.translation import gettext_lazy as _

EXCHANGE = 0
"""Stands for the whole exchange where a company's id would be."""


class Role(models.TextChoices):
    SHIPPER = "shipper", _("As a shipper")
    CARRIER = "carrier", _("As a carrier")
    STORE = "store", _("As a cold store")
    EXCHANGE = "exchange", _("The whole exchange")


class DayTotal(models.Model):
    company_id = models.BigIntegerField()
    role = models.CharField(max_length=8, choices=Role)
    day = models.DateField(db_index=True)

    posted = models.BigIntegerField(default=0)
    matched = models.BigIntegerField(default=0)
    """Those of the day's new listings that have a deal, whenever it was made."""
    deals = models.BigIntegerField(default=0)
    price_fen = models.BigIntegerField(default=0)
    driven_m = models.BigIntegerField(default=0)
    empty_m = models.BigIntegerField(default=0)
    carried_kg_km = models.BigIntegerField(default=0)
    payload_kg_km = models.BigIntegerField(default=0)
    co2e_g = models.BigIntegerField(default=0)
    pallets_booked = models.BigIntegerField(default=0)
    pallets_listed = models.BigIntegerField(default=0)

    SUMS = (
        "posted", "matched", "deals", "price_fen", "driven_m", "empty_m", "carried_kg_km", "payload_kg_km", "co2e_g",
        "pallets_booked", "pallets_listed",
    )  # fmt: skip

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company_id", "role", "day"], name="one_total_per_day")]

    def __str__(self) -> str:
        return f"{self.company_id} {self.role} {self.day}"


class StaleDay(models.Model):
    """A day whose totals must be worked out again."""

    day = models.DateField(primary_key=True)

    def __str__(self) -> str:
        return str(self.day)


class Watermark(models.Model):
    """One row: how far the deals and listings have been looked through for stale days."""

    deal_revision = models.BigIntegerField(default=0)
    board_revision = models.BigIntegerField(default=0)
    newest_listings = models.JSONField(default=dict)
    """The highest id seen, by kind."""
    day = models.DateField(null=True)

    def __str__(self) -> str:
        return f"{self.day}: {self.deal_revision}, {self.board_revision}"


class Evaluation(models.Model):
    """One row: the last replay of the site's own history."""

    replays = models.JSONField(default=dict)
    """By kind. A kind without bookings is left out."""
    revision = models.BigIntegerField(default=0)
    finished_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    requested_at = models.DateTimeField(null=True)
    """Set while the operator waits for a replay with each part of the model left out in turn."""

    def __str__(self) -> str:
        return str(self.finished_at)
