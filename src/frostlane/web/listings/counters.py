"""One-row counters, which number a log's entries in the order in which they are committed.

Each write passes here several times, and the ORM takes ten times as long over these statements as the database.
"""

from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.db.models import F, Model


def advance(counter: type[Model], count: int) -> int:
    """Take the next `count` revisions and return the last. The row stays locked until the transaction ends.

    A transaction that needs both takes the journal's counter before the change log's.
    """
    if not _add(counter, count):
        # On MySQL, rivals that each try to insert the first row deadlock. So they queue on a row that is always there.
        kind = ContentType.objects.filter(app_label=counter._meta.app_label, model=counter._meta.model_name)
        kind.update(model=F("model"))
        if not _add(counter, count):
            counter._default_manager.create(pk=1, revision=count)
    return latest(counter)


def latest(counter: type[Model]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT revision FROM {counter._meta.db_table} WHERE id = 1")
        row = cursor.fetchone()
    return int(row[0]) if row else 0


def _add(counter: type[Model], count: int) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {counter._meta.db_table} SET revision = revision + %s WHERE id = 1", [count])
        return bool(cursor.rowcount)
