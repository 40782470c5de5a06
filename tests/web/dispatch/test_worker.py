import threading
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from frostlane.matching.preference import Settings
from frostlane.web.deals import booking
from frostlane.web.dispatch import live, training, worker
from frostlane.web.dispatch.models import Lease, PublishedModel
from tests.web.builders import cargo, posted, truck


def test_one_worker_leads_and_another_takes_over_when_it_dies(db):
    first, second = worker.Worker(), worker.Worker()
    for one in first, second, first:
        one.renew()
    assert (first.holds(), second.holds()) == (True, False)
    Lease.objects.update(until=timezone.now() - timedelta(minutes=1))
    for one in second, first:
        one.renew()
    assert (first.holds(), second.holds()) == (False, True)


@pytest.mark.django_db(transaction=True)
def test_a_slow_failing_or_resting_job_holds_up_no_other(monkeypatch):
    running, runs, rests = worker.Worker(), [], []
    finished = threading.Event()

    def count():
        runs.append(1)
        if len(runs) == 3:
            running.stop()

    def rest():
        rests.append(1)
        return timedelta(hours=1)

    jobs = [worker.Job(work, 0.01, False) for work in (finished.wait, lambda: 1 / 0, rest, count)]
    monkeypatch.setattr(worker, "jobs", lambda: jobs)
    running.run()
    finished.set()
    assert (len(runs), len(rests), Lease.objects.count()) == (3, 1, 0)


def deals_known(shipper, carrier):
    model = live.current().preference
    (texts,) = model.explain_partners(str(shipper.company_id), None, None, [model.index(str(carrier.company_id))])
    return [str(text) for text in texts]


def test_a_new_model_is_served_and_counts_each_deal_once(shipper, carrier):
    def book():
        booking.book_now(shipper, posted(shipper, cargo()), posted(carrier, truck()))

    book()
    before = live.current().preference
    call_command("worker", "--once")
    book()
    assert live.current().preference is not before
    assert deals_known(shipper, carrier) == ["Deals together: 2"]
    training.retrain_if_due()
    assert training.published().deals == 1
    PublishedModel.objects.update(trained_at=timezone.now() - timedelta(days=1))
    training.retrain_if_due()
    assert (training.published().deals, deals_known(shipper, carrier)) == (2, ["Deals together: 2"])


def test_the_operators_choice_is_trained_at_once(db):
    training.retrain_if_due()
    training.choose(Settings(star_algorithm="slope-one"))
    training.retrain_if_due()
    assert live.current().preference.settings.star_algorithm == "slope-one"


def test_a_damaged_model_is_done_without_and_replaced(shipper, carrier, settings):
    booking.book_now(shipper, posted(shipper, cargo()), posted(carrier, truck()))
    damaged = training.retrain()
    (path,) = settings.DATA_DIR.rglob(damaged.file)
    path.write_bytes(path.read_bytes()[:100])
    assert deals_known(shipper, carrier) == ["Deals together: 1"]
    training.retrain_if_due()
    assert training.load(training.published()) is not None
    training.retrain()
    assert not path.exists()
