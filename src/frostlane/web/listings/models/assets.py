"""A company's fleet and cold rooms: what stays the same from one listing to the next."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import Compartment, TempRange
from frostlane.web.accounts.models import Company
from frostlane.web.listings.models.base import Temperatures
from frostlane.web.listings.models.places import Location

PLATE_LENGTH = 20
ROOM_NAME_LENGTH = 60


def compartments_to_json(compartments: Iterable[Compartment]) -> list[dict[str, Any]]:
    return [dataclasses.asdict(compartment) for compartment in compartments]


class TruckBody(models.Model):
    plate = models.CharField(_("plate"), max_length=PLATE_LENGTH, blank=True)
    length_cm = models.PositiveIntegerField(null=True, blank=True)
    compartments = models.JSONField()
    drivers = models.PositiveSmallIntegerField(_("drivers"), default=1)
    price_per_km_fen = models.BigIntegerField(null=True, blank=True)
    fixed_cost_fen = models.BigIntegerField(null=True, blank=True)

    class Meta:
        abstract = True

    @property
    def holds(self) -> tuple[Compartment, ...]:
        return tuple(Compartment(**{**hold, "temp": TempRange(**hold["temp"])}) for hold in self.compartments)


class ColdRoom(Temperatures):
    location = models.ForeignKey(Location, models.PROTECT, related_name="+", verbose_name=_("location"))
    pallets = models.PositiveIntegerField(_("pallets"))
    price_per_pallet_day_fen = models.BigIntegerField(null=True, blank=True)
    handling_per_pallet_fen = models.BigIntegerField(null=True, blank=True)
    dock_opens = models.TimeField(_("dock opens"), null=True, blank=True)
    dock_closes = models.TimeField(_("dock closes"), null=True, blank=True)
    closed_weekdays = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True


class Vehicle(TruckBody):
    company = models.ForeignKey(Company, models.CASCADE, related_name="vehicles", verbose_name=_("company"))
    home = models.ForeignKey(Location, models.PROTECT, null=True, blank=True, related_name="+")

    class Meta:
        verbose_name = _("vehicle")
        verbose_name_plural = _("vehicles")
        ordering = ["plate"]
        constraints = [models.UniqueConstraint(fields=["company", "plate"], name="one_vehicle_per_plate")]

    def __str__(self) -> str:
        return self.plate


class Room(ColdRoom):
    company = models.ForeignKey(Company, models.CASCADE, related_name="rooms", verbose_name=_("company"))
    name = models.CharField(_("name"), max_length=ROOM_NAME_LENGTH)

    class Meta:
        verbose_name = _("cold room")
        verbose_name_plural = _("cold rooms")
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["company", "name"], name="one_room_per_name")]

    def __str__(self) -> str:
        return self.name
