"""This app's share of the worker's jobs."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from frostlane.web.batches import KEYS_PER_QUERY
from frostlane.web.deals import progress
from frostlane.web.dispatch import announcing, mail, training
from frostlane.web.dispatch.models import Cursor, FirstPlace, Notice
from frostlane.web.dispatch.rows import KIND_THAT_WANTS
from frostlane.web.dispatch.worker import job
from frostlane.web.listings.models import KINDS, Change

KEEP_CHANGES = timedelta(days=2)
KEEP_NOTICES = timedelta(days=180)

job(every=2, on_each_server=True)(training.retrain_if_due)
job(every=1)(announcing.announce_listings)
job(every=1)(announcing.announce_deals)
job(every=5)(mail.send_due)
# The deals app is below the worker in the layers, so its job is listed here.
job(every=60)(progress.hold_overstays)


@job(every=3600)
def tidy() -> None:
    now = timezone.now()
    announced = Cursor.objects.filter(log=announcing.LISTINGS).values_list("revision", flat=True).first() or 0
    # The entries for the operator's data stay, since the newest of them says which version of it is current.
    _delete(Change.objects.filter(at__lt=now - KEEP_CHANGES, revision__lt=announced).exclude(kind="reference"))
    _delete(Notice.objects.filter(created_at__lt=now - KEEP_NOTICES))
    for want, kind in KIND_THAT_WANTS.items():
        still_open = Exists(KINDS[kind].objects.live().filter(pk=OuterRef("listing_id")))
        _delete(FirstPlace.objects.filter(~still_open, want=want))


def _delete(rows: QuerySet[Change] | QuerySet[Notice] | QuerySet[FirstPlace]) -> None:
    """In small pieces, so that no booking waits for it."""
    while keys := list(rows.order_by().values_list("pk", flat=True)[:KEYS_PER_QUERY]):
        rows.model.objects.filter(pk__in=keys).delete()
