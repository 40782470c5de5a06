from dataclasses import replace
from datetime import UTC, datetime

import pytest

from frostlane.freight.listings import PastDeal
from frostlane.web.accounts import services as accounts
from frostlane.web.deals import booking, history, imported, offers, progress, ratings
from frostlane.web.deals.models import Record, Standing
from tests.web.builders import past_deals, place
from tests.web.conftest import make_trader
from tests.web.deals.conftest import delivered, refused

PAST = PastDeal(
    booked_at=datetime(2026, 3, 1, 8, tzinfo=UTC), shipper="", partner="ｃarrier  LTD", origin=place("郑州"),
    destination=place("武汉"), stars=4.5, stars_for_shipper=5, on_time=True, price_fen=300_000,
)  # fmt: skip


def sides():
    return [(deal.shipper, deal.partner) for deal in past_deals()]


def test_a_reader_that_keeps_its_revision_sees_every_change_once(shipper, carrier, cargo, truck):
    revision = 0

    def news():
        nonlocal revision
        seen, found = revision, history.changed_since(revision)
        revision = history.read().revision
        return [(row.signal, row.first_revision > seen, row.void, row.stars) for row in found]

    assert news() == []
    offers.make(shipper, cargo, truck, 1000)
    offers.make(shipper, cargo, truck, 2000)
    assert news() == [("offer", True, False, None)] and news() == []
    deal = booking.book_now(carrier, cargo, truck)
    assert news() == [("booking", True, False, None)]
    progress.cancel(shipper, deal, "No goods")
    assert news() == [("booking", False, True, None)]
    done = delivered(shipper, carrier)
    news()
    ratings.rate(shipper, done, 4)
    assert news() == [("booking", False, False, 4)]


def test_an_imported_deal_comes_back_whole_and_only_once(shipper, carrier, dispatcher):
    named = replace(PAST, shipper="Shipper Ltd")
    assert [imported.store_imported(dispatcher, None, [(named, "a"), (named, "a")]) for _upload in range(2)] == [1, 0]
    assert past_deals() == [replace(PAST, shipper=str(shipper.company_id), partner=str(carrier.company_id))]
    assert imported.known_keys(None, ["a", "b"]) == {"a"} and not imported.known_keys(shipper.company, ["a"])
    assert not Standing.objects.exists()


def test_a_name_is_linked_when_its_company_is_verified(shipper, django_capture_on_commit_callbacks):
    imported.store_imported(shipper, shipper.company, [(PAST, "a")])
    before = history.read().revision
    with django_capture_on_commit_callbacks(execute=True):
        company = make_trader("carrier", verified=False).company
    assert sides() == [(str(shipper.company_id), "name:carrier ltd")]
    with django_capture_on_commit_callbacks(execute=True):
        company.verified = True
        company.save()
    assert [row.partner for row in history.changed_since(before)] == [str(company.pk)]


def test_verifying_on_the_operators_page_links_a_name_too(shipper, operator, django_capture_on_commit_callbacks):
    imported.store_imported(shipper, shipper.company, [(PAST, "a")])
    company = make_trader("carrier", verified=False).company
    with django_capture_on_commit_callbacks(execute=True):
        accounts.verify(operator, company.pk)
    assert sides() == [(str(shipper.company_id), str(company.pk))]


def test_a_companys_own_sheet_cannot_praise_it_in_anothers_name(shipper, carrier, django_capture_on_commit_callbacks):
    imported.store_imported(carrier, carrier.company, [(replace(PAST, shipper="Shipper Ltd"), "a")])
    with django_capture_on_commit_callbacks(execute=True):
        shipper.company.save()
    [past] = past_deals()
    assert past.shipper.startswith("name:") and past.partner == str(carrier.company_id)
    assert (past.stars, past.on_time, past.stars_for_shipper) == (None, None, 5)


@pytest.mark.parametrize("change", [{"shipper": "Someone else"}, {"partner": "Shipper Ltd"}, {"partner": "x" * 200}])
def test_one_bad_row_stores_nothing(change, shipper):
    with refused("invalid"):
        imported.store_imported(shipper, shipper.company, [(PAST, "a"), (replace(PAST, **change), "b")])
    assert not Record.objects.exists()


def test_only_a_dispatcher_imports_for_everyone(shipper):
    with refused("forbidden"):
        imported.store_imported(shipper, None, [(PAST, "a")])


def test_the_operator_can_void_rows(shipper, operator, client_of):
    imported.store_imported(shipper, shipper.company, [(PAST, "a")])
    before = history.read().revision
    client_of(operator).post("/admin/deals/record/", {"action": "forget", "_selected_action": Record.objects.get().pk})
    assert [row.void for row in history.changed_since(before)] == [True]
