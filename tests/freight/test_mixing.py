import itertools
from dataclasses import replace

import pytest

from frostlane.freight.goods import built_in
from frostlane.freight.listings import TempRange
from frostlane.freight.mixing import conflicts
from tests.freight import checker
from tests.freight.board import cargo


def load(goods, **flags):
    return cargo(goods, goods, **{"temp": TempRange()} | flags)


def said(a, b, **where):
    return " ".join(str(violation.text) for violation in conflicts(a, b, **where))


@pytest.mark.parametrize(
    ("a", "b", "why"),
    [
        ("苹果", "生菜", "ethylene"),
        ("橙", "鸡蛋", "smell"),
        ("梨", "洋葱", "smell"),
        ("葱", "葡萄", "smell"),
        ("榴莲", "菠萝", "smell"),
        ("冰鲜鱼", "酸奶", "smell"),
        ("某某货", "樱桃", "not checked"),
    ],
)
def test_goods_that_are_kept_apart_may_share_a_truck_or_be_overridden(a, b, why):
    assert why in said(load(a), load(b))
    assert why in said(load(b), load(a))
    assert not conflicts(load(a), load(b), same_compartment=False)
    assert not conflicts(load(a), load(b, mixing_override=True))


@pytest.mark.parametrize(
    ("a", "b", "why"),
    [
        (load("胰岛素"), load("酸奶"), "medicine"),
        (load("农药"), load("樱桃"), "toxic"),
        (load("冻牛肉", halal=True), load("冻猪肉"), "halal"),
        (load("清真冻牛肉"), load("冻猪肉"), "halal"),
        (load("Halal beef"), load("非清真冻肉"), "halal"),
        (load("冻牛肉", halal=True), load("冻猪肉", halal=True), "halal"),
        (load("冻牛肉", halal=True), load("猪什么"), "halal"),
        (load("樱桃", whole_truck=True), load("樱桃"), "whole truck"),
    ],
)
def test_never_rules_hold_across_compartments_and_overrides(a, b, why):
    assert why in said(replace(b, mixing_override=True), replace(a, mixing_override=True), same_compartment=False)


@pytest.mark.parametrize(
    ("a", "b"), [("苹果", "梨"), ("榴莲", "榴莲"), ("某某货", " 某某货"), ("疫苗", "胰岛素"), ("橙", "葡萄")]
)
def test_goods_that_ride_together(a, b):
    assert not conflicts(load(a), load(b))


def test_meat_of_no_stated_kind_is_no_pork_if_it_is_halal():
    assert not conflicts(load("清真冻肉"), load("冻肉", halal=True))
    assert not conflicts(load("非清真冻肉"), load("冻猪肉"))


def test_only_sealed_frozen_cartons_skip_the_odour_check():
    assert conflicts(load("橙"), load("冻猪肉"))
    assert not conflicts(load("橙"), load("冻猪肉", sealed=True))
    assert conflicts(load("橙"), load("冷鲜肉", sealed=True))


def test_ranges_that_touch_share_a_temperature_and_others_give_their_gap():
    assert not conflicts(load("樱桃", temp=TempRange(0, 2)), load("樱桃", temp=TempRange(2, 8)))
    (gap,) = conflicts(load("樱桃", temp=TempRange(None, -18)), load("樱桃", temp=TempRange(2, 8)))
    assert (gap.code, gap.amount) == ("temperature", 20)


def test_every_pair_in_the_goods_table_agrees_with_the_plain_rules():
    loads = [load(goods.chinese_name) for goods in built_in()]
    for a, b in itertools.combinations(loads, 2):
        assert bool(conflicts(a, b)) == (checker.harms(a, b, True) or checker.harms(b, a, True)), (a.goods, b.goods)
