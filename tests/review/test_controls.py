"""The page's dialogs, searches and ticks, under real keys and clicks.

The tests share one server, and each takes back what it saves.
"""

import re
from pathlib import Path

import pytest
from helpers import write_photos
from playwright.sync_api import expect
from review.hands import expect_no_overflow, is_cut_off, press, retype
from review.pages import expect_answers, review, seen, serving, with_strangers

from cssc import __file__ as package

CAT, BOBCAT = "cat", "bobcat_with_a_name_that_is_far_too_long_for_one_line"
UNTICKED = "[aria-checked=false]:visible"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = write_photos(tmp_path_factory.mktemp("controls") / "photos", 0, 24)
    (folder / "labels.csv").write_text(f"path,label\nacross0.png,{BOBCAT}\ndown0.png,{CAT}\n")
    with serving(folder) as (_, address):
        yield address


@pytest.fixture
def page(page, address):
    page.goto(address)
    seen(page)
    return page


def titles(tiles):
    return [tile.get_attribute("title") for tile in tiles.all()]


def test_no_script_sets_a_handler_that_could_cancel_its_event():
    scripts = "".join(path.read_text("utf-8") for path in Path(package).parent.glob("*/page/*.js"))
    assert "addEventListener" in scripts
    assert not re.findall(r"\.on[a-z]+ =|\bon[a-z]{4,}:", scripts)


def test_tiles_and_pairs_are_enlarged_and_closed_by_keys_and_by_mouse(page):
    viewer, tile = page.locator("#viewer"), page.locator("#group-grid .tile").first
    for key in ("Escape", "E", "Space"):
        press(page, "e")
        expect(viewer).to_be_visible()
        press(page, key)
        expect(viewer).to_be_hidden()
    tile.hover()
    tile.get_by_label("Enlarge").dblclick()
    viewer.get_by_role("button", name="Close").click()
    expect(viewer).to_be_hidden()
    press(page, "Space")
    expect(tile).to_have_attribute("aria-checked", "false")

    press(page, "2")
    left, right = seen(page, "#stage")
    press(page, "e")
    expect(viewer.locator("p")).to_have_text(left)
    press(page, "ArrowRight")
    expect(viewer.locator("p")).to_have_text(right)
    press(page, "Escape")
    page.locator("#stage img").last.click()
    expect(viewer.locator("p:visible")).to_have_text(right)


def test_a_stray_letter_locks_nothing_and_a_word_answers_nothing(page):
    press(page, "x", "Space")
    expect(page.locator(UNTICKED)).to_have_count(1)
    page.keyboard.type("big dog\n")
    # The delay is the pace of a person who tries a key again.
    page.keyboard.type("2222", delay=350)
    expect(page.locator("[data-view=pairs]")).to_be_visible()
    expect_answers(page, 0)


def test_a_double_click_stays_in_the_chooser_and_ticks_outlast_a_reload(page):
    press(page, "c")
    page.get_by_role("option", name="other").dblclick(position={"x": 30, "y": 9})
    expect_answers(page, 1)
    expect(page.locator(UNTICKED)).to_have_count(0)
    expect(page.locator("#viewer")).to_be_hidden()

    press(page, "ArrowRight", "ArrowRight", "Space")
    unticked = titles(page.locator(UNTICKED))
    page.reload()
    seen(page)
    assert titles(page.locator(UNTICKED)) == unticked != []
    press(page, "u")
    expect_answers(page, 0)


def test_searches_take_typing_and_keep_the_ticks(page):
    press(page, "3")
    for name in ("across11", "down12"):
        retype(page, "#file-search", name)
        page.locator(f"#class-grid .tile[title='{name}.png']:only-child").click()
    page.reload()
    expect(page.locator("#move")).to_contain_text("Give 2 items a class (1 not shown)")
    page.click("#move")
    page.get_by_role("option", name="other").click()
    expect(page.locator("#saved")).to_have_text("Saved: 2 items as “other”.")
    expect(page.locator("#move")).to_be_disabled()
    press(page, "u")
    expect_answers(page, 0)

    retype(page, "#class-search", CAT)
    expect(page.locator("#class-list button > :first-child")).to_have_text([CAT, BOBCAT])
    press(page, "Enter")
    expect(page.locator("#class-name")).to_have_text(CAT)


def test_measure_shows_whole_names_keeps_its_marks_and_asks_before_giving_up(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for view in ("groups", "pairs", "classes", "finish", "measure"):
        page.click(f"nav [href='#{view}']")
        expect(page.locator(f"[data-view={view}]")).to_be_visible()
        expect_no_overflow(page)
    page.get_by_role("button", name="Check 36").dblclick()
    seen(page, "#check-grid")
    assert not is_cut_off(page.locator("#check-grid .verdict"))
    press(page, "Space", "ArrowRight", "Space")
    wrong = titles(page.locator(UNTICKED))
    assert len(wrong) == 2

    page.click("#abandon")
    expect(page.get_by_role("dialog")).to_contain_text("Give up this sample?")
    expect_no_overflow(page)
    press(page, "Escape")
    page.reload()
    seen(page, "#check-grid")
    assert titles(page.locator(UNTICKED)) == wrong

    page.click("#abandon")
    page.get_by_role("button", name="Give up", exact=True).click()
    expect(page.locator("#sizes")).to_be_visible()
    press(page, "1", "u")
    seen(page, "#check-grid")
    expect(page.locator("#checking")).to_be_visible()
    assert titles(page.locator(UNTICKED)) == wrong


def test_the_overview_saves_from_anywhere_and_a_failed_solve_hides_the_view(page, tmp_path):
    with review(page, with_strangers(tmp_path / "photos")):
        page.set_viewport_size({"width": 360, "height": 640})
        seen(page, "#cards")
        (tile := page.locator("#cards .tile").first).hover()
        enlarge, corner = tile.get_by_label("Enlarge").bounding_box(), tile.bounding_box()
        assert enlarge["x"] > corner["x"] + 26  # Where the tick ends.
        page.locator("#cards input").first.fill("one")
        tile.click(position={"x": 10, "y": 10})
        page.keyboard.press("ControlOrMeta+Enter")
        expect_answers(page, 1)
        seen(page, "#cards")
        expect(page.locator("#cards [aria-checked=false]")).to_have_count(0)

        def failed(route):
            route.fulfill(json=route.fetch().json() | {"failure": "no way"})

        page.route("**/api/state", failed)
        expect(page.locator("#failure")).to_contain_text("no way")
        expect(page.locator("main section:visible")).to_have_count(0)
        page.unroute_all(behavior="wait")
