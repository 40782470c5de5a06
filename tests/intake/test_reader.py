import io
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.freight.listings import TempRange
from frostlane.freight.places import Gazetteer
from frostlane.intake import CARGO, DISTANCES, HISTORY, KINDS, PLACES, STORES, TRUCKS, read_sheet
from frostlane.intake.exports import bad_rows
from frostlane.tables import read_table, write_csv

NOW = datetime.fromisoformat("2027-01-04 09:00+08:00")
HEAD = "装货地,卸货地,货物,重量,温度,装货时间\n"


def read(text, kind=CARGO, **options):
    return read_sheet(text.encode() if isinstance(text, str) else text, kind, now=NOW, **options)


def at(text):
    return datetime.fromisoformat(f"2027-{text}+08:00")


def faults(preview):
    return [(problem.row, problem.column and problem.column.letter) for problem in preview.problems]


def workbook(fill):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        fill(book)
    return buffer.getvalue()


def test_a_sheet_as_typed_gives_the_same_listings_as_a_clean_one(cases):
    clean = read(cases / "cargo.csv").require()
    assert [cargo.id for cargo in clean] == ["C1", "C2", "C3", "C4"]
    assert (clean[2].weight_kg, clean[2].price_fen, clean[2].temp) == (6000, 420_000, TempRange(-25, -18))
    assert read(cases / "cargo-as-typed.csv").require() == clean


def test_every_problem_has_its_row_column_and_cause():
    preview = read(HEAD + "郑州,武汉,香蕉,3t,,明天\n\n火星,武汉,香蕉,很多,,2月30日\n郑州,,某物,3t,,明天\n")
    assert faults(preview) == [(4, "A"), (4, "D"), (4, "F"), (5, "B"), (5, "E")]
    assert [cargo.id for cargo in preview.values] == ["row 2"]
    with pytest.raises(InputError, match=r"(?s)Row 4, column D 重量: “很多” is not a weight.*Row 5"):
        preview.require()


def test_what_was_assumed_is_said():
    (entry,) = read(HEAD + "广州江南市场,武汉,黄瓜,3t,,明天\n").entries
    assert (entry.value.temp, entry.value.note) == (TempRange(10, 13), "广州江南市场")
    assert [str(text) for text in entry.assumptions] == [
        "“广州江南市场” is taken as 广州市.",
        "No temperature is given: 10 ~ 13 °C is usual for 黄瓜.",
    ]


def test_a_place_a_date_a_unit_and_a_sign_are_asked_about_and_can_be_answered():
    sheet = HEAD + "朝阳,武汉,冻肉,8000,18度,05/01/2027\n郑州,武汉,巧克力,8000,18度,明天\n"
    preview = read(sheet)
    asked = {question.topic: question.rows for question in preview.open_questions}
    assert asked == {"朝阳": [2], "weight-unit": [2, 3], "18度": [2], "dates": [2]}
    assert {"北京市朝阳区", "朝阳市"} <= {choice.answer for choice in preview.questions[0].choices}
    assert preview.values == []
    answers = {"朝阳": "北京朝阳区", "weight-unit": "jin", "18度": "-18", "dates": "day-first"}
    meat, chocolate = read(sheet, answers=answers).require()
    assert (meat.origin.code, meat.weight_kg, meat.temp.max_c) == ("110105", 4000, -18)
    assert meat.pickup_from == at("01-05 00:00")
    assert chocolate.temp.max_c == 18


def test_a_wrong_answer_leaves_the_question_open():
    preview = read(HEAD + "郑州,武汉,香蕉,8000,,明天\n", answers={"weight-unit": "stone"})
    assert [question.topic for question in preview.open_questions] == ["weight-unit"]


def test_other_cells_settle_a_question_and_that_is_said():
    preview = read(HEAD + "郑州,武汉,香蕉,3,,05/01/2027\n郑州,武汉,香蕉,4,,25/01/2027\n")
    assert [(cargo.weight_kg, cargo.pickup_from.day) for cargo in preview.require()] == [(3000, 5), (4000, 25)]
    assert len(list(preview.notes())) == 2


