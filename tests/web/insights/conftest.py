import random
from datetime import timedelta

import pytest
from django.utils import timezone

from frostlane.web.deals import backfill
from frostlane.web.listings import services
from tests.web import builders
from tests.web.conftest import make_trader


def backdated(user, listings, moments):
    rows = services.post_many(user, user.company, [(listing, None) for listing in listings])
    for row, moment in zip(rows, moments, strict=True):
        type(row).objects.filter(pk=row.pk).update(created_at=moment)
    return rows


@pytest.fixture
def market(db):
    """Six shippers and eight carriers over 60 days. Each shipper has tried all but the carrier with its number."""
    chance, now = random.Random(1), timezone.now()
    shippers = [make_trader(f"shipper{n}", ships=True) for n in range(6)]
    carriers = [make_trader(f"carrier{n}", carries=True) for n in range(8)]
    finished = []
    for s, shipper in enumerate(shippers):
        partners = [carrier for c, carrier in enumerate(carriers) if c != s]
        times = [now - timedelta(days=chance.uniform(2, 60)) for _partner in partners]
        loads = [builders.cargo(weight_kg=chance.randrange(4000, 18_000)) for _partner in partners]
        for cargo, carrier, at in zip(backdated(shipper, loads, times), partners, times, strict=True):
            [truck] = backdated(carrier, [builders.truck(location=chance.choice(["郑州", "开封", "洛阳"]))], [at])
            stars = min(5, 2 + carriers.index(carrier) % 3 + chance.randrange(2))
            finished.append(backfill.Finished(cargo, truck, 350_000, at, at, at + timedelta(days=1), stars, 5))
    backfill.record(finished)
    return shippers, carriers
