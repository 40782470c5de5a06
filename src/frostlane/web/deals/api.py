"""The API for offers, deals, ratings and company records."""

from collections.abc import Iterable
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from ninja import Header, Path, Query, Router, Status
from ninja.pagination import paginate

from frostlane.freight.rules import Caution, Violation
from frostlane.web.accounts.access import SignedIn
from frostlane.web.deals import (
    booking,
    contacts,
    dismissals,
    lists,
    offers,
    pricing,
    progress,
    proposals,
    ratings,
    schemas,
    sides,
    standing,
    timeline,
)
from frostlane.web.deals.models import Deal, Kind, Offer
from frostlane.web.listings import reference, services
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.listings.schemas import Id
from frostlane.web.refusals import Refusal

router = Router(tags=["deals"])

Once = Annotated[str | None, Header(alias="Idempotency-Key", max_length=200)]
_NO_REASON = schemas.EndIn(reason="")


@router.get("/quote", response=schemas.QuoteOut)
def quote(request: SignedIn, query: Query[schemas.PairIn]) -> dict[str, Any]:
    """Whether a cargo fits a truck or store now, and at what price you could book it."""
    cargo, provider = sides.pair_for(request.user, *query.ids())
    side = sides.acting(request.user, cargo.company_id, provider.company_id, query.side)
    proposal = proposals.look_at(cargo, provider, side)
    return {
        "fits": not proposal.obstacles,
        "needs_override": proposal.needs_override,
        "reasons": _remarks(proposal.obstacles),
        "cautions": _remarks(proposal.cautions),
        "listed_price_fen": proposal.listed_fen,
        "editions": (cargo.edition, provider.edition),
    }


def _remarks(found: Iterable[Violation | Caution]) -> list[dict[str, str]]:
    return [{"code": remark.code, "message": remark.text.render(_)} for remark in found]


@router.get("/cargo/{id}/price-hint", response=schemas.HintsOut)
def price_hint(request: SignedIn, id: Path[Id]) -> dict[str, Any]:
    """Prices for this cargo at recent rates on its lane. Null until enough deals hide each single one."""
    cargo = services.visible(request.user, Cargo.kind, id)
    assert isinstance(cargo, Cargo)
    return {"transport": pricing.hint(cargo, Kind.CARRIER), "storage": pricing.hint(cargo, Kind.STORE)}


@router.get("/offers", response=list[schemas.OfferOut])
@paginate
def list_offers(request: SignedIn, query: Query[schemas.ListQuery], waiting: bool = False) -> Any:
    """Your company's offers, made and received, newest first. `waiting` keeps those that can still be answered."""
    rows = Offer.objects.waiting() if waiting else Offer.objects.all()
    return lists.Newest(rows.filter(**query.model_dump(exclude_none=True)), request.user)


@router.post("/offers", response={201: schemas.OfferOut})
def make_offer(request: SignedIn, body: schemas.OfferIn, key: Once = None) -> Status[Offer]:
    """Offer a price from either side. It replaces your own waiting offer between the same two listings."""
    terms = body.model_dump(include={"price_fen", "side", "message", "editions"})
    return Status(201, offers.make(request.user, *sides.pair_for(request.user, *body.ids()), once=key, **terms))


@router.get("/offers/{id}", response=schemas.OfferOut)
def read_offer(request: SignedIn, id: Path[Id]) -> Offer:
    """One of your company's offers."""
    return sides.offer_for(request.user, id)


@router.get("/offers/{id}/events", response=list[schemas.EventOut])
@paginate
def offer_events(request: SignedIn, id: Path[Id]) -> Any:
    """All the bargaining between the offer's two listings, oldest first."""
    return timeline.of(sides.offer_for(request.user, id), request.user)


@router.post("/offers/{id}/accept", response={201: schemas.DealOut})
def accept_offer(request: SignedIn, id: Path[Id]) -> Status[Deal]:
    """Accept and book. The rules are checked again, and a repeat returns the same deal."""
    return Status(201, offers.accept(request.user, sides.offer_for(request.user, id)))


@router.post("/offers/{id}/counter", response={201: schemas.OfferOut})
def counter_offer(request: SignedIn, id: Path[Id], body: schemas.CounterIn) -> Status[Offer]:
    """Answer with another price. This returns a new offer."""
    return Status(201, offers.counter(request.user, sides.offer_for(request.user, id), body.price_fen, body.message))


@router.post("/offers/{id}/decline", response=schemas.OfferOut)
def decline_offer(request: SignedIn, id: Path[Id], body: schemas.EndIn = _NO_REASON) -> Offer:
    """Decline an offer that was made to you."""
    return offers.decline(request.user, sides.offer_for(request.user, id), body.reason)


@router.post("/offers/{id}/withdraw", response=schemas.OfferOut)
def withdraw_offer(request: SignedIn, id: Path[Id], body: schemas.EndIn = _NO_REASON) -> Offer:
    """Withdraw an offer of yours."""
    return offers.withdraw(request.user, sides.offer_for(request.user, id), body.reason)


@router.get("/deals", response=list[schemas.DealOut])
@paginate
def list_deals(request: SignedIn, query: Query[schemas.ListQuery], under_way: bool = False) -> Any:
    """Your company's deals, newest first. `under_way` keeps those that are not over."""
    rows = Deal.objects.under_way() if under_way else Deal.objects.all()
    return lists.Newest(rows.filter(**query.model_dump(exclude_none=True)), request.user)


@router.post("/deals", response={201: schemas.DealOut})
def book_now(request: SignedIn, body: schemas.BookingIn, key: Once = None) -> Status[Deal]:
    """Book at the other side's listed price. A repeat returns the same deal."""
    terms = body.model_dump(include={"price_fen", "side", "override", "editions"})
    return Status(201, booking.book_now(request.user, *sides.pair_for(request.user, *body.ids()), once=key, **terms))


