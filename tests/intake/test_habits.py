"""What people do in Excel and WPS, each of which was once read wrongly without a word."""

import io

import pytest
import xlwt

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.intake import HISTORY, STORES, TRUCKS
from frostlane.intake.exports import bad_rows
from tests.intake.test_reader import at, faults, read, workbook

USUAL = {"线路": "郑州-武汉", "货物": "冻肉", "重量": "6t", "装货时间": "明天"}


def sheet(title="", **columns):
    """One row. A heading that starts like a usual one takes its place."""
    cells = {name: cell for name, cell in USUAL.items() if not any(one.startswith(name) for one in columns)} | columns
    return "\n".join([title, "\t".join(cells), "\t".join(cells.values())])


def cargo(columns, title="", **answers):
    (only,) = read(sheet(title, **columns), answers=answers).require()
    return only


def topics(preview):
    return [question.topic for question in preview.open_questions]


def test_a_small_whole_price_is_yuan_in_the_canonical_column():
    assert cargo({"price": "10"}).price_fen == 1000
    assert topics(read(sheet(price="1.2"))) == topics(read(sheet(运费="10"))) == ["small-price"]


@pytest.mark.parametrize(
    ("title", "columns"),
    [
        *(
            ("", {heading: "700"})
            for heading in ("运费(每吨)", "运费（含税 元/吨）", "运费(元)(每吨)", "Rate (per ton)")
        ),
        *(("", {heading: "4200"}) for heading in ("运费(含税)", "运费(不含装卸/过路费)", "运费(例:380/吨)")),
        *(("", {"运费": cell}) for cell in ("700(每吨)", "4200（含税）")),
        ("单位：元/吨", {"运费": "700"}),
        ("一月货源\t单位：公斤、万元", {"重量": "6000", "运费": "0.42"}),
        ("", {"重量": "6000", "单位": "KG", "运费": "4200", "币种": "人民币"}),
        ("", {"运费": "0", "单价": "700/吨"}),
        *(("", {heading: "6", "运费": "4200"}) for heading in ("重量(单位为吨)", "重量(吨,含箱)", "重量(最大吨位)")),
        *(("", {"运费": "4200", "币种": name}) for name in ("CNY-人民币", "Chinese Yuan")),
    ],
)
def test_a_unit_counts_wherever_it_is_written(title, columns):
    found = cargo(columns, title)
    assert (found.weight_kg, found.price_fen) == (6000, 420_000)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"运费(千元)": "42"}, "“千元” is not a unit"),
        ({"运费(吨价)": "700"}, "“吨价” is not a unit"),
        ({"重量(000 lbs)": "38"}, "“000” is not a unit"),
        ({"Rate (CAD)": "900"}, "in yuan"),
        ({"运费": "900", "Currency": "USD"}, "in yuan"),
        ({"重量": "6吨(每车)"}, "not a weight"),
        ({"温度": "2月8日"}, "Excel makes one"),
        ({"重量": "10-May"}, "Excel makes one"),
        ({"温度": "-18C/0F"}, "both °C and °F"),
        ({"温度": "冷冻/冷藏"}, "more than one range"),
        ({"装货日期": "1月5日", "装货时间": "8月12日"}, "date column says 2027-01-05"),
    ],
)
def test_what_cannot_be_read_names_its_cause(columns, cause):
    with pytest.raises(InputError, match=cause):
        cargo(columns)


@pytest.mark.parametrize(
    ("columns", "topic", "answer", "name", "value"),
    [
        ({"运费": "1.2"}, "small-price", "wan", "price_fen", 1_200_000),
        ({"装货时间": "明天3点"}, "small-hours", "afternoon", "pickup_from", at("01-05 15:00")),
        ({"装货时间": "周二两点到五点"}, "small-hours", "afternoon", "pickup_to", at("01-05 17:00")),
        ({"装货时间": "明天2-5"}, "small-hours", "night", "pickup_to", at("01-05 05:00")),
        ({"日期": "6-6", "装货时间": "6-8"}, "6-8", "6月8日", "pickup_from", at("06-08 00:00")),
        ({"日期": "6-6", "装货时间": "6-8"}, "6-8", "6-8点", "pickup_from", at("06-06 06:00")),
        ({"重量": "6吨（含包装）"}, "brackets", "note", "note", "6吨（含包装）"),
        ({"温度": "零下18度以上"}, "零下18度以上", "≤-18℃", "temp", TempRange(None, -18)),
        ({"货物": "冷鲜肉", "温度": "零下2到5度"}, "零下2到5度", "-5~-2℃", "temp", TempRange(-5, -2)),
        ({"货物": "冷鲜肉", "温度": "28"}, "28", "+28°F", "temp", TempRange(-2.2, -2.2)),
    ],
)
def test_what_has_two_readings_is_asked_about(columns, topic, answer, name, value):
    assert topics(read(sheet(**columns))) == [topic]
    assert getattr(cargo(columns, **{topic: answer}), name) == value


