import io
from dataclasses import replace
from datetime import timedelta

import openpyxl
import pytest
from django.utils import timezone

from frostlane import intake
from frostlane.freight.listings import Compartment, TempRange
from frostlane.tables import read_table
from frostlane.web.deals import booking
from frostlane.web.imports import exporting, services
from frostlane.web.imports.models import Upload
from frostlane.web.listings import reference
from frostlane.web.listings import services as listings
from frostlane.web.listings.models import KINDS, Cargo, Store
from frostlane.web.refusals import Refusal
from tests.web import builders
from tests.web.builders import past_deals
from tests.web.conftest import make_trader
from tests.web.imports.sheets import HEAD, imported, received, row, states


def test_nothing_is_saved_by_a_preview_or_beside_a_bad_row(shipper):
    review = received(shipper, HEAD + row() + row("C2", weight="很多") + row("C3", when="昨天"))
    assert states(review) == ["good", "bad", "bad"]
    with pytest.raises(Refusal, match="problems: 2"):
        review.save(skip_bad=False)
    assert not Cargo.objects.exists()
    assert review.save(skip_bad=True) == 1
    assert Cargo.objects.get().reference == "C1"


def test_a_second_upload_adds_nothing_however_it_is_spelled_or_whoever_sends_it(shipper, teammate):
    first = received(shipper, HEAD + row() + row(""))
    assert (first.save(False), first.save(False)) == (2, 0)
    again = received(teammate, HEAD + row("", weight="6000kg") + row(origin="河南郑州") + row("C2"))
    assert states(again) == ["skipped", "skipped", "good"]


def test_like_loads_with_their_own_serial_numbers_are_all_posted_once(shipper):
    sheet = HEAD.replace("编号", "序号") + row("1") + row("2")
    assert [imported(shipper, sheet), imported(shipper, sheet), imported(shipper, sheet + row("3"))] == [2, 0, 1]


def test_a_second_upload_does_not_bring_back_what_was_closed(shipper):
    imported(shipper, HEAD + row())
    listings.close(shipper, Cargo.objects.get())
    assert imported(shipper, HEAD + row()) == 0


def test_two_companies_may_send_the_same_sheet(shipper, outsider):
    assert imported(shipper, HEAD + row()) == imported(outsider, HEAD + row()) == 1


