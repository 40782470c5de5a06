"""One-row counters, which number a log's entries in the order in which they are committed."""

from django.contrib.contenttypes.models import ContentType
from django.db.models import F, Model


def advance(counter: type[Model], count: int) -> int:
    """Take the next `count` revisions and return the last. The row stays locked until the transaction ends.

    A transaction that needs both takes the journal's counter before the change log's.
    """
    row = counter._default_manager.filter(pk=1)
    if not row.update(revision=F("revision") + count):
        # On MySQL, rivals that each try to insert the first row deadlock. So they queue on a row that is always there.
        kind = ContentType.objects.filter(app_label=counter._meta.app_label, model=counter._meta.model_name)
        kind.update(model=F("model"))
        if not row.update(revision=F("revision") + count):
            row.create(pk=1, revision=count)
    return latest(counter)


def latest(counter: type[Model]) -> int:
    return counter._default_manager.values_list("revision", flat=True).first() or 0