@pytest.mark.parametrize(
    ("columns", "opens", "closes"),
    [
        ({"装货日期": "2027/1/5 0:00", "装货时间": "8-12"}, "01-05 08:00", "01-05 12:00"),
        ({"装货日期": "2027-01-05 00:00:00", "装货时间": ""}, "01-05 00:00", "01-05 23:59"),
        ({"装货日期": "46392", "装货时间": "0.3333333333"}, "01-05 08:00", "01-05 08:00"),
        ({"装货时间": "2027-01-05 00:00:00"}, "01-05 00:00", "01-05 23:59"),
        ({"日期": "1月2日", "装货时间": "明天22点到次日2点"}, "01-05 22:00", "01-06 02:00"),
    ],
)
def test_a_day_and_its_hours(columns, opens, closes):
    found = cargo(columns)
    assert (found.pickup_from, found.pickup_to) == (at(opens), at(closes))


@pytest.mark.parametrize(
    ("typed", "due"), [("当天18点前", "01-05 18:00"), ("次日8点", "01-06 08:00"), ("次日达", "01-06 23:59")]
)
def test_a_delivery_can_count_from_the_day_of_loading(typed, due):
    found = cargo({"要求到达": typed})
    assert (found.deliver_from, found.deliver_by) == (None, at(due))


def test_the_rows_to_fix_keep_the_unit_that_a_title_gave_them():
    to_fix = bad_rows(read(sheet("单位：元/吨", 运费="700", 装货时间="明天3点")), "csv")
    assert read(to_fix, answers={"small-hours": "night"}).require()[0].price_fen == 420_000


def test_a_totals_row_does_not_put_the_unit_in_doubt():
    rows = "线路,货物,重量,装货时间\n郑州-武汉,冻肉,32,明天\n郑州-长沙,冻肉,30,明天\n合计,,62,\n"
    assert [one.weight_kg for one in read(rows).require()] == [32_000, 30_000]


def test_a_second_table_with_its_columns_in_another_order_is_not_passed_over():
    rows = "装货地,卸货地,货物,重量,装货时间\n郑州,武汉,冻肉,3t,明天\n"
    assert read(rows * 2).problems == []
    assert faults(read(rows + rows.replace("装货地,卸货地", "卸货地,装货地")))[0] == (3, "A")


def test_a_ledger_gives_only_what_is_still_open_and_a_history_what_took_place():
    listed = [read(sheet(状态=status)).entries[0].state for status in ("待派车", "已取消", "已完成")]
    deals = "日期,货主,承运商,承运商评分,状态\n2026-03-01,甲,乙,4,已完成\n2026-03-02,甲,乙,,已取消\n"
    assert listed == ["good", "skipped", "skipped"]
    assert [(deal.stars, deal.stars_for_shipper) for deal in read(deals, HISTORY).require()] == [(4, None)]


def test_each_of_several_statuses_counts():
    statuses = [("已确认", "待派车"), ("已取消", "待派车"), ("已确认", "已派车"), ("", "")]
    states = [read(sheet(订单状态=order, 运单状态=trip)).entries[0].state for order, trip in statuses]
    assert states == ["good", "skipped", "skipped", "good"]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("数量,单位,重量,单位,运费", "12000,斤,6000,kg,4200"),
        ("单位,重量(吨),数量,单位,运费", "双汇,6,300,箱,4200"),
        ("重量,运费,币种,货值,币种", "6t,4200,CNY,9000,USD"),
    ],
)
def test_the_unit_columns_of_other_figures_are_passed_over(headings, cells):
    (found,) = read(f"线路,货物,装货时间,{headings}\n郑州-武汉,冻肉,明天,{cells}\n").require()
    assert (found.weight_kg, found.price_fen) == (6000, 420_000)