def test_a_small_number_among_kilograms_is_not_taken_for_tonnes():
    assert faults(read(HEAD + "郑州,武汉,香蕉,30,,明天\n郑州,武汉,香蕉,500kg,,明天\n")) == [(2, "D")]


def test_the_decimal_mark_is_asked_about_in_a_sheet_with_semicolons():
    sheet = "from;to;goods;weight_t;pickup\n郑州;武汉;banana;1,250;tomorrow\n"
    assert faults(read(sheet)) == [(2, "D")]
    assert read(sheet, answers={"decimal": "comma"}).require()[0].weight_kg == 1250


@pytest.mark.parametrize(
    "sheet",
    [
        "线路,品名,毛重(kg),温区,装货日期,装货时间,单价(元/吨)\n郑州→武汉,冻肉,6000,-18,1月5日,8:00-11:00,700",
        "Rate,Pickup Window,Temp (°F),Weight [t],Commodity,Destination,ORIGIN\n4200,Jan 5 8-11am,-0.4,6,冻肉,武汉,郑州",
        "装货省,装货市,卸货地,货名,重量/万斤,温度,最早装货,最晚装货,运费(万元)\n河南,郑州,武汉,冻肉,1.2,负18,明天8点,11:00,0.42",
        "装货,,卸货,货物,重量,温度,运费\n地点,时间,地点,,,,\n郑州,明天8:00-11:00,武汉,冻肉,6t,-18,4200",
        "线路,货物,重量,温度,装货时间,运费\n,,kg,℃,,元\n河南-郑州-武汉,冻肉,6000,-18,明天8-11点,4200\n制表：小王,,,,,\n,,-,-,,",
    ],
)
def test_layouts(sheet):
    (cargo,) = read(sheet).require()
    assert (cargo.origin.name, cargo.destination.name, cargo.weight_kg) == ("郑州市", "武汉市", 6000)
    assert (cargo.temp, cargo.price_fen) == (TempRange(-18, -18), 420_000)
    assert (cargo.pickup_from, cargo.pickup_to) == (at("01-05 08:00"), at("01-05 11:00"))


def test_columns_can_be_remapped_by_heading_or_letter():
    sheet = "甲,乙,丙,丁(kg),戊\n郑州,武汉,香蕉,3000,明天\n"
    assert len(read(sheet).sheet_problems) == 5
    mapping = {"甲": "origin", "B": "destination", "丙": "goods", "丁(kg)": "weight", "E": "pickup"}
    assert read(sheet, mapping=mapping).require()[0].weight_kg == 3000


def test_two_columns_for_one_field_are_not_chosen_between():
    sheet = "线路,货物,重量,毛重,装货时间\n郑州-武汉,香蕉,3t,4t,明天\n"
    assert "C 重量, D 毛重" in str(read(sheet).problems[0].text)
    assert read(sheet, mapping={"C": ""}).require()[0].weight_kg == 4000


def test_repeats_are_skipped_and_an_id_has_one_meaning():
    row = ",郑州,武汉,香蕉,3t,,明天\n"
    preview = read(f"编号,{HEAD}A{row}A{row}B{row}{row}{row}A{row.replace('3t', '4t')}")
    assert [entry.state for entry in preview.entries] == ["good", "skipped", "good", "good", "skipped", "bad"]


def test_an_unquoted_comma_does_not_shrink_a_price():
    assert faults(read("线路,货物,重量,装货时间,运费\n郑州-武汉,香蕉,3t,明天,26,500\n")) == [(2, "F")]


