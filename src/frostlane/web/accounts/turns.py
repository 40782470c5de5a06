"""Making one company's writers wait for each other."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from frostlane.web.accounts.models import Company, Turn


@contextmanager
def turn_of(company: Company) -> Iterator[None]:
    """A transaction that waits for the company's others of this kind. It comes before every other lock.

    The company's own row would not do: on MySQL each write that refers to it shares it, in no fixed order.
    """
    Turn.objects.get_or_create(company_id=company.pk)
    with transaction.atomic():
        Turn.objects.select_for_update().get(pk=company.pk)
        yield