@pytest.mark.parametrize(("answer", "prices"), [("update", [4500]), ("skip", [4200]), ("add", [4200, 4500])])
def test_a_changed_row_is_asked_about(shipper, answer, prices):
    imported(shipper, HEAD + row(note="keep"))
    changed = HEAD + row(price="4500")
    assert [question.topic for question in received(shipper, changed).preview.open_questions] == ["changed"]
    imported(shipper, changed, changed=answer)
    assert [cargo.price_fen // 100 for cargo in Cargo.objects.order_by("pk")] == prices
    assert Cargo.objects.order_by("pk").first().note == "keep"


def test_a_room_without_dates_is_not_doubled_the_next_day(keeper):
    sheet = "所在地,温度,托位\n武汉,-25~-18,200\n"
    imported(keeper, sheet, "stores")
    tomorrow = services.prepare(keeper, "stores", None, "sheet", sheet.encode())
    tomorrow.created_at += timedelta(days=1)
    assert services.review(tomorrow).save(skip_bad=True) == 0
    assert Store.objects.count() == 1


def test_a_mapping_is_remembered_for_the_company_alone(shipper, teammate, outsider):
    sheet = HEAD.replace("重量", "多重") + row()
    review = received(shipper, sheet)
    assert review.preview.sheet_problems
    services.revise(review.upload, {"E": "weight"}, {})
    assert states(services.review(review.upload)) == ["good"]
    assert states(received(teammate, "外加," + sheet.replace("C1", ",C1"))) == ["good"]
    assert received(outsider, sheet).preview.sheet_problems


def test_a_dispatcher_imports_for_the_companies_that_the_rows_name(dispatcher, shipper, outsider, carrier):
    names = (shipper.company.name, outsider.company.name.upper(), carrier.company.name, "")
    review = received(dispatcher, "公司," + HEAD + "".join(f"{name},{row(f'C{n}')}" for n, name in enumerate(names)))
    assert states(review) == ["good", "good", "bad", "bad"]
    review.save(skip_bad=True)
    assert {cargo.company for cargo in Cargo.objects.all()} == {shipper.company, outsider.company}


def test_nobody_imports_for_another_company_or_beyond_their_role(shipper, outsider):
    for kind, company in [("cargo", outsider.company), ("trucks", None), ("places", None)]:
        with pytest.raises(Refusal) as refused:
            received(shipper, HEAD + row(), kind, company)
        assert refused.value.status == 403
    imported(shipper, f"公司,{HEAD}{outsider.company.name},{row()}")
    assert Cargo.objects.get().company == shipper.company


def test_past_deals_keep_their_repeats_and_are_imported_once(shipper):
    sheet = "日期,承运商,线路,评分\n" + "2025-03-01,顺达冷链,郑州-武汉,5\n" * 2
    assert [imported(shipper, sheet, "history"), imported(shipper, sheet, "history")] == [2, 0]
    assert [(deal.shipper, deal.stars) for deal in past_deals()] == [(str(shipper.company_id), 5)] * 2


def test_the_operators_places_and_distances_come_into_use_and_can_be_corrected(operator):
    assert imported(operator, "名称,纬度,经度\n万邦市场,34.69,113.93\n", "places") == 1
    roads = "起点,终点,里程\n万邦市场,武汉,{}\n"
    assert [imported(operator, roads.format(km), "distances") for km in (500, 500, 520)] == [1, 0, 1]
    site = reference.current()
    assert site.roads.distance_m(site.gazetteer.find("万邦市场"), site.gazetteer.find("武汉")) == 520_000
    for kind in ("places", "distances"):
        assert states(received(operator, exporting.export(operator, kind, "csv"), kind)) == ["skipped"]


@pytest.mark.parametrize("format", ["xlsx", "csv"])
@pytest.mark.parametrize("kind", KINDS)
def test_an_export_adds_nothing_at_home_and_is_unchanged_elsewhere(outsider, kind, format):
    holds = tuple(Compartment(payload_kg=kg, temp=TempRange(-25, 5)) for kg in (4000, 6000))
    listing = {"cargo": builders.cargo(), "trucks": builders.truck(compartments=holds), "stores": builders.store()}[
        kind
    ]
    for name in ("", "", "A", "A", "B"):
        builders.posted(outsider, replace(listing, id=name, note="=1+1"))
    content = exporting.export(outsider, kind, format)
    assert states(received(outsider, content, kind)) == ["skipped"] * 5

    def held(company):
        rows = KINDS[kind].objects.filter(company=company).order_by("pk")
        return [replace(one.to_domain(), id=one.reference, company="") for one in rows]

    other = make_trader("other", ships=True, carries=True, stores=True)
    assert imported(other, content, kind) == 5
    assert held(other.company) == held(outsider.company)


def test_an_export_edited_in_excel_updates_its_listing(shipper):
    builders.posted(shipper, builders.cargo())
    edited = exporting.export(shipper, "cargo", "csv").replace(b",3800,", b",3900,")
    assert imported(shipper, edited, changed="update") == 1
    assert (Cargo.objects.get().price_fen, Cargo.objects.get().reference) == (390_000, "")


def test_exports_hold_nothing_of_strangers_and_no_contact_details(shipper, carrier, outsider):
    cargo = builders.posted(shipper, builders.cargo(note="call 13912345678"))
    truck = builders.posted(carrier, builders.truck(plate="豫A12345", note="wx: driver_wang"))
    booking.book_now(shipper, cargo, truck)
    sheet = openpyxl.load_workbook(io.BytesIO(exporting.export(carrier, "deals", "xlsx"))).active
    cells = " ".join(str(cell.value) for cell in sheet[2])
    assert shipper.company.name in cells
    assert not any(secret in cells for secret in ("13912345678", shipper.company.phone, "@", "豫A", "driver_wang"))
    for what in ("deals", *KINDS):
        assert read_table(exporting.export(outsider, what, "csv", past=True)).cells.height == 1
    with pytest.raises(Refusal):
        exporting.export(outsider, "places", "csv")


def test_uploads_do_not_pile_up(shipper):
    for _ in range(services.MOST_UPLOADS + 2):
        received(shipper, HEAD)
    assert Upload.objects.count() == services.MOST_UPLOADS
    Upload.objects.update(created_at=timezone.now() - services.KEPT_FOR)
    services.forget_old_uploads()
    assert not Upload.objects.exists()


def test_queries_do_not_grow_with_the_rows(shipper, django_assert_max_num_queries):
    with django_assert_max_num_queries(45):
        assert imported(shipper, HEAD + "".join(row(f"C{number}") for number in range(300))) == 300


def test_a_long_sheet_is_read_once_for_the_same_choices_and_checked_against_the_site_each_time(shipper, monkeypatch):
    reads, read_sheet = [], intake.read_sheet
    monkeypatch.setattr("frostlane.web.imports.recent.LONG_SHEET_ROWS", 2)
    monkeypatch.setattr(
        intake, "read_sheet", lambda *given, **choices: reads.append(1) or read_sheet(*given, **choices)
    )
    upload = received(shipper, HEAD + row() + row("C2", origin="朝阳")).upload

    assert (services.review(upload).save(skip_bad=True), states(services.review(upload)), len(reads)) == (
        1,
        ["skipped", "bad"],
        1,
    )
    Cargo.objects.all().delete()
    assert states(services.review(upload)) == ["good", "bad"]
    services.revise(upload, {}, {"朝阳": "朝阳市"})
    assert (states(services.review(upload)), len(reads)) == (["good", "good"], 2)
