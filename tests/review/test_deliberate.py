"""An answer is only ever recorded for what is on the screen, by a deliberate act."""

import socket

import numpy as np
import pytest
from helpers import logged, stated, write_photos
from playwright.sync_api import expect
from review.hands import press, retype
from review.pages import expect_answers, pause_typing, review, seen, serving

from cssc.research.demo import write_clip

LABELS = 'path,label,note\n"across0.png" , dog ,\ndown0.png,cat,\ndown1.png,,to do\n'


@pytest.fixture
def folder(tmp_path):
    folder = write_photos(tmp_path / "photos", 0, 20)
    (folder / "labels.csv").write_text(LABELS)
    return folder


def give_class(page, path, name):
    page.click("nav [href='#classes']")
    retype(page, "#file-search", path)
    tile = page.locator(f"#class-grid .tile[title='{path}']:only-child")
    tile.hover()
    tile.get_by_label("Give a class").click()
    page.keyboard.type(name + "\n")
    expect(page.locator("#saved")).to_contain_text(f"1 item as “{name}”")


def test_keys_and_clicks_that_were_not_meant_as_answers(page, folder):
    with review(page, folder):
        page.keyboard.press("2")
        left = seen(page, "#stage")[0]
        page.keyboard.press("c")
        page.keyboard.type("tulips\nsunflowers\nswans 1 ducks\n", delay=40)
        expect_answers(page, 1)
        assert stated(folder)[left] == "tulips"
        pause_typing(page)
        assert len(logged(folder)) == 1

        seen(page, "#stage")
        page.click("#same")
        expect_answers(page, 2)
        seen(page, "#stage")
        page.keyboard.press("Space")
        expect(page.locator("#saved")).to_contain_text("skipped")
        last = seen(page, "#stage")
        page.dblclick("#different", delay=200)
        expect_answers(page, 3)
        assert seen(page, "#stage") != last
        assert [step["pair"][0] for step in logged(folder) if "pair" in step] == [
            "same",
            "different",
        ]

        page.keyboard.press("c")
        page.keyboard.type("1")
        expect(page.get_by_role("option", selected=True)).to_contain_text("new class")
        retype(page, "#typed", "Dog")
        expect(page.get_by_role("option")).to_have_text(
            ["dogexists already", "Doga second class, beside “dog”"]
        )
        page.keyboard.press("Enter")
        expect(page.locator("#saved")).to_have_text("Saved: 1 item as “dog”.")
        pause_typing(page)
        for count in (3, 2):
            page.keyboard.press("u")
            expect_answers(page, count)
        assert seen(page, "#stage") == last
        assert stated(folder) == {left: "tulips"}


def test_a_drag_unticks_and_undo_brings_the_page_back(page, folder):
    with review(page, folder):
        shown, tiles = seen(page), page.locator("#group-grid .tile")
        tiles.nth(0).drag_to(tiles.nth(1))
        expect(page.locator("[aria-checked=false]")).to_have_count(2)
        page.keyboard.press("r")
        page.keyboard.type("new\n")
        expect_answers(page, 1)
        assert stated(folder, "no") == dict.fromkeys(shown[:2], "new")
        assert stated(folder) == dict.fromkeys(shown[2:], "new")
        page.click("#undo")
        expect_answers(page, 0)
        assert seen(page) == shown
        expect(page.locator("[aria-checked=false]")).to_have_count(2)
    assert (folder / "labels.csv").read_text() == LABELS


def test_the_users_rows_and_edits_are_kept_and_shown(page, folder):
    file = folder / "labels.csv"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = "--port", str(free.getsockname()[1])
    with review(page, folder, *port):
        give_class(page, "across0.png", "a, b")
        give_class(page, "down1.png", "cat")
        assert stated(folder) == {"across0.png": "a, b", "down1.png": "cat"}
        for count in (1, 0):
            page.click("#undo")
            expect_answers(page, count)
        assert file.read_text() == LABELS

        give_class(page, "down2.png", "cat")
        file.write_text(edited := LABELS + "down2.png,lynx,my note\n")
        expect(page.locator("#class-list")).to_contain_text("lynx")
        page.click("#undo")
        expect(page.locator("#saved")).to_contain_text("Undone: 1 item as “cat”")
        assert file.read_text() == edited

        file.write_text(edited + "nothing.png,cat,\n")
        expect(page.locator("#problem")).to_contain_text("line 6")
        file.write_text(edited)
        expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#problem")).to_contain_text("not running")
    file.write_text(LABELS)
    with serving(folder, *port) as (_, address):
        expect(page.locator("#problem")).to_contain_text(
            "Open the one that cssc review has printed"
        )
        page.goto(f"{address}#classes")
        expect(page.locator("#class-list")).to_contain_text("cat")
        expect(page.locator("#class-list")).not_to_contain_text("lynx")


def test_a_skipped_item_can_be_a_classs_only_example(page, folder):
    (folder / "labels.csv").write_text("path,label\nacross0.png,dog\n")
    with review(page, folder):
        page.keyboard.press("2")
        skipped = seen(page, "#stage")[0]
        page.click("#skip")
        expect(page.locator("#saved")).to_contain_text("skipped")
        give_class(page, skipped, "new")
        (folder / "labels.csv").write_text(f"path,label\n{skipped},new\n")
        page.click("nav [href='#pairs']")
        expect(page.locator("#stage figcaption").last).to_have_text(f"new {skipped}")


def test_a_clip_plays_to_its_end_with_controls(page, folder):
    frames = [np.full((32, 48, 3), 200 * (n > 36), np.uint8) for n in range(46)]
    write_clip(folder / "late.avi", frames)
    with review(page, folder):
        page.click("nav [href='#classes']")
        retype(page, "#file-search", "late")
        tile = page.locator("#class-grid .tile[title='late.avi']:only-child")
        tile.hover()
        tile.get_by_label("Enlarge").click()
        page.wait_for_function("() => document.querySelector('video[controls]')?.duration > 3.5")
        brightness = page.locator("video").evaluate("""async (video) => {
            video.pause();
            video.currentTime = 3.4;
            await new Promise((done) => (video.onseeked = done));
            const canvas = new OffscreenCanvas(1, 1).getContext("2d");
            canvas.drawImage(video, 0, 0);
            return canvas.getImageData(0, 0, 1, 1).data[1];
        }""")
        assert brightness > 150


def test_undo_after_a_reload_brings_the_marks_and_ticks_outlast_a_renamed_file(page, folder):
    unticked = page.locator("[aria-checked=false]:visible")
    with review(page, folder):
        seen(page)
        press(page, "4")
        page.get_by_role("button", name="Check 36").click()
        wrong = seen(page, "#check-grid")[1]
        press(page, "ArrowRight", "ArrowRight", "Space", "Enter")
        expect_answers(page, 1)
        page.reload()
        page.click("#undo")
        expect(unticked).to_have_attribute("title", wrong)

        press(page, "3")
        for name in ("across7.png", "down7.png"):
            page.click(f"#class-grid .tile[title='{name}']")
        (folder / "down7.png").rename(folder / "renamed.png")
        retype(page, "#file-search", "renamed")
        expect(page.locator("#class-grid .tile:only-child")).to_have_attribute(
            "title", "renamed.png"
        )
        for said in ("1 ticked file changed or went", "Saved: 1 item as “cat”"):
            page.click("#move")
            page.get_by_role("option", name="cat").click()
            expect(page.locator("#saved")).to_contain_text(said)
            expect(page.locator("#move")).not_to_contain_text("2 items")
    assert stated(folder)["across7.png"] == "cat"
