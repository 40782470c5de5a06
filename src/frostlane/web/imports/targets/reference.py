"""The operator's own places and road distances. A row replaces what was known of that place or road."""

from collections.abc import Iterator, Sequence

from django.db import connection, models, transaction

from frostlane.freight.listings import Place
from frostlane.intake import Entry, RoadDistance
from frostlane.text import Text
from frostlane.web.imports.targets.base import Target
from frostlane.web.listings import changes
from frostlane.web.listings import models as stored


class PlacesTarget(Target[Place]):
    def check(self) -> None:
        known = {place.name: place.to_domain() for place in stored.OwnPlace.objects.all()}
        for entry, place in self.good():
            _compare(entry, known.get(place.name))

    def save(self) -> Iterator[int]:
        rows = [stored.OwnPlace(name=p.name, lat=p.lat, lon=p.lon, zone=p.zone, code=p.code) for _, p in self.good()]
        yield _upsert(rows, ["name"], ["lat", "lon", "zone", "code"])


class DistancesTarget(Target[RoadDistance]):
    def check(self) -> None:
        known = {road.ends: road for road in stored_distances()}
        for entry, road in self.good():
            _compare(entry, known.get(road.ends))

    def save(self) -> Iterator[int]:
        roads = [road for _, road in self.good()]
        at = stored.Location.objects.of_many(end for road in roads for end in road.ends)
        rows = [stored.RoadDistance(origin=at[a], destination=at[b], distance_m=metres) for a, b, metres in roads]
        yield _upsert(rows, ["origin", "destination"], ["distance_m"])


def stored_distances() -> list[RoadDistance]:
    roads = stored.RoadDistance.objects.prefetch_related("origin", "destination").order_by("pk")
    return [RoadDistance(road.origin.to_domain(), road.destination.to_domain(), road.distance_m) for road in roads]


def _compare[T](entry: Entry[T], known: T | None) -> None:
    if known == entry.value:
        entry.skipped = Text("It has been imported before.")
    elif known is not None:
        entry.assumptions.append(Text("It replaces the one that the site has."))


def _upsert(rows: Sequence[models.Model], unique: list[str], updated: list[str]) -> int:
    if rows:
        target = unique if connection.features.supports_update_conflicts_with_target else None  # MySQL finds it itself.
        with transaction.atomic():
            type(rows[0])._default_manager.bulk_create(
                rows, 2000, update_conflicts=True, update_fields=updated, unique_fields=target
            )
            changes.record_reference()
    return len(rows)
