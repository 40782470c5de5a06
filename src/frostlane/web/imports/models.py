"""A sheet between its upload and its import, and what a company's headings have been said to mean."""

from uuid import uuid4

from django.db import models
from django.urls import reverse
from django.utils import timezone

from frostlane.web.accounts.models import Company, User


class Upload(models.Model):
    """The file is kept as it came, and is read with the latest choices when it is shown or saved."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    company = models.ForeignKey(Company, models.CASCADE, null=True, blank=True, related_name="+")
    """Whose rows they are. A dispatcher may leave that to a column of the sheet."""
    kind = models.CharField(max_length=10)
    name = models.CharField(max_length=200)
    content = models.BinaryField()
    sheet = models.CharField(max_length=100, blank=True)
    mapping = models.JSONField(default=dict, blank=True)
    """Column letters to field names."""
    answers = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    """The moment from which 明天 is counted, however long the preview stays open."""

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("imports:preview", args=[self.pk])


class Habit(models.Model):
    """The headings that one company has remapped in one kind of sheet."""

    owner = models.CharField(max_length=30)
    """A company's id or, for sheets that belong to no one company, `user` and a user's id."""
    kind = models.CharField(max_length=10)
    mapping = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "kind"], name="one_habit_per_kind")]

    def __str__(self) -> str:
        return f"{self.owner}: {self.kind}"
