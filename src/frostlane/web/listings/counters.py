"""One-row counters, which number a log's entries in the order in which they are committed."""

from django.db.models import F, Model


def advance(counter: type[Model], count: int) -> int:
    """Take the next `count` revisions and return the last. The row stays locked until the transaction ends.

    A transaction that needs both takes the journal's counter before the change log's.
    """
    rows = counter._default_manager
    while not rows.filter(pk=1).update(revision=F("revision") + count):
        rows.bulk_create([counter(pk=1)], ignore_conflicts=True)
    return latest(counter)


def latest(counter: type[Model]) -> int:
    return counter._default_manager.values_list("revision", flat=True).first() or 0
