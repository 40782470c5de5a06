"""Matches, notices and saved lanes as the API gives and takes them."""

from datetime import datetime
from typing import Literal

from ninja import Field, Schema

from frostlane.web.dispatch import lanes
from frostlane.web.listings.schemas import Celsius, Id, PlaceOut, PlaceText

Kind = Literal["cargo", "trucks", "stores"]


class _Found(Schema):
    kind: Kind
    id: int = Field(description="`GET /{kind}/{id}` has the listing itself.")
    company: int


class MatchOut(_Found):
    """Transport has the figures from `empty_m` to `margin_fen`, and storage those from `distance_m` on."""

    score: float = Field(description="One point is worth a kilometre driven empty. Compare only within one list.")
    predicted_stars: float | None
    price_fen: int | None = Field(description="What the listing found states for this job.")
    reasons: list[str]
    cautions: list[str]
    empty_m: int | None = None
    extra_m: int | None = Field(None, description="What the cargo adds to the truck's route.")
    fill: float | None = None
    pickup_at: datetime | None = None
    delivery_at: datetime | None = None
    margin_fen: int | None = Field(None, description="For a truck's own matches only.")
    distance_m: int | None = None
    pallets: int | None = None
    days: int | None = None
    rent_fen: int | None = None
    handling_fen: int | None = None
    truck_legs_fen: int | None = None


class MatchesOut(Schema):
    items: list[MatchOut]


class NearMissOut(_Found):
    distance_m: int
    reasons: list[Literal["temperature", "weight", "volume", "pallets", "time", "goods", "distance"]]
    amount: float = Field(description="By how much the one rule fails, in `unit`.")
    unit: str
    message: str
    fix: str


class NearMissesOut(Schema):
    items: list[NearMissOut]


class NoticeOut(Schema):
    id: int
    reason: Literal["match", "lane", "more", "deal"]
    text: str
    url: str = Field(description="A page on this site, or empty if the listing is no longer open.")
    created_at: datetime
    read: bool
    listing_kind: Kind | None
    listing_id: int | None


class NoticesOut(Schema):
    items: list[NoticeOut]
    count: int


class ReadUpTo(Schema):
    up_to: Id


class MailSetting(Schema):
    email: bool


class _Lane(Schema):
    kind: Kind
    radius_km: int = Field(lanes.USUAL_RADIUS_KM, ge=0, le=lanes.WIDEST_RADIUS_KM)
    temp_min_c: Celsius | None = None
    temp_max_c: Celsius | None = None


class LaneIn(_Lane):
    origin: PlaceText
    destination: PlaceText | None = None


class LaneOut(_Lane):
    id: int
    origin: PlaceOut
    destination: PlaceOut | None