def test_a_workbook_with_notes_merged_cells_and_real_dates():
    def fill(book):
        book.add_worksheet("说明").write("A1", "请看第二页")
        sheet = book.add_worksheet("一月")
        sheet.write_row("A1", ["装货地", "卸货地", "货物", "重量", "装货日期", "装货时间", "要求到达"])
        sheet.merge_range("A2:A3", "郑州")
        sheet.merge_range("D2:D3", "6吨")
        for row, cells in enumerate([("武汉", "香蕉"), ("同上", "冻肉")], 1):
            sheet.write_row(row, 1, cells)
            sheet.write(row, 4, 46392, book.add_format({"num_format": 58}))
            sheet.write(row, 5, 8 / 24, book.add_format({"num_format": "h:mm"}))
        sheet.write("G2", 46394, book.add_format({"num_format": "yyyy/m/d"}))
        sheet.write("G3", 46394, book.add_format({"num_format": "yyyy/m/d h:mm"}))

    assert faults(read(workbook(fill))) == [(2, "D"), (3, "D")]
    first, second = read(workbook(fill), answers={"merged": "each"}).require()
    assert (second.origin.name, second.destination.name, second.pickup_from) == ("郑州市", "武汉市", at("01-05 08:00"))
    assert (first.deliver_by, second.deliver_by) == (at("01-07 23:59"), at("01-07 00:00"))


