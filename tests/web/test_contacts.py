import pytest
from hypothesis import given
from hypothesis import strategies as st

from frostlane.web.contacts import mask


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
        "壹叁捌壹贰叁肆伍陆柒捌",
        "①③⑧❶❷❸⑷⑸⒍⒎⒏",
        "1️⃣3️⃣8️⃣1️⃣2️⃣3️⃣4️⃣5️⃣6️⃣7️⃣8",
        "138🚚1234🚚5678",
        "138\n1234\n5678",
        "138|1234#5678",
        "138*1234*5678",
        "130-1230-4560",
        "138然后1234再5678",
        "138中间1234后四位5678",
        "138a1234b5678",
        "1x3x8x1x2x3x4x5x6x7x8",
        "l38O234567O",
        "要三吧要两伞四舞溜期吧",
        "one three eight one two three four five six seven eight",
        "yao san ba 1234 wu liu qi ba",
        "66123456",
        "66 12 34 56",
        "400-812-3456",
        "+1 (312) 555-0142",
        "li＠cold．example",
        "coldli 艾特 qq 点 com",
        "li at cold dot com",
        "li#163.com",
        "coldli@qq",
        "coldli.cn/a",
        "加V coldli",
        "➕薇：coldli88",
        "微 信号是 coldli",
        "ｖｘ coldli88",
        "v:coldli",
        "WeChat ID coldli",
        "wxid_8k2ab31",
        "抖音 coldli88",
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
        "2027-01-15 08:00-12:00 3号门",
        "运费 6500-7000，要2000-3000定金",
        "13000-15000",
        "托盘 1300*1100*150，货高 1200x1000x1650mm",
        "1.2*1.0*1.5",
        "15吨 40方 14托 6500元 2车",
        "150箱 3000公斤 6500元",
        "8.30-12.00 收货，周一、二、三、四、五、六",
        "温度 -18 -20 -22 -25 均可",
        "单号 20270105001，批次 2701050",
        "PO# 45001234",
        "按 GB/T 28577-2021",
        "36.8612,118.7934",
        "3号门 2号库 15号月台 1月5日 13点",
        "20 plt @ 500, 12t@380.5",
        "WeChat preferred. Deliver at dock one.Come early",
        "微信联系，QQ糖，威信县",
    ],
)
def test_dates_and_figures_stay(note):
    assert mask(note) == note


@pytest.mark.parametrize("cover", ["单号 {}", "2027-01-05 {}", "8:00 {}", "{}吨", "{}元", "500-{}"])
@pytest.mark.parametrize("number", ["13812345678", "138 1234 5678", "13812 345678"])
def test_an_innocent_word_does_not_carry_a_number_past(cover, number):
    assert "•••" in mask(cover.format(number))
    assert "5678" not in mask(cover.format(number))


@given(st.text(max_size=30), st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True), st.text(max_size=30))
def test_no_surroundings_hide_a_mobile_number_from_the_mask(before, number, after):
    assert number[2:-2] not in mask(before + number + after)