def test_the_notes_on_repeated_rows_hash_apart():
    """Commands group rows by their notes, which would otherwise take time by the square of their number."""
    rows = "".join(f"郑州-武汉,冻肉,{kg}kg,明天\n" for kg in range(100, 150))
    notes = [entry.skipped for entry in read("线路,货物,重量,装货时间\n" + rows * 2).of_state("skipped")]
    assert len(set(map(hash, notes))) == 50


def test_nothing_is_let_for_free_because_a_system_wrote_0():
    (truck,) = read("发车地,载重,温区,空车时间,运价\n郑州,18,冷冻/冷藏,明天,0.00\n", TRUCKS).require()
    assert (truck.price_per_km_fen, truck.compartments[0].temp) == (None, TempRange(-25, 10))


def test_a_rooms_capacity_and_office_hours_are_asked_about():
    rows = "所在地,库温,库容,作业时间,休息日\n武汉,-18,2000,8:30-5:30,全年无休\n"
    assert topics(read(rows, STORES)) == ["capacity-unit", "8:30-5:30"]
    for hours, closes in (("08:30-17:30", 17), ("08:30-次日05:30", 5)):
        (store,) = read(rows, STORES, answers={"capacity-unit": "t", "8:30-5:30": hours}).require()
        assert (store.pallets, store.dock_closes.hour) == (2500, closes)


ROWS = [["线路", "货物", "装货时间", "重量", "运费"], *(["郑州-武汉", "冻肉", "明天", kg, 700] for kg in (50, 40, 30))]
FORMATS = ['0"公斤"', '"¥"#,##0.00"/吨";[Red]\\-0']


def marked_xlsx():
    def fill(book):
        page = book.add_worksheet()
        for number, row in enumerate(ROWS):
            page.write_row(number, 0, row[:3], book.add_format({"font_strikeout": number == 3}))
            for column, code in enumerate(FORMATS, 3):
                page.write(number, column, row[column], book.add_format({"num_format": code}))
        page.set_row(2, options={"hidden": True})

    return workbook(fill)


def marked_xls():
    book, buffer = xlwt.Workbook(), io.BytesIO()
    page = book.add_sheet("货源")
    for number, row in enumerate(ROWS):
        for column, (cell, code) in enumerate(zip(row, ["General"] * 3 + FORMATS, strict=True)):
            page.write(number, column, cell, xlwt.easyxf(f"font: struck_out {int(number == 3)}", code))
    page.row(2).hidden = True
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("make", [marked_xlsx, marked_xls])
def test_a_workbook_is_read_as_it_is_seen(make):
    preview = read(make())
    assert (topics(preview), faults(preview)) == (["hidden-rows", "struck-rows"], [(3, None), (4, None)])
    found = read(make(), answers={"hidden-rows": "read", "struck-rows": "skip"}).require()
    assert [(one.weight_kg, one.price_fen) for one in found] == [(50, 3500), (40, 2800)]


def test_a_merged_cell_shows_its_unit_in_every_row():
    def fill(book):
        page = book.add_worksheet()
        for number, row in enumerate([[*USUAL, "温度"], *(["郑州-武汉", "冻肉", f"{t}t", "明天"] for t in (5, 6))]):
            page.write_row(number, 0, row)
        page.merge_range("E2:E3", -4, book.add_format({"num_format": '0"°F"'}))

    assert [one.temp for one in read(workbook(fill)).require()] == [TempRange(-20, -20)] * 2


def test_a_range_that_excel_took_for_a_sum_is_read_as_typed_and_dollars_as_dollars():
    def fill(book):
        page = book.add_worksheet()
        for number, row in enumerate([[*USUAL, "温度", "运费"], USUAL.values(), USUAL.values()]):
            page.write_row(number, 0, row)
        page.write_formula("E2", "=-18--22", value=4)
        page.write("F3", 900, book.add_format({"num_format": '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)'}))

    preview = read(workbook(fill))
    assert [one.temp for one in preview.values] == [TempRange(-22, -18)]
    assert "Convert “$900”" in str(preview.problems[0].text)
