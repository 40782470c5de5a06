from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.freight.listings import CHINA_ZONE, TempRange
from frostlane.intake import fields
from frostlane.intake.fields import Ambiguous
from frostlane.intake.fields.temperatures import spelled
from frostlane.intake.fields.times import parse_hours

NOW = datetime.fromisoformat("2027-01-04 09:00+08:00")  # A Monday.
FROZEN = TempRange(-25, -18)


def cases(table):
    return [(text, value) for value, texts in table.items() for text in texts.split("|")]


def window(text, now=NOW, zone=CHINA_ZONE):
    return " ".join(f"{moment:%y%m%d.%H%M}" for moment in fields.parse_window(text, now, zone))


def spellings(parse, *arguments):
    with pytest.raises(Ambiguous) as asked:
        parse(*arguments)
    return [choice.spelling for choice in asked.value.choices]


@pytest.mark.parametrize(
    ("text", "kg"),
    cases(
        {
            18_000: "18|18吨|18T|十八吨|１８ 吨|15-18吨|15吨~18吨|"
            "约18吨|18,000 kg|18 000kg|1.8e1|1万8公斤|18000千克|18.0",
            2_500: "两吨半|2吨5|2,5t|二点五吨|两千五公斤|5千斤|2.500",
            15_000: "3万斤|三万斤|2-3万斤|3w斤",
            17_237: "38k lbs|38,000 lb",
            500: "半吨|.5",
            8: "8千克",
            105: "一百零五公斤",
        }
    ),
)
def test_weights(text, kg):
    assert fields.parse_weight(text) == kg


@pytest.mark.parametrize("text", ["", "0", "-5", "nan", "十七八吨", "10多吨", "12箱", "1 2", "18-15", "5000", "2*9吨"])
def test_what_is_no_weight(text):
    with pytest.raises(InputError, match=r"not a weight|outside"):
        fields.parse_weight(text)


def test_other_quantities():
    assert [fields.parse_volume(text) for text in ("45", "45方", "45m³", "45 CBM")] == [45_000] * 4
    assert [fields.parse_pallets(text) for text in ("12板", "十二托", "12.0", "11.5")] == [12] * 4
    assert [fields.parse_length(text) for text in ("9米6", "九米六", "9.6", "9.6米冷藏车", "960cm")] == [960] * 5
    assert fields.parse_length("53' reefer") == 1615
    assert fields.parse_distance("1,200") == 1_200_000
    assert [fields.parse_stars(text) for text in ("4", "四星", "★★★★☆", "4/5")] == [4] * 4
    assert fields.parse_weekdays("周五至周一") == {4, 5, 6, 0}
    assert fields.parse_weekdays("周末") == fields.parse_weekdays("Sat, Sunday") == {5, 6}
    assert (fields.parse_flag("是"), fields.parse_flag("FALSE")) == (True, False)
    assert fields.parse_zone("america/new york") == "America/New_York"


def test_a_number_that_could_be_a_thousand_times_more_is_asked_about():
    assert spellings(fields.parse_weight, "8.000 kg") == ["8.0000 kg", "8000 kg"]
    assert spellings(fields.parse_money, "6.500") == ["6.5000", "6500"]
    assert spellings(fields.parse_weight, "8000", "") == ["8000 t", "8000 kg", "8000 斤", "8000 lb"]


@pytest.mark.parametrize(
    ("text", "fen"),
    cases(
        {
            1_200_000: "12000|1万2|一万二|1.2万元|¥12,000.00|12.000,00|12k|12 000|"
            "12000/车|1000/吨|1000元一吨|1000元每吨|0.5元/斤",
            350: "3块5|3,5",
            1_050_000: "1万05|1万零500|每吨875",
            None: "面议|电议|TBD",
        }
    ),
)
def test_prices(text, fen):
    assert fields.parse_money(text, weight_kg=12_000) == fen


def test_prices_in_other_units_are_refused():
    assert fields.parse_money("1.2", unit="万元") == fields.parse_money("1.2万", unit="万元") == 1_200_000
    assert fields.parse_rate("3.5元/托/天", "pallet_day") == fields.parse_rate("3.5", "pallet_day", "元/板·天") == 350
    for parse, cause in [
        (lambda: fields.parse_money("$1200"), "in yuan"),
        (lambda: fields.parse_money("90/方"), "needs a volume"),
        (lambda: fields.parse_rate("90元/托/月", "pallet_day"), "unit of this field"),
    ]:
        with pytest.raises(InputError, match=cause):
            parse()


@pytest.mark.parametrize(
    ("text", "ends"),
    cases(
        {
            (-18, -18): "零下18度|负18|零下十八度|−18°C|(18)|18-|冷冻(-18℃)",
            (None, -18): "-18℃以下|≤-18|<=-18|零下18度以下|冷冻|below -18 C",
            (2, 8): "2~8℃|2-8度|2℃～8℃|2——8|+2 to +8|5±3|医药|冷藏 2-8",
            (-22, -18): "-18--22|-22~-18|-18至-22度|零下18到零下22|-20±2",
            (-1, 4): "-1-4|-1~4",
            (-25, 15): "-25~15|零下25到零上15度",
            (1.1, 1.1): "34F|34 °F",
            (0, 0): "零度|0",
        }
    ),
)
def test_temperatures(text, ends):
    assert fields.parse_temperature(text) == TempRange(*ends)