def test_xls():
    book, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("货源")
    for column, (name, cell) in enumerate({"线路": "郑州-武汉", "货物": "香蕉", "吨位": 3.5}.items()):
        sheet.write(0, column, name)
        sheet.write(1, column, cell)
    sheet.write(0, 3, "装货时间")
    sheet.write(1, 3, date(2027, 1, 5), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.save(buffer)
    (cargo,) = read(buffer.getvalue()).require()
    assert (cargo.weight_kg, cargo.pickup_to) == (3500, at("01-05 23:59"))


def test_times_are_local_to_their_stop():
    sheet = "origin_lat,origin_lon,origin_zone,destination,goods,weight,pickup,deliver_by\n"
    row = '41.88,-87.63,America/Chicago,"33.45,-112.07 America/Phoenix",apples,38k lbs,Jan 5 8am,Jan 8 8am\n'
    (cargo,) = read(sheet + row).require()
    assert (cargo.pickup_from, cargo.deliver_by) == (at("01-05 22:00"), at("01-08 23:00"))


def test_trucks_with_compartments_and_assumed_sizes():
    sheet = "编号,发车地,期望流向,车长,核载,温区,空车时间\n"
    rows = "T1,郑州,全国,9米6,8吨,冷冻,明天8点\nT1,,,,6吨,0~10,\nT2,郑州,江浙沪,6.8,,-18~15,明天\n"
    split, plain = read(sheet + rows, TRUCKS).require()
    assert [(one.payload_kg, one.temp) for one in split.compartments] == [
        (8000, TempRange(-25, -18)),
        (6000, TempRange(0, 10)),
    ]
    assert (plain.payload_kg, plain.heading_to, plain.note, plain.available_to) == (
        8000,
        None,
        "江浙沪",
        at("01-08 23:59"),
    )
    assert faults(read(sheet + rows.replace("T1,,", "T1,武汉,"), TRUCKS)) == [(3, "B")]


def test_trucks_without_a_temperature_are_asked_about():
    sheet = "发车地,载重,空车时间\n郑州,18,明天\n"
    assert [question.topic for question in read(sheet, TRUCKS).open_questions] == ["truck-temperature"]
    (truck,) = read(sheet, TRUCKS, answers={"truck-temperature": "-20~12"}).require()
    assert truck.compartments[0].temp == TempRange(-20, 12)


def test_stores():
    sheet = "所在地,库温,库容,可用开始,可用截止,元/托/天,作业时间,休息日\n"
    sheet += "武汉,-18--25,2000吨,1月1日,12月31日,3.5,8:00-18:00,周日\n"
    (store,) = read(sheet, STORES).require()
    assert (store.pallets, store.available_to, store.price_per_pallet_day_fen) == (2500, date(2027, 12, 31), 350)
    assert (store.dock_closes.hour, store.closed_weekdays) == (18, {6})


def test_a_history_keeps_repeats_and_takes_coordinates_anywhere():
    header = "booked_at,shipper,carrier,store,origin_lat,origin_lon,stars,on_time\n"
    trip = "2019-03-18 12:19:22,Total,C1,,12.0001,79.74839949999999,,yes\n"
    first, second, stay = read(header + trip * 2 + "3月1日,S1,,W1,,,4星,\n", HISTORY).require()
    assert first == second
    assert (first.origin.lat, first.on_time) == (12.0001, True)
    assert (stay.kind, stay.stars, stay.booked_at.year) == ("store", 4, 2026)


def test_own_places_and_road_distances():
    (market,) = read("名称,经度,纬度\n万邦市场,113.93,3.469E+01\n", PLACES).require()
    (road,) = read("起点,终点,里程\n万邦市场,武汉,520\n", DISTANCES, gazetteer=Gazetteer([market])).require()
    assert (road.origin, market.lat, road.distance_m) == (market, 34.69, 520_000)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_bad_rows_can_be_fixed_and_read_again(format):
    preview = read("标题\n" + HEAD + "郑州,武汉,香蕉,3t,,明天\n朝阳,武汉,=香蕉,4t,13,明天\n")
    download = bad_rows(preview, format)
    assert "Row 4, column A" in read_table(download).cells.row(1)[1]
    (fixed,) = read(download, answers={"朝阳": "辽宁朝阳市"}).require()
    assert (fixed.goods, fixed.weight_kg) == ("=香蕉", 4000)


def test_the_row_limit_is_exact():
    row = "郑州,武汉,香蕉,3t,,明天\n"
    assert len(read(HEAD + row * 50, most_rows=50).entries) == 50
    for count in (51, 500):
        with pytest.raises(InputError, match="limit of 50"):
            read(HEAD + row * count, most_rows=50)


def test_a_weekday_of_delivery_follows_the_pickup():
    (cargo,) = read(
        "线路,货物,重量,托数,装货时间,要求到达,入库,出库\n郑州-武汉,香蕉,3t,0,周五,周二,下周二,周四\n"
    ).require()
    assert (cargo.pickup_from.day, cargo.deliver_by.day, cargo.store_to.day, cargo.pallets) == (8, 12, 14, None)


@pytest.mark.parametrize(
    ("today", "days", "years"),
    [
        ("08-01", "1月1日,12月31日", (2027, 2027)),
        ("01-04", "12月1日,2月1日", (2026, 2027)),
        ("12-20", "1/15,3/31", (2028, 2028)),
    ],
)
def test_a_span_without_years_is_the_one_under_way_or_next(today, days, years):
    sheet = f"所在地,温度,托位,可用开始,可用截止\n武汉,-18,9,{days}\n".encode()
    (store,) = read_sheet(sheet, STORES, now=at(f"{today} 09:00")).require()
    assert (store.available_from.year, store.available_to.year) == years


def test_a_formula_that_was_never_calculated_is_not_an_empty_cell():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["线路", "货物", "重量", "运费", "装货时间"])
    book.active.append(["郑州-武汉", "香蕉", 3, "=C2*380", "明天"])
    book.save(buffer)
    assert faults(read(buffer.getvalue())) == [(2, "D")]


CELLS = st.sampled_from(
    ["", "郑州", "朝阳", "3", "0", "-", "同上", "合计", "明天", "8:00", "5/1", "18", "1,250", "是", "x" * 600]
)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
@settings(max_examples=30)
@given(data=st.data())
def test_every_row_of_any_sheet_is_accounted_for(kind, data):
    extra = data.draw(st.lists(st.sampled_from(list(kind.vocabulary.fields)), max_size=5))
    names = list(dict.fromkeys([*kind.template, *extra]))
    rows = data.draw(st.lists(st.lists(CELLS, min_size=len(names), max_size=len(names)), max_size=3))
    preview = read(write_csv(names, rows), kind)
    assert sorted(number for entry in preview.entries for number in entry.rows) == [
        number for number, row in enumerate(rows, 2) if any(row)
    ]
    assert all(entry.value is not None for entry in preview.of_state("good"))
