"""From an unlabelled folder with strangers to exported predictions."""

import re
import signal
from collections import Counter

import pytest
from helpers import cssc, predictions, write_photos
from playwright.sync_api import expect
from review.hands import Keyboard, Mouse, retype
from review.pages import expect_answers, kind, review, seen, with_strangers

NAMES = {"across": "<img src=x onerror=alert(1)>", "down": "007", "stranger": "other"}


def check_group(page, person):
    kinds = [kind(path) for path in seen(page)]
    proposed = re.search("“(.*)”", page.inner_text("#group-prompt"))
    name = proposed[1] if proposed else NAMES[Counter(kinds).most_common(1)[0][0]]
    person.untick(
        "#group-grid", [place for place, number in enumerate(kinds) if NAMES[number] != name]
    )
    person.press("#confirm", "Enter")
    if not proposed:
        person.choose(name)
    return name


@pytest.mark.parametrize("hands", [Keyboard, pytest.param(Mouse, marks=pytest.mark.slow)])
def test_from_nothing_to_a_measured_export(page, hands, tmp_path):
    photos, person, named = with_strangers(tmp_path / "photos"), hands(page), []
    with review(page, photos):
        seen(page, "#cards")
        person.press("nav [href='#groups']", "1")
        while len(set(named)) < 3:
            named.append(check_group(page, person))
            expect_answers(page, len(named))
            expect(page.locator("#saved")).to_contain_text("Saved: ")
        person.press("nav [href='#measure']", "4")
        person.press("#sizes button:last-child", "")
        sample, captions = seen(page, "#check-grid"), page.locator("#check-grid .verdict")
        said = [text.replace("no class", "other") for text in captions.all_inner_texts()]
        wrong = [place for place, path in enumerate(sample) if NAMES[kind(path)] != said[place]]
        person.untick("#check-grid", wrong)
        person.press("#check", "Enter")
        expect(page.locator("#measured")).to_contain_text(f"and {len(wrong)} found wrong")
        person.press("nav [href='#finish']", "5")
        person.press("#write", "Enter")
        expect(page.locator("#finish-state")).to_have_text("The results are written")
        page.goto(page.get_by_text("Open the report").evaluate("link => link.href"))
        expect(page.locator("#accuracy")).to_contain_text("The result has not changed since")
    right = [row["label"] == NAMES[kind(p)] for p, row in predictions(tmp_path / "out").items()]
    assert right.count(False) == len(wrong) <= 4
    cssc("export", tmp_path / "out", "--folders", tmp_path / "train")
    assert {kind(path.name) for path in (tmp_path / "train/007").iterdir()} == {"down"}


def test_a_hundred_classes_on_a_phone_and_ctrl_c_writes_the_results(page, tmp_path):
    photos = write_photos(tmp_path / "photos", 0, 60)
    rows = [f"{name}{n}.png,{name} number {n}" for name in ("across", "down") for n in range(50)]
    (photos / "labels.csv").write_text("\n".join(["path,label", *rows]))
    page.set_viewport_size({"width": 360, "height": 700})

    def choose(typed, n_options, option):
        retype(page, "#typed", typed)
        expect(page.get_by_role("option")).to_have_count(n_options)
        page.get_by_role("option").get_by_text(option, exact=True).click()

    with review(page, photos) as server:
        seen(page)
        for view in ("groups", "pairs", "measure", "finish", "classes"):
            page.click(f"nav [href='#{view}']")
            expect(page.locator(f"[data-view={view}]")).to_be_visible()
            assert page.locator("main").evaluate("main => main.scrollWidth") <= 360
        retype(page, "#file-search", "across5")
        expect(page.locator("#class-grid .tile")).to_have_count(11)
        page.click("#class-all")
        page.click("#move")
        choose("down number 4", 11, "down number 47")
        expect(page.locator("#saved")).to_have_text("Saved: 11 items as “down number 47”.")
        page.click("#open-class")
        choose("47", 2, "down number 47")
        page.click("#rename")
        choose("across number 9", 1, "across number 9")
        expect(page.locator("#class-name")).to_have_text("across number 9")
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    rows = predictions(photos.parent / "out").values()
    given = [row["label"] for row in rows if row["source"] == "given"]
    assert given.count("across number 9") == 13
    assert predictions(tmp_path / "out")["down47.png"]["label"] == "across number 9"
