"""07:30: a dispatcher imports a 60-row sheet that has bad rows and repeats, and later sends it again."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

from frostlane.web.listings.models import Cargo
from tests.web.imports.sheets import HEAD, received, row

pytestmark = pytest.mark.browser

CITIES = ["郑州", "山东寿光", "广州江南市场", "重庆-巴南区", "沪"]
GOODS = [("冻肉", "零下18度以下"), ("黄瓜", None), ("鲜奶", "2-6度"), ("香蕉", "14±1℃")]
WORDS = {
    "en": ("Preview", "Apply the answers", "Apply the columns", "Download the rows to fix", "Import {} good row"),
    "zh-hans": ("预览", "应用回答", "应用列设置", "下载待修改的行", "导入 {} 行"),
}


def morning_sheet(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["今日货源表"])
    sheet.merge_cells("A1:I1")
    sheet.append(["编号", "装货地", "卸货地", "品名", "重量", "温度要求", "装货时间", "给价", "跟单"])
    rows = [
        [
            f"C{n}",
            CITIES[n % 5],
            "武汉",
            GOODS[n % 4][0],
            f"{n % 15 + 2}吨",
            GOODS[n % 4][1],
            "后天 8:00-12:00",
            3000 + n,
        ]
        for n in range(58)
    ]
    rows[3][1], rows[4][5] = "朝阳", "18度"
    rows[10][4], rows[11][6] = "很多", "2月30日"
    for cells in [*rows, rows[0], rows[1]]:
        sheet.append([*cells, "小王"])
    sheet.append(["合计", None, None, None, "540吨"])
    book.save(path)
    return path


@pytest.mark.parametrize("language", WORDS)
def test_a_morning_sheet(page_of, screenshot, dispatcher, shipper, tmp_path, language):
    preview, apply_answers, apply_columns, download, save = WORDS[language]
    page, sheet = page_of(dispatcher, language), morning_sheet(tmp_path / "货源.xlsx")

    def send(path):
        page.goto("/import/")
        page.locator("[name=company]").fill(shipper.company.name)
        page.locator("[name=file]").set_input_files(path)
        page.get_by_role("button", name=preview).click()

    def press(name):
        page.get_by_role("button", name=name).click()

    def expect_counts(*counts):
        for tab, count in zip(page.locator("#rows .tabs a").all(), counts, strict=True):
            expect(tab).to_have_text(re.compile(f" {count}$"))

    def answer():
        page.get_by_label("北京市朝阳区").check()
        page.get_by_label("-18℃").check()
        press(apply_answers)

    page.goto("/import/")
    screenshot(page, "import")
    send(sheet)
    expect(page.locator("#rows")).to_contain_text("E 重量")
    expect_counts(4, 54, 3)
    screenshot(page, "import-preview")
    answer()
    page.get_by_label("H 给价").select_option("price")
    press(apply_columns)
    expect_counts(2, 56, 3)
    page.locator("#rows .tabs a").nth(1).click()
    expect(page.locator("#rows")).to_contain_text("10 ~ 13 °C")
    screenshot(page, "import-ready")
    assert not Cargo.objects.exists()

    press(save.format(56))
    expect(page.locator(".notice.success")).to_contain_text("56")
    assert Cargo.objects.get(reference="C3").origin.name == "北京市朝阳区"
    assert (Cargo.objects.get(reference="C4").temp_max_c, Cargo.objects.get(reference="C4").price_fen) == (-18, 300_400)

    with page.expect_download() as downloaded:
        page.get_by_role("link", name=download).click()
    downloaded.value.save_as(tmp_path / "fix.xlsx")
    book = openpyxl.load_workbook(tmp_path / "fix.xlsx")
    book.active["F2"], book.active["H3"] = "9吨", "后天下午"
    book.save(tmp_path / "fix.xlsx")
    send(tmp_path / "fix.xlsx")
    press(save.format(2))
    page.wait_for_url("**/cargo/?mine=true")
    assert Cargo.objects.filter(price_fen__isnull=False).count() == 58

    send(sheet)
    answer()
    expect(page.locator("[name=save]")).to_have_count(0)
    expect_counts(2, 0, 59)
    assert Cargo.objects.count() == 58


def test_a_slow_import_shows_that_it_is_under_way_and_is_sent_once(page_of, shipper):
    page, held = page_of(shipper), []
    page.goto(received(shipper, HEAD + row()).upload.get_absolute_url())
    page.route("**/decide/", lambda route: held.append(route))
    shown = page.evaluate(
        """async () => {
          const shown = [document.querySelector("progress").checkVisibility()];
          for (const _ of [1, 2]) {
            document.querySelector("[name=save]").click();
            await new Promise((resolve) => setTimeout(resolve, 300));
            shown.push(document.querySelector("progress").checkVisibility());
          }
          return shown;
        }"""
    )
    assert (shown, len(held)) == ([False, True, True], 1)
    held[0].abort()
