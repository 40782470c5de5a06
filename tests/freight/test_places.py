import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.freight.divisions import divisions, full_name
from frostlane.freight.listings import Place
from frostlane.freight.places import AmbiguousPlace, Gazetteer, UnknownPlace, english_name, name_with_province

places = Gazetteer()

SPELLINGS = {
    "寿光市": ["山东寿光", "寿光", "山东省潍坊市寿光市", " 山东 / 潍坊 / 寿光 ", "鲁寿光", "寿光县", "寿光农产品物流园",
            "Shouguang", "Shouguang, Shandong, China", "shandong shouguang"],
    "重庆市巴南区": ["重庆-巴南区", "重庆市重庆市巴南区", "Banan District, Chongqing"],
    "上海市": ["沪", "上海", "上海南京路", "中国上海", "SHANGHAI", "Shang Hai"],
    "广州市": ["广州江南市场", "广东广州", "广州中山大道100号", "Guangzhou City", "Guangzhou Jiangnan Market"],
    "北京市朝阳区": ["北京朝阳", "Chaoyang, Beijing"],
    "西安市": ["西安", "Xi'an", "Xi’an, Shaanxi"],
    "长沙市": ["长沙", "湖南长沙"],
    "长沙县": ["长沙县"],
    "吉林市": ["吉林吉林", "吉林市"],
    "海南省": ["海南"],
    "南宁市": ["广西省南宁", "广西南宁"],
    "恩施土家族苗族自治州": ["恩施州", "恩施"],
    "呼和浩特市": ["内蒙呼市", "Hohhot", "Huhehaote", "Hohhot, Inner Mongolia"],
    "上海市浦东新区": ["浦东", "上海浦东"],
    "36.86,118.79": ["36.86,118.79", "３６.８６，１１８.７９", "118.79, 36.86", "(36.860 118.79)", "36.86°N, 118.79°E"],
}  # fmt: skip


@pytest.mark.parametrize(("typed", "name"), [(typed, name) for name, ways in SPELLINGS.items() for typed in ways])
def test_a_place_is_found_as_people_write_it(typed, name):
    assert places.find(typed).name == name


@pytest.mark.parametrize(
    ("typed", "some"),
    [
        ("朝阳", {"朝阳市", "北京市朝阳区", "长春市朝阳区"}),
        ("朝阳市场", {"朝阳市", "北京市朝阳区"}),
        ("通州", {"北京市通州区", "南通市通州区"}),
        ("吉林", {"吉林省", "吉林市"}),
        ("Suzhou", {"苏州市", "宿州市"}),
        ("江南市场", {"南宁市江南区"}),
        ("东方冷库", {"东方市"}),
    ],
)
def test_an_unclear_name_is_never_guessed(typed, some):
    with pytest.raises(AmbiguousPlace) as error:
        places.find(typed)
    assert some <= {place.name for place in error.value.candidates}


@pytest.mark.parametrize(
    "typed",
    ["", "火星", "南京路", "河南武汉", "山东某某县", "郑州-武汉", "郑州到武汉", "新发地", "沪太路", "Chicago",
     "Nanjing Road", "95,200", "上海" * 200],
)  # fmt: skip
def test_what_names_no_single_place_is_unknown(typed):
    with pytest.raises(UnknownPlace):
        places.find(typed)


@pytest.mark.parametrize("typed", ["武汉或长沙", "武汉和长沙", "武汉+长沙两卸", "武汉 长沙 南昌", "Wuhan and Changsha"])
def test_a_second_stop_is_not_taken_for_a_street(typed):
    with pytest.raises(UnknownPlace):
        Gazetteer().find(typed)


@pytest.mark.parametrize("typed", ["武汉和平大道", "武汉长沙路 8 号", "武汉南京板鸭厂"])
def test_a_street_or_firm_may_start_like_a_second_stop(typed):
    assert Gazetteer().find(typed).name == "武汉市"


def test_every_division_is_found_again_by_its_name():
    for code, division in divisions().items():
        place = places.find(full_name(division))
        assert (place.code, place.name) == (code, full_name(division))


def test_coordinates_abroad_need_a_zone_and_keep_it():
    with pytest.raises(UnknownPlace, match="time zone"):
        places.find("41.88,-87.63")
    with pytest.raises(UnknownPlace, match="time zone"):
        places.find("28.61,77.21")
    with pytest.raises(UnknownPlace, match="not a time zone"):
        places.find("41.88,-87.63", "../etc/passwd")
    chicago = places.find("41.88,-87.63", "america/chicago")
    assert chicago.zone == "America/Chicago"
    assert places.find(chicago.name) == chicago


def test_only_xinjiang_has_a_second_clock():
    assert places.find("上海", "America/Chicago").zone == "Asia/Shanghai"
    kashgar = places.find("喀什", "Asia/Urumqi")
    assert kashgar.zone == "Asia/Urumqi"
    assert places.find(kashgar.name) == kashgar


def test_a_division_without_a_position_takes_its_parents_and_says_so():
    district, city = places.find("济南章丘"), places.find("济南")
    assert (district.lat, district.lon, district.approximate, city.approximate) == (city.lat, city.lon, True, False)


def test_the_street_is_handed_back():
    assert places.split("广州市白云区 江南市场3号门") == (places.find("广州白云"), "江南市场3号门")
    assert places.split("天津港") == (places.find("天津"), "港")
    assert places.split("武汉市（白沙洲）") == (places.find("武汉"), "白沙洲")


def test_an_operators_places_come_first():
    market, moved = Place("新发地", 39.81, 116.33), Place("寿光市", 36.9, 118.7, code="370783")
    own = Gazetteer([market, moved])
    assert (own.find(" 新发地"), own.find("山东寿光"), own.complete("新")[0]) == (market, moved, market)


@pytest.mark.parametrize(
    ("prefix", "name"), [("寿", "寿光市"), ("山东寿", "寿光市"), ("zhengz", "郑州市"), ("广", "广州市")]
)
def test_completion(prefix, name):
    assert name in [place.name for place in places.complete(prefix, 10)]


@pytest.mark.parametrize(
    ("typed", "english"),
    [("寿光", "Shouguang, Shandong"), ("长治", "Changzhi"), ("西安", "Xi'an"), ("苏州", "Suzhou, Jiangsu"),
     ("北京朝阳", "Chaoyang, Beijing"), ("36.86,118.79", "36.86,118.79")],
)  # fmt: skip
def test_english_names(typed, english):
    assert english_name(places.find(typed)) == english


def test_every_city_is_found_again_by_its_english_name():
    assert len(places.cities()) > 330
    assert [city for city in places.cities() if places.find(english_name(city)) != city] == []


@given(st.text("山东寿光市区北京朝阳路 -,.0139xian/", max_size=12))
def test_any_text_gives_a_place_that_is_found_again_or_a_clear_error(typed):
    try:
        place = places.find(typed)
    except (AmbiguousPlace, UnknownPlace) as error:
        assert str(error)
    else:
        assert places.find(place.name) == place


@pytest.mark.parametrize(("typed", "name"), [("朝阳市", "辽宁省朝阳市"), ("北京朝阳", "北京市朝阳区")])
def test_a_name_with_its_province_is_found_again(typed, name):
    assert name_with_province(places.find(typed)) == name
    assert places.find(name) == places.find(typed)
