"""What a person does with a page, and sees on it."""

from playwright.sync_api import expect
from review.pages import pause_typing


def retype(page, selector, text):
    page.click(selector)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def is_cut_off(locator):
    return locator.evaluate_all(
        "all => all.some(own => own.scrollWidth > own.clientWidth"
        " || own.scrollHeight > own.clientHeight)"
    )


def expect_no_overflow(page):
    too_wide = page.locator("html, main, dialog[open], #table").evaluate_all(
        "all => all.filter(own => own.scrollWidth > own.clientWidth).map(own => own.tagName)"
    )
    assert not too_wide


class Mouse:
    """Only a new class's name is typed."""

    def __init__(self, page):
        self.page = page

    def press(self, selector, _key):
        self.page.click(selector)

    def untick(self, holder, places):
        for place in places:
            self.page.locator(f"{holder} .tile").nth(place).click()

    def choose(self, name):
        option = self.page.get_by_role("option").filter(has_text=name)
        if not option.count():
            retype(self.page, "#typed", name)
        option.first.click()


class Keyboard(Mouse):
    def press(self, selector, key):
        expect(self.page.locator(selector)).to_be_enabled()
        if key:
            self.page.keyboard.press(key)
            return
        while not self.page.locator(selector).evaluate("node => node === document.activeElement"):
            self.page.keyboard.press("Tab")
        self.page.keyboard.press("Enter")

    def untick(self, holder, places):
        for place in places:
            while not self.page.locator(f"{holder} .tile:nth-child({place + 1}):focus").count():
                self.page.keyboard.press("ArrowRight")
            self.page.keyboard.press("Space")

    def choose(self, name):
        self.page.keyboard.type(name + "\n")
        pause_typing(self.page)
