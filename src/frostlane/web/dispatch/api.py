"""The API for matches, the inbox and saved lanes."""

import functools
from typing import Annotated, Any

import pydantic_core
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import get_language, gettext
from ninja import Field, Query, Router, Status
from ninja.pagination import paginate

from frostlane.freight.listings import TempRange
from frostlane.matching import figures
from frostlane.matching.board import Board
from frostlane.matching.results import Want
from frostlane.text import Translate
from frostlane.web.accounts.access import SignedIn
from frostlane.web.dispatch import inbox, lanes, schemas, suggesting
from frostlane.web.dispatch.models import SavedLane
from frostlane.web.dispatch.rows import WANTS
from frostlane.web.listings import reference
from frostlane.web.listings.models import KINDS
from frostlane.web.paging import Paging

router = Router(tags=["recommendations"])

Limit = Annotated[int, Field(ge=1, le=100, description="How many of each kind.")]


def _open_wants(request: SignedIn, board: Board, kind: str, pk: int) -> list[Want]:
    """What the listing is still looking for. Only its owner and dispatchers may ask."""
    listings = {want: listing for want in WANTS[kind] if (listing := board.get(want, str(pk)))}
    if not all(request.user.acts_for(int(listing.company)) for listing in listings.values()):
        raise Http404
    return list(listings)


def _off_the_board(request: SignedIn, kind: str, pk: int) -> HttpResponse:
    get_object_or_404(KINDS[kind].objects.managed_by(request.user), pk=pk)
    return _answer([])


@functools.cache
def _translator(language: str) -> Translate:
    """`gettext` for whoever speaks this language. It would look up the language again for each of a hundred reasons."""
    return functools.cache(gettext)


def _answer(items: list[dict[str, Any]]) -> HttpResponse:
    """Checking our own figures against the schema again would take longer than finding them, so tests do that."""
    for item in items:
        item["id"], item["company"] = int(item["id"]), int(item["company"])
    return HttpResponse(pydantic_core.to_json({"items": items}), content_type="application/json; charset=utf-8")


def _add_operations(kind: str) -> None:
    @router.get(f"/{kind}/{{int:id}}/matches", response=schemas.MatchesOut, operation_id=f"match_{kind}")
    def matches(request: SignedIn, id: int, limit: Limit = 20) -> HttpResponse:
        """The listings that fit, best first, with reasons. For a cargo: trucks, then cold stores."""
        (board, hidden), translate = suggesting.board_for(kind, id), _translator(get_language())
        # Another thread's search would push this one's listings and deals out of the cache before they are worded.
        with board.lock:
            if wants := _open_wants(request, board, kind, id):
                found = (board.matches(want, str(id), limit, hidden[want]) for want in wants)
                return _answer([item for some in found for item in figures.of_matches(some, board, translate)])
        return _off_the_board(request, kind, id)

    @router.get(f"/{kind}/{{int:id}}/near-misses", response=schemas.NearMissesOut, operation_id=f"near_misses_{kind}")
    def near_misses(request: SignedIn, id: int, limit: Limit = 10) -> HttpResponse:
        """The nearest listings that break exactly one rule: which, by how much, and what would fix it."""
        board, hidden = suggesting.board_for(kind, id)
        if not (wants := _open_wants(request, board, kind, id)):
            return _off_the_board(request, kind, id)
        found = {want: board.near_misses(want, str(id), limit, hidden[want]) for want in wants}
        return _answer([figures.of_miss(miss, want, gettext) for want, some in found.items() for miss in some])


for _kind in KINDS:
    _add_operations(_kind)


@router.get("/inbox", response=schemas.NoticesOut)
def list_notices(request: SignedIn, page: Query[Paging.Input], unread: bool = False) -> dict[str, Any]:
    """Your suggestions and news of your deals, newest first."""
    notices = request.user.notices.filter(read=False) if unread else request.user.notices.all()
    return {"items": inbox.entries(notices[page.offset : page.offset + page.limit]), "count": notices.count()}


@router.post("/inbox/read", response={204: None})
def mark_read(request: SignedIn, read: schemas.ReadUpTo) -> Status[None]:
    """Mark your notices as read, up to and including this id."""
    inbox.mark_read(request.user.notices.filter(pk__lte=read.up_to))
    return Status(204, None)


@router.get("/inbox/settings", response=schemas.MailSetting)
def get_mail_setting(request: SignedIn) -> dict[str, bool]:
    """Whether unread notices are also sent to you by e-mail, where the site can send it."""
    return {"email": inbox.wants_email(request.user)}


@router.put("/inbox/settings", response=schemas.MailSetting)
def set_mail_setting(request: SignedIn, setting: schemas.MailSetting) -> schemas.MailSetting:
    """Turn e-mail on or off."""
    inbox.set_email(request.user, setting.email)
    return setting


@router.get("/lanes", response=list[schemas.LaneOut])
@paginate
def list_lanes(request: SignedIn) -> Any:
    """Your saved lanes."""
    return request.user.lanes.select_related("origin", "destination")


@router.post("/lanes", response={201: schemas.LaneOut})
def save_lane(request: SignedIn, lane: schemas.LaneIn) -> Status[SavedLane]:
    """Hear of each listing that comes onto a lane. Saving the same lane again changes nothing."""
    find, temp = reference.current().gazetteer.find, TempRange(lane.temp_min_c, lane.temp_max_c)
    destination = find(lane.destination) if lane.destination else None
    return Status(201, lanes.save(request.user, lane.kind, find(lane.origin), destination, lane.radius_km, temp))


@router.delete("/lanes/{int:id}", response={204: None})
def delete_lane(request: SignedIn, id: int) -> Status[None]:
    """Stop watching a lane."""
    get_object_or_404(request.user.lanes.all(), pk=id).delete()
    return Status(204, None)
