"""One rating from each side of a finished deal."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from frostlane.web.accounts.models import User
from frostlane.web.contacts import mask
from frostlane.web.deals import history, journal, sides, standing
from frostlane.web.deals.models import Deal, Event, Rating, Side
from frostlane.web.refusals import Refusal

HISTORY_COLUMN = {Side.SHIPPER: "stars", Side.PARTNER: "stars_for_shipper"}


def rate(user: User, deal: Deal, stars: int, comment: str = "", *, side: str | None = None) -> Rating:
    acting = sides.acting(user, deal.shipper_id, deal.partner_id, side)
    rated_id = deal.company_id_of(acting.other)
    if deal.in_house or rated_id == user.company_id:
        raise Refusal("self_dealing", _("Nobody can rate their own company."))
    if stars not in range(1, 6):
        raise Refusal("invalid", _("Give 1 to 5 stars."), 422)
    with transaction.atomic():
        revision = journal.reserve()
        deal.refresh_from_db(fields=["state", "finished_at"])
        if not deal.can_be_rated:
            raise Refusal("wrong_state", _("Only a finished deal can be rated."), state=deal.state)
        if given := Rating.objects.filter(deal=deal, side=acting).first():
            if (given.stars, given.comment) != (stars, mask(comment)):
                raise Refusal("already_rated", _("Your side has rated this deal already."))
            return given
        rating = Rating.objects.create(deal=deal, side=acting, company_id=rated_id, stars=stars, comment=mask(comment))
        journal.record(Event(what=Event.What.RATED, deal=deal, side=acting, user=user))
        history.amend(deal, revision, **{HISTORY_COLUMN[acting]: stars})
        standing.count(ratings=[rating])
    return rating


def strike(chosen: QuerySet[Rating]) -> None:
    """Takes ratings out of their company's record and out of the recommender's history."""
    with transaction.atomic():
        revision = journal.reserve()
        struck = list(chosen.filter(struck=False).select_related("deal"))
        for rating in struck:
            rating.struck = True
            rating.save(update_fields=["struck"])
            history.amend(rating.deal, revision, **{HISTORY_COLUMN[Side(rating.side)]: None})
        standing.count(ratings=struck)