@pytest.mark.parametrize(
    ("text", "usual", "readings"),
    [
        ("18度", FROZEN, ["-18℃", "+18℃"]),
        ("18度以下", FROZEN, ["≤-18℃", "≤+18℃"]),
        ("冷冻18", None, ["-18℃", "+18℃"]),
        ("-18-22", None, ["-22~-18℃", "-18~+22℃"]),
        ("2--8", None, ["+2~+8℃", "-8~+2℃"]),
        ("25~15", None, ["-25~+15℃", "+15~+25℃"]),
        ("34", None, ["+34°F", "+34℃"]),
        ("冷藏", TempRange(13, 15), ["+13~+15℃", "+0~+10℃"]),
    ],
)
def test_a_doubtful_temperature_is_asked_about(text, usual, readings):
    assert spellings(fields.parse_temperature, text, usual) == readings


def test_the_goods_settle_what_they_can():
    assert fields.parse_temperature("18度", TempRange(12, 18)) == TempRange(18, 18)
    assert fields.parse_temperature("零下18-22度", FROZEN) == TempRange(-22, -18)
    assert fields.parse_temperature("冷冻", TempRange(-30, -22)) == TempRange(None, -22)
    with pytest.raises(InputError, match="Give the degrees"):
        fields.parse_temperature("中温库")


@given(st.integers(-60, 30), st.integers(0, 20), st.sampled_from([None, FROZEN]))
def test_a_spelled_range_has_one_reading(low, width, usual):
    for temp in (TempRange(low, low + width), TempRange(None, low), TempRange(low, None)):
        assert fields.parse_temperature(spelled(temp), usual) == temp


@pytest.mark.parametrize(
    ("text", "expected"),
    cases(
        {
            "270105.0000 270105.2359": "明天|1月5日|一月五号|2027/1/5|2027.1.5|20270105|周二|5号|5 Jan|"
            "Jan 5, 2027|5-Jan-27|5 Jan 27|46392"
            "|1月5日(周二)|Tue 5 January 2027|二〇二七年一月五日|1.5号",
            "270105.0800 270105.1200": "1月5日 8:00-12:00|2027-01-05 08:00~12:00|明天8-12点|"
            "明天上午八点到十二点|周二8点至12点"
            "|tomorrow 8am-12pm|2027-01-05 08:00 - 2027-01-05 12:00|明天 ８：００－１２：００",
            "270105.1400 270105.1730": "明天下午2点-5点半|Jan 5 2-5:30pm",
            "270105.0800 270105.0800": "2027-01-05T00:00:00Z|2027-01-04T19:00:00-05:00|46392.333333|明早8点|1799107200",
            "270105.2200 270106.0200": "明天22:00-02:00|明晚10点到次日2点|明天晚上10点-2点",
            "270105.0000 270107.2359": "1月5-7日|1月5日至1月7日|周二到周四|2027-01-05~2027-01-07|5-7号|Jan 5-7",
            "270105.1200 270105.1800": "明天下午",
            "270105.0000 270105.1800": "明天18点前|by tomorrow 6pm",
            "270115.0000 270115.2359": "下周五|15/1/2027|1/15/2027|1/15",
            "261230.0000 261230.2359": "12月30日",
        }
    ),
)
def test_windows(text, expected):
    assert window(text) == expected


def test_years_roll_over_and_days_are_local():
    assert window("12月31日-1月2日", datetime.fromisoformat("2026-12-30 09:00+08:00")) == "261231.0000 270102.2359"
    assert window("明天", datetime.fromisoformat("2027-01-04 17:00Z")).startswith("270106")
    assert window("tomorrow", zone="America/Chicago").startswith("270104")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2月30日", "not a day"),
        ("8:00", "no day"),
        ("明天 8:00-5:00", "ends before"),
        ("1月7日-1月5日", "ends before"),
        ("明天 25:00", "not a date"),
        ("1月5日 周五", "weekday"),
        ("2027-03-14 02:30", "clocks skip"),
        ("2027-11-07 01:30", "twice"),
        ("9999-01-01", "not a day"),
    ],
)
def test_impossible_times(text, cause):
    with pytest.raises(InputError, match=cause):
        window(text, zone="America/Chicago")


def test_doubtful_times_are_asked_about():
    assert spellings(window, "05/01/2027 8:00") == ["2027/01/05 8:00", "2027/05/01 8:00"]


def test_days_and_hours():
    assert fields.parse_date("周五", NOW, CHINA_ZONE) == date(2027, 1, 8)
    assert fields.parse_clock("下午6点半") == time(18, 30)
    assert parse_hours("8-18") == parse_hours("8:00~18:00") == (time(8), time(18))


PIECES = "0 1 5 12 18 31 2027 46392 99999999999 - -- ~ . , / : + ± ( ) e k t m f z am pm jan fri"
PIECES += " 十 万 两 半 点 吨 米 度 零下 以下"
PIECES += " 月 日 周 明天 下午 次日 前 冷冻 元 ２ ² ٣ ½ \0"
TEXTS = st.text(max_size=120) | st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=7).map("".join)
PARSERS = {
    int: [fields.parse_weight, fields.parse_volume, fields.parse_pallets, fields.parse_length, fields.parse_count],
    int | None: [lambda text: fields.parse_money(text, 1000), lambda text: fields.parse_rate(text, "km")],
    TempRange: [fields.parse_temperature, lambda text: fields.parse_temperature(text, FROZEN)],
    datetime: [lambda text: fields.parse_time(text, NOW, "America/Chicago", end=True)],
    date: [lambda text: fields.parse_date(text, NOW, CHINA_ZONE)],
    time: [fields.parse_clock],
    float: [fields.parse_stars],
    bool: [fields.parse_flag],
    frozenset: [fields.parse_weekdays],
    str: [fields.parse_zone],
}


@settings(max_examples=1000)
@given(TEXTS)
def test_any_text_gives_a_value_or_a_clear_error(text):
    for kind, parsers in PARSERS.items():
        for parse in parsers:
            try:
                assert isinstance(parse(text), kind)
            except InputError as error:
                assert str(error).endswith(".")
