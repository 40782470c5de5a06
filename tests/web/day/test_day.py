"""A dispatcher's whole day, in Chinese, on a real server that starts empty."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.browser import PHONE
from tests.web.builders import day
from tests.web.day.desk import PASSWORD, Desk
from tests.web.imports.test_morning import morning_sheet

pytestmark = [pytest.mark.browser, pytest.mark.once]

SHIPPER, CARRIER, KEEPER = "鲜丰食品", "中原冷运", "江城冷库"
PHONES = {SHIPPER: "13700001111", CARRIER: "13800002222", KEEPER: "13900003333"}
CHAOYANG = ("北京市朝阳区", "辽宁省朝阳市", "长春市朝阳区")


def on(ahead, clock=""):
    return f"{day(ahead).month}月{day(ahead).day}日 {clock}".strip()


class Day:
    def __init__(self, site, open_page, screenshot, folder):
        self.site, self.folder = site, folder
        self.operator, self.dispatcher, self.shipper, self.keeper = (
            Desk(open_page(site.url, "zh-hans")) for _ in range(4)
        )
        self.carrier = Desk(open_page(site.url, "zh-hans", PHONE))
        self.look = lambda desk, name: screenshot(desk.page, f"day-{name}")

    def cargo(self, goods, weight, lane, when=None, **more):
        origin, destination = lane.split("→")
        typed = {"装货地": origin, "目的地": destination, "装货时间": when or on(1, "8:00-10:00"), "运费": "5000"}
        return self.shipper.post("发布货源", 货物=goods, 重量=weight, **typed | more)

    def truck(self, place, free=None, **more):
        typed = {"空车地点": place, "可用起始": free or on(1, "7:00"), "最晚完成": on(5, "20:00"), "运价": "5"}
        return self.carrier.post("发布车源", 核载="18吨", 可设温度="-25~15", **typed | more)

    def set_up(self):
        operator = self.operator.open(re.search(r"http\S+/accounts/setup/\S+", self.site.output)[0])
        operator.choose_password("运营").press("创建账号").sees("平台已就绪")
        self.look(operator.menu("为您推荐").sees("邀请企业入驻"), "empty-site")
        roles = {
            self.shipper: (SHIPPER, "货主发货"),
            self.carrier: (CARRIER, "冷藏车"),
            self.keeper: (KEEPER, "冷库经营"),
        }
        for desk, (name, role) in roles.items():
            desk.open("/").menu("注册").type(企业名称=name, 联系人="王经理", 电话=PHONES[name]).tick(role)
            desk.choose_password(name).press("注册").sees("认证")
        self.look(self.shipper, "unverified")
        operator.menu("为您推荐").press("认证")
        for name in PHONES:
            operator.press("通过认证", within=name).sees(f"{name}已通过认证")
        operator.press("添加用户或调度员").choose_password("调度")
        operator.page.get_by_label("调度员").check()
        operator.page.click("[name=_save]")
        operator.sees("成功添加", within=".messagelist")

    def sign_in_by_keyboard(self):
        page = self.dispatcher.open("/").page
        expect(page.get_by_label("用户名")).to_be_focused()
        for text, key in (("调度", "Tab"), (PASSWORD, "Enter")):
            page.keyboard.type(text)
            page.keyboard.press(key)
        self.dispatcher.sees("从这里开始")
        page.wait_for_load_state()
        page.keyboard.press("Tab")
        expect(page.get_by_text("跳到正文")).to_be_focused()
        page.locator("header summary").press("Enter")
        expect(page.get_by_text("退出登录")).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.get_by_text("退出登录")).to_be_hidden()

    def import_a_sheet_twice(self):
        desk, sheet = self.dispatcher, morning_sheet(self.folder / "货源.xlsx")

        def send():
            desk.menu("导入").page.fill("[name=company]", SHIPPER)
            desk.page.set_input_files("[name=file]", sheet)
            return desk.press("预览").sees(*CHAOYANG)

        self.look(send(), "import")
        desk.tick("北京市朝阳区").tick("-18℃").press("应用回答", "导入 56 行").sees("56", "很多")
        send().tick("北京市朝阳区").tick("-18℃").press("应用回答").sees("已跳过 59")
        self.look(desk.menu("货源").sees("共 56 条"), "board")

    def find_a_truck(self):
        self.cargo("冻鸡爪", "5", "寿光→天津")
        self.carrier.book(self.truck("寿光", 车牌="鲁V11111"), "冻鸡爪")
        self.truck("青州", free=on(1, "10:00"))
        self.free_truck = self.truck("淄博", free=on(1, "6:00"))
        desk = self.shipper.open("/").press("发布货源")
        desk.type(装货地="寿光地利物流园", 目的地="朝阳", 装货时间=on(1, "8:00-10:00"), 货物="黄瓜", 重量="十二吨")
        desk.type(温度="10-12度", 运费="380/吨", 要求到达=on(2, "12:00")).press("发布")
        self.look(desk.sees(*CHAOYANG), "unclear-place")
        self.cucumbers = desk.press("北京市朝阳区").submit()
        self.look(desk.sees("地利物流园", "¥4,560").sees("淄博市", "青州市", "寿光市", within="#trucks"), "matches")
        self.carrier.hears("黄瓜")

    def race_for_one_truck(self):
        rival = self.cargo("茄子", "12", "寿光→北京", 要求到达=on(2, "12:00"))
        self.shipper.open(rival).press("报价或预订", within="淄博市").type(您的报价="2800").press("发送报价")
        self.carrier.menu("订单").press("去答复")
        self.dispatcher.open(self.cucumbers).press("报价或预订", within="淄博市")
        self.dispatcher.main.get_by_role("button", name="立即预订").dblclick()
        self.dispatcher.sees("约定内容")
        self.look(self.carrier.press("接受并成交").sees("已关闭"), "too-late")
        assert self.dispatcher.open(self.free_truck).main.get_by_text("已成交", exact=True).count() == 1

    def fill_a_truck_leg_by_leg(self):
        self.trunk = self.truck("郑州", 车牌="豫A22222")
        self.dumplings = self.shipper.book(self.cargo("速冻水饺", "10", "郑州→武汉", 托数="20"), "郑州市")
        self.meat = self.shipper.book(self.cargo("冻牛肉", "6", "郑州→长沙"), "郑州市")
        self.fish = self.shipper.book(
            self.cargo("冻鱼", "9", "武汉→长沙", f"{on(1, '18:00')} ~ {on(2, '18:00')}"), "郑州市"
        )
        self.cargo("冻虾", "3", "郑州→武汉")
        self.look(self.shipper.sees("1 吨", within="#trucks .reasons.bad >> nth=0"), "too-heavy")
        self.look(self.carrier.open(self.trunk).sees("行程安排", "各路段剩余运力"), "part-loaded")

    def block_a_drop_and_override_the_mixing_rule(self):
        truck = self.truck("成都", 车牌="川A44444")
        self.shipper.book(self.cargo("苹果", "4", "成都→绵阳"), "成都市")
        self.shipper.book(self.cargo("梨", "4", "德阳→西安", on(1, "10:00-12:00")), "成都市")
        self.look(self.carrier.open(truck).sees("会挡货"), "blocked")
        onions = self.cargo("洋葱", "2", "成都→绵阳")
        self.shipper.sees("不能与洋葱混放", within="#trucks")
        assert self.shipper.main.get_by_text("查看并特批").count() == 0
        desk = self.dispatcher.open(onions).press("查看并特批").type(特批混装的原因="密封周转箱")
        self.look(desk, "override")
        desk.press("立即预订").sees("特批混装", "密封周转箱")
        self.carrier.open(desk.page.url).sees("特批混装")

    def consolidate(self):
        self.truck("西安", 车牌="陕A33333")
        loads = {"生菜": "15", "酸奶": "1", "苹果": "2", "香蕉": "2", "速冻汤圆": "2", "胰岛素": "0.2"}
        for goods, weight in loads.items():
            self.cargo(goods, weight, "西安→兰州")
        desk = self.dispatcher.menu("智能配载").type(装货地="西安").press("筛选")
        self.look(desk, "plan-choice")
        desk.press("开始配载").sees("未配载", "绿通", "胰岛素", "分摊成本")
        self.look(desk, "plan")
        desk.press("锁定", "重新配载").sees("已锁定").press("按方案下单").sees("查看订单")
        self.look(desk.press("司机派车单").sees("陕A33333"), "driver-sheets")

    def find_a_way_home(self):
        truck = self.truck("广州", 期望流向="郑州")
        self.cargo("荔枝", "15", "广州→长沙", 运费="6000")
        self.cargo("冻猪肉", "15", "长沙→郑州", on(2, "8:00-20:00"), 运费="6000")
        self.cargo("芒果", "15", "广州→昆明", 运费="9000")
        desk = self.carrier.open(truck).press("找回程货").sees("荔枝", "冻猪肉", within="main section >> nth=0")
        self.look(desk, "way-home")
        desk.press("查看并下单", "按方案下单").sees("查看订单")

    def cancel_and_break_down(self):
        self.shipper.open(self.fish).press("取消订单").type(取消原因="客户改期").press("确认取消").sees(
            "已取消", "客户改期"
        )
        self.carrier.open(self.dumplings).type(实测温度="-20").press("登记装车", "上报车辆故障")
        self.carrier.type(车辆所在地="许昌", 发生了什么="冷机故障").press("确认车辆故障")
        self.truck("许昌", free=on(0, "0:00"))
        self.look(self.dispatcher.hears("速冻水饺"), "dispatchers-inbox")
        self.look(self.dispatcher.menu("为您推荐"), "dispatchers-home")
        self.look(self.shipper.open(self.dumplings), "stranded")
        self.shipper.press(re.compile("^查看$")).sees("许昌市 → 武汉市")
        self.rescue = self.shipper.book(self.shipper.page.url, "许昌市 · 18")
        self.carrier.open(self.rescue).type(实测温度="-19").press("登记装车").sees("登记送达")

    def store_what_is_refused(self):
        room = {"可设温度": "-25~-18", "起始日期": on(0), "截止日期": on(30), "仓租": "3", "出入库费": "20"}
        self.keeper.post("发布库源", 地点="武汉江夏", 托位="100", **room)
        self.keeper.post("发布库源", 地点="武汉", 托位="12", **room)
        desk = self.shipper.open(self.rescue).press("找冷库").type(出库日期=on(4))
        self.look(desk, "refused")
        stored = desk.submit()
        self.look(desk.sees("江夏区", "只差一项", within="#stores"), "stores")
        self.stay = desk.book(stored, "江夏区")
        self.keeper.hears("速冻水饺").open(self.stay).type(实测温度="-19").press("登记入库").sees("登记出库")

    def find_a_room_full_in_mid_stay(self):
        room = {"可设温度": "-25~-18", "起始日期": on(0), "截止日期": on(30), "仓租": "3"}
        self.keeper.post("发布库源", 地点="南昌", 托位="30", **room)

        def post(first, last):
            desk = self.shipper.open("/").press("发布货源", "目的地冷库存放")
            desk.type(装货地="九江", 目的地="南昌", 装货时间=on(1, "8:00-10:00"), 货物="冻鸭", 重量="10", 托数="20")
            return desk.type(入库日期=on(first), 出库日期=on(last)).submit()

        self.shipper.book(post(4, 4), "南昌市")
        post(2, 6)
        self.look(self.shipper.sees(f"{day(4)} 只空余 10 托", within="#stores"), "full-in-mid-stay")

    def repost_and_book_abroad(self):
        self.site.python(
            "from datetime import timedelta as days; from django.db.models import F\n"
            "moved = {name: F(name) - days(3) for name in ('pickup_from', 'pickup_to', 'expires_at')}\n"
            "Cargo.objects.filter(goods__in=['芒果', '冻虾']).update(**moved)"
        )
        desk = self.shipper.menu("货源").press("已过期").sees("共 2 条").tick("全选")
        self.look(desk, "expired")
        desk.press("重新发布所选").sees("已重新发布 2 条")
        chicago, phoenix = "41.88,-87.63 America/Chicago", "33.45,-112.07 America/Phoenix"
        self.truck(chicago, 司机人数="2")
        cargo = self.cargo("frozen beef", "38k lbs", f"{chicago}→{phoenix}", 要求到达=on(4, "17:00"))
        self.shipper.book(cargo, "41.88")
        self.look(self.shipper.sees(re.compile("08:00–10:00 C[SD]T"), "17:00 MST"), "abroad")

    def keep_numbers_private_and_rate(self):
        cargo = self.cargo("草莓", "1", "丹东→沈阳")
        self.shipper.press("修改", "更多").type(
            备注="3号门，运费 4500-5000，打 幺三七 0000 1111，加V xianfeng88"
        ).press("保存")
        snooper = self.keeper.open(cargo).sees("3号门，运费 4500-5000，打 •••，•••")
        snooper.press(SHIPPER)
        assert PHONES[SHIPPER] not in snooper.page.content()
        self.look(snooper.open(self.rescue), "not-yours")
        assert PHONES[CARRIER] not in snooper.page.content()
        self.carrier.open(self.rescue).sees(PHONES[SHIPPER]).type(实测温度="-19").press("登记送达")
        self.shipper.open(self.rescue).tick("5 ★").press("提交评价").sees("★★★★★")
        assert self.shipper.main.get_by_text("提交评价").count() == 0
        self.look(self.shipper.press(CARRIER).sees("综合评分"), "company")


def test_a_dispatchers_day(new_site, open_page, screenshot, tmp_path):
    today = Day(new_site().start("--workers", 1), open_page, screenshot, tmp_path)
    today.set_up()
    today.sign_in_by_keyboard()
    today.import_a_sheet_twice()
    today.find_a_truck()
    today.race_for_one_truck()
    today.fill_a_truck_leg_by_leg()
    today.block_a_drop_and_override_the_mixing_rule()
    today.consolidate()
    today.find_a_way_home()
    today.cancel_and_break_down()
    today.store_what_is_refused()
    today.find_a_room_full_in_mid_stay()
    today.repost_and_book_abroad()
    today.keep_numbers_private_and_rate()
