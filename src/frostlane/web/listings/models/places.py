"""Places that listings refer to, and the operator's own places and road distances."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import CHINA_ZONE, Place
from frostlane.web.batches import batches

NAME_LENGTH = 200


def _validate_zone(zone: str) -> None:
    if zone not in available_timezones():
        raise ValidationError(_("Use a time zone name such as Asia/Shanghai."))


class PlaceFields(models.Model):
    name = models.CharField(_("name"), max_length=NAME_LENGTH)
    lat = models.FloatField(_("latitude"), validators=[MinValueValidator(-90), MaxValueValidator(90)])
    lon = models.FloatField(_("longitude"), validators=[MinValueValidator(-180), MaxValueValidator(180)])
    zone = models.CharField(_("time zone"), max_length=64, default=CHINA_ZONE, validators=[_validate_zone])
    code = models.CharField(_("division code"), max_length=6, blank=True, validators=[RegexValidator(r"^[0-9]{6}$")])

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def to_domain(self) -> Place:
        return Place(self.name, self.lat, self.lon, self.zone, self.code)


def _key(place: Place) -> str:
    fields = (place.name, float(place.lat), float(place.lon), place.zone, place.code, place.approximate)
    return hashlib.sha256(ascii(fields).encode()).hexdigest()[:32]


class LocationManager(models.Manager["Location"]):
    def of(self, place: Place) -> Location:
        return self.of_many([place])[place]

    def of_many(self, places: Iterable[Place]) -> dict[Place, Location]:
        """The row for each place, made where there is none yet."""
        wanted = {_key(place): place for place in set(places)}
        found = self._by_key(wanted)
        # Sorted, so that two transactions that add the same places wait for each other instead of deadlocking.
        missing = sorted(wanted.keys() - found.keys())
        if missing:
            self.bulk_create((Location.from_domain(wanted[key]) for key in missing), 500, ignore_conflicts=True)
            found |= self._by_key(missing)
        return {place: found[key] for key, place in wanted.items()}

    def _by_key(self, keys: Iterable[str]) -> dict[str, Location]:
        found: dict[str, Location] = {}
        for batch in batches(keys):
            found |= self.in_bulk(batch, field_name="key")
        return found


class Location(PlaceFields):
    """A place as it was understood when it was posted. Rows are shared between listings and never change."""

    key = models.CharField(max_length=32, unique=True, editable=False)
    approximate = models.BooleanField(default=False)

    objects = LocationManager()

    class Meta:
        indexes = [models.Index(fields=["lat", "lon"])]

    @classmethod
    def from_domain(cls, place: Place) -> Location:
        return cls(
            key=_key(place),
            name=place.name,
            lat=place.lat,
            lon=place.lon,
            zone=place.zone,
            code=place.code,
            approximate=place.approximate,
        )

    def to_domain(self) -> Place:
        return self._place

    @cached_property
    def _place(self) -> Place:
        return Place(self.name, self.lat, self.lon, self.zone, self.code, self.approximate)


class OwnPlace(PlaceFields):
    """A market, park or plant that the operator names. It is found before any division."""

    class Meta:
        verbose_name = _("own place")
        verbose_name_plural = _("own places")
        constraints = [models.UniqueConstraint(fields=["name"], name="one_own_place_per_name")]


class RoadDistance(models.Model):
    """A real distance, which replaces the estimate between two places."""

    origin = models.ForeignKey(Location, models.PROTECT, related_name="+", verbose_name=_("origin"))
    destination = models.ForeignKey(Location, models.PROTECT, related_name="+", verbose_name=_("destination"))
    distance_m = models.PositiveIntegerField(_("distance in metres"), validators=[MaxValueValidator(40_000_000)])

    class Meta:
        verbose_name = _("road distance")
        verbose_name_plural = _("road distances")
        constraints = [models.UniqueConstraint(fields=["origin", "destination"], name="one_distance_per_road")]

    def __str__(self) -> str:
        return f"{self.origin} – {self.destination}"
