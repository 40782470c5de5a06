"""Ratings, and the running sums that let a company page show them without reading them all."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.web.accounts.models import Company
from frostlane.web.deals.models.trade import Deal, Side

# An average starts as if from this many ratings of this many stars, so that one good review is not a perfect record.
PRIOR_WEIGHT = 3
PRIOR_STARS = 3.5


class Rating(models.Model):
    deal = models.ForeignKey(Deal, models.PROTECT, related_name="ratings", db_index=False, verbose_name=_("deal"))
    side = models.CharField(_("given by"), max_length=7, choices=Side)
    company = models.ForeignKey(Company, models.PROTECT, related_name="+", db_index=False, verbose_name=_("given to"))
    stars = models.SmallIntegerField(_("stars"))
    comment = models.TextField(_("comment"), blank=True)
    struck = models.BooleanField(_("struck from the record"), default=False)
    """The operator found it to be a sham. It counts nowhere, and the row stays so that it cannot be given again."""
    created_at = models.DateTimeField(_("made"), default=timezone.now)

    class Meta:
        verbose_name = _("rating")
        verbose_name_plural = _("ratings")
        constraints = [models.UniqueConstraint(fields=["deal", "side"], name="one_rating_per_side")]
        indexes = [models.Index(fields=["company", "id"])]

    def __str__(self) -> str:
        return f"{self.deal}: {self.stars}"


class Tally(models.Model):
    """What one company has done with one counterparty."""

    company = models.ForeignKey(Company, models.CASCADE, related_name="+", db_index=False)
    counterparty = models.ForeignKey(Company, models.CASCADE, related_name="+")
    deals = models.IntegerField(default=0)
    ratings = models.IntegerField(default=0)
    stars = models.IntegerField(default=0)
    timed = models.IntegerField(default=0)
    on_time = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["company", "counterparty"], name="one_tally_per_pair")]

    def __str__(self) -> str:
        return f"{self.company_id} / {self.counterparty_id}"


class Standing(models.Model):
    """A company's tallies added up, each with its weight capped."""

    company = models.OneToOneField(Company, models.CASCADE, primary_key=True, related_name="standing")
    deals = models.IntegerField(default=0)
    ratings = models.IntegerField(default=0)
    raters = models.IntegerField(default=0)
    rating_weight = models.IntegerField(default=0)
    weighted_stars = models.FloatField(default=0)
    timing_weight = models.IntegerField(default=0)
    weighted_on_time = models.FloatField(default=0)

    def __str__(self) -> str:
        return str(self.company_id)

    @property
    def stars(self) -> float | None:
        if not self.ratings:
            return None
        return (PRIOR_WEIGHT * PRIOR_STARS + self.weighted_stars) / (PRIOR_WEIGHT + self.rating_weight)

    @property
    def on_time_share(self) -> float | None:
        return self.weighted_on_time / self.timing_weight if self.timing_weight else None
