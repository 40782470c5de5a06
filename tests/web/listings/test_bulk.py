from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from frostlane.web.listings import bulk
from frostlane.web.listings.models import Change


@pytest.mark.django_db
def test_the_two_readings_of_a_repeated_hour_are_stored_apart():
    moments = [datetime(2027, 11, 7, 1, 30, tzinfo=ZoneInfo("America/Chicago"), fold=fold) for fold in (0, 1, 0)]
    bulk.insert(Change, [Change(revision=900 + n, listing_id=1, at=at) for n, at in enumerate(moments)])
    stored = Change.objects.filter(revision__gte=900).order_by("revision")
    assert [row.at.timestamp() for row in stored] == [at.timestamp() for at in moments]
