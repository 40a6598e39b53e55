"""What a person does with a page, and sees on it."""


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
