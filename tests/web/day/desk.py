"""One person at a browser, who reads Chinese and finds things by their labels."""

import re

from playwright.sync_api import expect

PASSWORD = "leng-lian-2468"


class Desk:
    def __init__(self, page):
        self.page, self.main = page, page.locator("main")

    def open(self, url):
        self.page.goto(url)
        return self

    def menu(self, name):
        self.page.locator("header").get_by_role("link", name=name).click()
        return self

    def press(self, *names, within=None):
        """Click links, buttons or folded headings in turn. `within` is some text of the row that holds the first."""
        place = self.row(within) if within else self.main
        for name in names:
            place.locator("a, button, summary").filter(has_text=name, visible=True).first.click()
            self.page.wait_for_load_state()
            place = self.main
        return self

    def row(self, text):
        return self.main.locator(".match, tr, .choice").filter(has_text=text).first

    def type(self, **by_label):
        for label, text in by_label.items():
            self.main.get_by_label(re.compile(rf"^\s*{label}")).filter(visible=True).first.fill(text)
        return self

    def tick(self, label):
        self.main.get_by_label(label).first.check()
        return self

    def sees(self, *texts, within="main"):
        for text in texts:
            expect(self.page.locator(within)).to_contain_text(text, timeout=30_000)
        return self

    def hears(self, text):
        """The inbox fills within seconds, by the worker."""
        for _attempt in range(60):
            if text in self.menu("消息").main.inner_text():
                break
            self.page.wait_for_timeout(500)
        return self.sees(text)

    def choose_password(self, username):
        self.page.fill("[name=username]", username)
        for name in ("password1", "password2"):
            self.page.fill(f"[name={name}]", PASSWORD)
        return self

    def post(self, what, **fields):
        """From the home page. Returns the new listing's address."""
        return self.open("/").press(what).type(**fields).submit()

    def submit(self):
        self.main.get_by_role("button", name="发布", exact=True).click()
        return self.sees("已发布").page.url

    def book(self, listing, match):
        """Book one of a listing's matches at its listed price. Returns the deal's address."""
        return self.open(listing).press("报价或预订", "立即预订", within=match).sees("约定内容").page.url
