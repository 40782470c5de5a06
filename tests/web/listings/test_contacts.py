import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.web.listings.contacts import mask


@pytest.mark.parametrize(
    "contact",
    [
        "13812345678",
        "138 1234 5678",
        "138-1234-5678",
        "１３８１２３４５６７８",
        "一三八一二三四五六七八",
        "幺三八1234五六七八",
        "+86 138.1234.5678",
        "(0371) 6612 3456",
        "1 3 8 1 2 3 4 5 6 7 8",
        "li@cold.example",
        "微信 cold_li88",
        "VX:coldli88",
        "QQ 88123",
        "https://cold.example/li",
    ],
)
def test_contact_details_are_hidden(contact):
    assert mask(f"联系{contact}，谢谢").strip("联系(，谢") == "•••"


@pytest.mark.parametrize(
    "note",
    [
        "2027-01-05 08:00-12:00 装货",
        "120*100*150 托盘",
        "运费 12,500元",
        "12.5吨 40方 14托",
        "-18~-22℃",
        "微冻鱼",
        "2027/1/5 8:00 到",
    ],
)
def test_dates_and_figures_stay(note):
    assert mask(note) == note


@given(st.text(max_size=30), st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True), st.text(max_size=30))
def test_no_surroundings_hide_a_mobile_number_from_the_mask(before, number, after):
    assert number[2:-2] not in mask(before + number + after)
