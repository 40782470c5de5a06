"""Offers, deals and companies as the API takes and gives them."""

from datetime import date, datetime
from typing import Annotated, Literal, Self

from django.utils.translation import gettext
from ninja import Schema
from pydantic import AwareDatetime, ConfigDict, Field, model_validator

from frostlane.intake.fields.money import MOST_FEN
from frostlane.web.deals.forms import WORDS_LENGTH
from frostlane.web.deals.models import Deal, Event, Kind, Offer, Rating, Side
from frostlane.web.listings.schemas import Celsius, CompanyOut, Id, PlaceOut, PlaceText

Price = Annotated[int, Field(gt=0, le=MOST_FEN)]
Words = Annotated[str, Field(max_length=WORDS_LENGTH)]
Reason = Annotated[str, Field(min_length=1, max_length=WORDS_LENGTH)]


class Given(Schema):
    """A misspelt field is refused, as it would otherwise be taken for one that was left out."""

    model_config = ConfigDict(extra="forbid")


class Sided(Given):
    side: Side | None = Field(None, description="The side that a dispatcher acts for. The shipper's unless given.")


class PairIn(Sided):
    cargo_id: Id
    truck_id: Id | None = Field(None, description="Give this or `store_id`.")
    store_id: Id | None = None

    @model_validator(mode="after")
    def _one_provider(self) -> Self:
        if (self.truck_id is None) == (self.store_id is None):
            raise ValueError(gettext("Give either truck_id or store_id."))
        return self

    def ids(self) -> tuple[int, str, int]:
        return self.cargo_id, "trucks" if self.truck_id else "stores", self.truck_id or self.store_id or 0


class TermsIn(PairIn):
    editions: tuple[Id, Id] | None = Field(
        None, description="The `edition` of the cargo and of the truck or store that you read. Refused if either moved."
    )


class OfferIn(TermsIn):
    price_fen: Price
    message: Words = ""


class BookingIn(TermsIn):
    price_fen: Price | None = Field(None, description="The listed price that you expect. A dispatcher may give any.")
    override: Words = Field("", description="Dispatchers only: why goods that are kept apart may go together.")


class CounterIn(Given):
    price_fen: Price
    message: Words = ""


class EndIn(Given):
    reason: Words = ""


class StopIn(Given):
    temp_c: Celsius = Field(description="As measured. One outside the cargo's range flags the deal.")
    at: AwareDatetime | None = Field(None, description="Now unless given.")
    note: Words = ""


class IncidentIn(Sided):
    reason: Reason


class CancelIn(IncidentIn):
    relist: bool = Field(True, description="The shipper can set this to false to keep the cargo off the board.")


class SettleIn(IncidentIn):
    stranded_at: PlaceText | None = None


class BreakdownIn(Given):
    reason: Reason
    stranded_at: PlaceText


class RatingIn(Sided):
    stars: int = Field(ge=1, le=5)
    comment: Words = ""


class ListQuery(Schema):
    cargo_id: Id | None = None
    truck_id: Id | None = None
    store_id: Id | None = None


class AgreementOut(Schema):
    id: int
    kind: Kind
    cargo_id: int
    truck_id: int | None
    store_id: int | None
    shipper: CompanyOut
    partner: CompanyOut
    price_fen: int


class OfferOut(AgreementOut):
    side: Side
    state: Literal["open", "accepted", "declined", "countered", "withdrawn", "closed", "expired"]
    message: str
    previous_id: int | None
    created_at: datetime
    expires_at: datetime

    @staticmethod
    def resolve_state(offer: Offer) -> str:
        return "expired" if offer.is_expired else offer.state


class DealCargoOut(Schema):
    goods: str
    origin: PlaceOut
    destination: PlaceOut
    weight_kg: int
    temp_min_c: float | None
    temp_max_c: float | None


class DealOut(AgreementOut):
    state: Deal.State
    cargo: DealCargoOut
    offer_id: int | None
    relisted_id: int | None = Field(description="The new listing of a stranded cargo.")
    booked_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    on_time: bool | None
    start_temp_c: float | None
    end_temp_c: float | None
    out_of_range: bool
    distance_m: int
    empty_m: int = Field(description="This load's share of its trip's empty driving.")
    co2e_g: int = Field(description="An estimate of this load's share of its trip's emissions.")
    pallets: int = Field(description="With the two days, the space that a storage deal holds.")
    first_day: date | None
    last_day: date | None


class EventOut(Schema):
    what: Event.What = Field(alias="event.what")
    at: datetime = Field(alias="event.at")
    recorded_at: datetime = Field(alias="event.recorded_at")
    side: str = Field(alias="event.side")
    who: str
    price_fen: int | None
    reason: str = Field(alias="words")
    temp_c: float | None = Field(alias="event.temp_c")
    out_of_range: bool = Field(alias="event.out_of_range")


class RatingOut(Schema):
    side: Side = Field(description="The side that gave it.")
    stars: int
    comment: str
    month: str

    @staticmethod
    def resolve_month(rating: Rating) -> str:
        return f"{rating.created_at:%Y-%m}"


class ContactOut(Schema):
    company: str
    person: str
    phone: str
    email: str
    note: str
    plate: str


class ContactsOut(Schema):
    shipper: ContactOut
    partner: ContactOut


class StandingOut(Schema):
    stars: float | None = Field(description="Smoothed, with each counterparty's weight capped.")
    ratings: int
    raters: int
    deals: int
    on_time_share: float | None


class ProfileOut(CompanyOut):
    ships: bool
    carries: bool
    stores: bool
    verified: bool
    standing: StandingOut


class HintOut(Schema):
    low_fen: int
    typical_fen: int
    high_fen: int
    deals: int


class HintsOut(Schema):
    transport: HintOut | None
    storage: HintOut | None


class RemarkOut(Schema):
    code: str
    message: str


class QuoteOut(Schema):
    fits: bool
    needs_override: bool = Field(description="It fits but for a mixing rule that a dispatcher may waive.")
    reasons: list[RemarkOut]
    cautions: list[RemarkOut]
    listed_price_fen: int | None = Field(description="What booking now would cost.")
    editions: tuple[int, int]
