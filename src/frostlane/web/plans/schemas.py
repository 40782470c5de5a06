"""Plans as the API takes and gives them. Costs and emissions are estimates."""

from datetime import datetime
from typing import Annotated, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils.translation import gettext
from ninja import Schema
from pydantic import AfterValidator, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from frostlane.planning import BASELINE
from frostlane.planning.problem import MOST_CARGO, MOST_TRUCKS
from frostlane.web.listings.schemas import Fen, Id, PlaceOut
from frostlane.web.plans.services import MOST_SECONDS, USUAL_SECONDS


class Pin(Schema):
    cargo: Id
    truck: Id


class PlanIn(Schema):
    model_config = ConfigDict(extra="forbid")

    cargo: list[Id] = Field(max_length=MOST_CARGO, description="Those that are no longer open are passed over.")
    trucks: list[Id] = Field(max_length=MOST_TRUCKS)
    pins: list[Pin] = Field([], max_length=MOST_CARGO)
    seconds: float = Field(USUAL_SECONDS, gt=0, le=MOST_SECONDS)


class AsSeen(Schema):
    version: Id | None = Field(None, description="Refuse if the plan is no longer at this version.")


class MoveIn(AsSeen):
    cargo: Id
    truck: Id | None = Field(description="Null takes the load off, also for planning again.")


class PinIn(AsSeen):
    cargo: Id
    pinned: bool = True


class Price(Schema):
    cargo: Id
    price_fen: Fen


class PlaceIn(AsSeen):
    book: bool = Field(True, description="False only makes offers.")
    prices: list[Price] = Field([], max_length=MOST_CARGO, description="Else its own price, or its share of the cost.")


class _Part(BaseModel):
    """A plan has thousands of these, and a `Schema` reads each field through Python."""

    model_config = ConfigDict(from_attributes=True)


class Remark(_Part):
    code: str
    message: Annotated[str, BeforeValidator(lambda text: text.render(gettext))] = Field(validation_alias="text")


class Broken(Remark):
    amount: float
    unit: str


class FootprintOut(_Part):
    distance_m: int
    cost_fen: int
    co2e_g: int


class LoadOut(_Part):
    weight_kg: int
    volume_l: int
    pallets: int
    setpoint_c: float | None


class StopOut(_Part):
    cargo: int = Field(validation_alias=AliasPath("stop", "cargo", "id"))
    action: str = Field(validation_alias=AliasPath("stop", "action"))
    compartment: Annotated[int, AfterValidator(lambda index: index + 1)] = Field(
        validation_alias=AliasPath("stop", "compartment"), description="From 1."
    )
    place: PlaceOut
    distance_m: int
    rest_s: int
    arrives_at: datetime
    starts_at: datetime
    leaves_at: datetime
    loads: list[LoadOut] = Field(description="By compartment, on the leg that follows.")


class ShareOut(_Part):
    cargo: int
    booked: bool
    fraction: float
    part: FootprintOut
    alone: FootprintOut


class RouteOut(_Part):
    truck: int
    stops: list[StopOut] = Field(validation_alias=AliasPath("schedule", "visits"))
    violations: list[Broken] = Field(validation_alias=AliasPath("schedule", "violations"))
    warnings: list[Remark] = Field(validation_alias=AliasPath("schedule", "warnings"))
    total: FootprintOut
    saving: FootprintOut
    shares: list[ShareOut]


class LeftOutOut(_Part):
    cargo: int
    reasons: list[Broken]


class ResultOut(Schema):
    routes: list[RouteOut] = Field(validation_alias="trips")
    unplanned: list[LeftOutOut]
    feasible: bool
    revenue_fen: int
    profit_fen: int
    total: FootprintOut
    saving: FootprintOut
    baseline: str = Field(description="What the saving is measured against.")

    @staticmethod
    def resolve_baseline(result: Any) -> str:
        return BASELINE.render(gettext)


class PlanSummary(Schema):
    id: int
    state: str = Field(description="queued, solving, ready, placed or failed.")
    version: int
    created_at: Annotated[datetime, PlainSerializer(DjangoJSONEncoder().default, when_used="json")]
    progress: float
    cargo_count: int
    truck_count: int
    loads: int
    deal_ids: list[int]
    offer_ids: list[int]


class PlanOut(PlanSummary):
    pins: list[Pin]
    result: ResultOut | None

    @staticmethod
    def resolve_pins(plan: Any) -> list[dict[str, str]]:
        return [{"cargo": cargo, "truck": truck} for cargo, truck in plan.problem.pins.items()]


class WayHomeOut(Schema):
    cargo: list[int]
    stops: list[StopOut] = Field(validation_alias="schedule.visits")
    revenue_fen: int
    estimated: bool = Field(description="A load has no price, and is counted at the truck's own rate.")
    cost_fen: int
    margin_fen: int
    extra_m: int
    empty_m: int
    home_at: datetime

    @staticmethod
    def resolve_cargo(way: Any) -> list[str]:
        return [cargo.id for cargo in way.cargo]