@router.get("/deals/{id}", response=schemas.DealOut)
def read_deal(request: SignedIn, id: Path[Id]) -> Deal:
    """One of your company's deals."""
    return sides.deal_for(request.user, id)


@router.get("/deals/{id}/events", response=list[schemas.EventOut])
@paginate
def deal_events(request: SignedIn, id: Path[Id]) -> Any:
    """Who did what, when and why, oldest first."""
    return timeline.of(sides.deal_for(request.user, id), request.user)


@router.get("/deals/{id}/contacts", response=schemas.ContactsOut)
def deal_contacts(request: SignedIn, id: Path[Id]) -> contacts.Contacts:
    """The contact details of both sides. The request is logged."""
    deal = sides.deal_for(request.user, id)
    if found := contacts.reveal(request.user, deal):
        return found
    raise Refusal("wrong_state", _("Contact details are not shown for a cancelled deal."), state=deal.state)


def _add_step(name: str, kind: Kind, step: Any, description: str) -> None:
    naming: dict[str, Any] = {"operation_id": f"{name}_deal", "url_name": f"{name}_deal", "summary": name.title()}

    @router.post(f"/deals/{{id}}/{name}", response=schemas.DealOut, description=description, **naming)
    def record(request: SignedIn, id: Path[Id], body: schemas.StopIn) -> Any:
        deal = sides.deal_for(request.user, id)
        if deal.kind != kind:
            raise Refusal("wrong_state", _("This step belongs to the other kind of deal."), state=deal.state)
        return step(request.user, deal, body.temp_c, body.at, body.note)


_add_step("pickup", Kind.CARRIER, progress.start, "The carrier has loaded the cargo.")
_add_step("deliver", Kind.CARRIER, progress.finish, "The carrier has delivered the cargo.")
_add_step("store", Kind.STORE, progress.start, "The cold store has taken the cargo in.")
_add_step("release", Kind.STORE, progress.finish, "The cold store has let the cargo out.")


@router.post("/deals/{id}/cancel", response=schemas.DealOut)
def cancel_deal(request: SignedIn, id: Path[Id], body: schemas.CancelIn) -> Deal:
    """Cancel and free the space. If the cargo is already loaded or stored, this opens an incident instead."""
    deal = sides.deal_for(request.user, id)
    return progress.cancel(request.user, deal, body.reason, side=body.side, relist=body.relist)


@router.post("/deals/{id}/incident", response=schemas.DealOut)
def report_incident(request: SignedIn, id: Path[Id], body: schemas.IncidentIn) -> Deal:
    """Report trouble with loaded or stored cargo. Delivery, release or `settle` ends it."""
    return progress.report_incident(request.user, sides.deal_for(request.user, id), body.reason, side=body.side)


@router.post("/deals/{id}/settle", response=schemas.DealOut)
def settle_incident(request: SignedIn, id: Path[Id], body: schemas.SettleIn) -> Deal:
    """End an incident with the cargo off the truck. With `stranded_at` it is listed again from there."""
    deal = sides.deal_for(request.user, id)
    place = reference.current().gazetteer.find(body.stranded_at) if body.stranded_at else None
    return progress.settle(request.user, deal, body.reason, side=body.side, stranded_at=place)


@router.post("/trucks/{id}/breakdown", response=list[schemas.DealOut])
def report_breakdown(request: SignedIn, id: Path[Id], body: schemas.BreakdownIn) -> list[Deal]:
    """Close the truck's listing, end its deals and put their cargo back on the board. Returns the deals it ended."""
    truck = get_object_or_404(Truck.objects.managed_by(request.user), pk=id)
    return progress.break_down(request.user, truck, body.reason, reference.current().gazetteer.find(body.stranded_at))


@router.get("/deals/{id}/ratings", response=list[schemas.RatingOut])
@paginate
def deal_ratings(request: SignedIn, id: Path[Id]) -> Any:
    """What the two sides gave each other."""
    return sides.deal_for(request.user, id).ratings.order_by("pk")


@router.post("/deals/{id}/ratings", response={201: schemas.RatingOut})
def rate_deal(request: SignedIn, id: Path[Id], body: schemas.RatingIn) -> Status[Any]:
    """Rate the other side of a finished deal, once."""
    deal = sides.deal_for(request.user, id)
    return Status(201, ratings.rate(request.user, deal, body.stars, body.comment, side=body.side))


@router.post("/dismissals", response={204: None})
def dismiss(request: SignedIn, body: schemas.PairIn) -> Status[None]:
    """Say that you are not interested in a match. It is hidden, and the recommender learns from it."""
    dismissals.dismiss(request.user, *sides.pair_for(request.user, *body.ids()), body.side)
    return Status(204, None)


@router.delete("/dismissals", response={204: None})
def restore(request: SignedIn, query: Query[schemas.PairIn]) -> Status[None]:
    """Take a dismissal back."""
    dismissals.restore(request.user, *sides.pair_for(request.user, *query.ids()), query.side)
    return Status(204, None)


@router.get("/companies/{id}", response=schemas.ProfileOut)
def read_profile(request: SignedIn, id: Path[Id]) -> Any:
    """A company's public record. It holds no contact details."""
    company = sides.company_for(request.user, id)
    company.standing = standing.of([id])[id]
    return company


@router.get("/companies/{id}/ratings", response=list[schemas.RatingOut])
@paginate
def company_ratings(request: SignedIn, id: Path[Id]) -> Any:
    """The ratings that a company was given, newest first, without who gave them."""
    return standing.reviews(sides.company_for(request.user, id).pk)
