import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.errors import InputError
from frostlane.freight import goods
from frostlane.freight.bodies import body_for_length, body_for_payload, body_of
from frostlane.freight.goods import Goods, complete, identify
from frostlane.freight.listings import TempRange


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("黄瓜", "cucumber"),
        ("寿光黄瓜(箱装)", "cucumber"),
        ("Fresh  CUCUMBERS", "cucumber"),
        ("tomatoes", "tomato"),
        ("pineapple", "pineapple"),
        ("凤梨", "pineapple"),
        ("猕猴桃", "kiwifruit"),
        ("洋葱", "onion"),
        ("橙子", "orange"),
        ("sweet potatoes", "sweet potato"),
        ("冻榴莲", "frozen durian"),
        ("frozen strawberries", "frozen strawberry"),
        ("苹果汁", "juice"),
        ("apple juice", "juice"),
        ("草莓酸奶", "milk"),
        ("巧克力冰淇淋", "ice cream"),
        ("Ice-Cream", "ice cream"),
        ("冻肉(非危险品)", "frozen meat"),
        ("鸡腿肉", "chilled poultry"),
        ("鸡蛋", "eggs"),
        ("冻虾仁", "frozen seafood"),
        ("猪瘟疫苗", "vaccine"),
        ("苹果、梨", "apple, pear"),
    ],
)
def test_the_longest_name_wins_and_modifiers_come_first(typed, name):
    assert identify(typed).name == name


@pytest.mark.parametrize(
    "typed", ["", "苹果手机", "芒果干", "apple pie", "dried mango", "杨桃", "苹果、螺丝", "shampoo", "榴莲肉", "肉桂"]
)
def test_what_only_resembles_known_goods_is_unknown(typed):
    assert identify(typed) is None


def test_frozen_produce_is_not_fresh_produce():
    durian = identify("冻榴莲")
    assert (durian.temp, durian.frozen) == (TempRange(-25, -18), True)
    assert not (durian.makes_ethylene or durian.fresh_produce or durian.families)


@pytest.mark.parametrize(
    "typed", ["猪肉", "冻肉", "猪肉白菜水饺", "冻猪排骨", "pork dumplings", "猪肉、杂货", "冻猪副产品"]
)
def test_pork_is_found_wherever_it_is_named(typed):
    assert identify(typed).pork


@pytest.mark.parametrize("typed", ["冻牛肉", "清真冻肉", "鸡腿肉", "牛肉水饺", "速冻水饺", "羊肉卷"])
def test_other_meat_is_not_pork(typed):
    assert not identify(typed).pork


def test_a_mixed_load_has_the_traits_of_all_its_parts():
    load = identify("apples and lettuce")
    assert (load.makes_ethylene, load.ethylene_sensitive, load.temp) == (True, True, TempRange(0, 4))
    assert identify("苹果+香蕉").temp is None


def test_every_built_in_name_finds_its_own_goods():
    assert all(identify(name) == one for one in goods.built_in() for name in one.names)


@given(st.text(max_size=30) | st.text("冻肉猪苹果汁、 and清真", max_size=10))
def test_any_text_is_goods_or_unknown(typed):
    assert isinstance(identify(typed), Goods | None)


def test_completion_puts_names_that_start_with_the_prefix_first():
    assert [name for name, _ in complete("apple")] == ["apple", "pineapple"]
    assert complete(" ") == []


def test_an_operator_adds_and_changes_goods():
    row = {
        "chinese": "杨桃|黄瓜",
        "english": "star fruit",
        "min_c": "9",
        "max_c": "10",
        "traits": "produce",
        "family": "",
    }
    goods.use_goods([Goods.from_row(row)])
    try:
        assert identify("杨桃").temp == identify("黄瓜").temp == TempRange(9, 10)
    finally:
        goods.use_goods([])
    assert identify("杨桃") is None
    with pytest.raises(InputError, match="smelly"):
        Goods.from_row(row | {"traits": "smelly"})


def test_a_body_is_found_by_length_or_payload():
    assert body_for_length(960).payload_kg == 13_000
    assert body_for_length(250) is None
    assert [body_for_payload(kg).length_cm for kg in (1_000, 9_000, 15_000, 50_000)] == [420, 680, 960, 1370]
    assert body_of(250, 1_000).length_cm == 420
