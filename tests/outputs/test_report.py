import io
import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import write_photo
from PIL import Image
from playwright.sync_api import expect
from review.hands import expect_no_overflow, is_cut_off, press, retype
from review.test_timeline import write_fading

from cssc.catalog.evidence import Evidence
from cssc.catalog.table import CLIP, PHOTO, ROW, SKIPPED, Catalog, Item
from cssc.features.cache import FeatureCache
from cssc.outputs import pictures
from cssc.outputs.events import find_stretches
from cssc.outputs.findings import Copies
from cssc.outputs.given_labels import GivenLabels
from cssc.outputs.report import Report
from cssc.support.files import digest
from cssc.verdicts.predictions import Predictions
from cssc.verdicts.rows import Rows

HOSTILE = [
    "</script><script>alert(1)</script>",
    '"><img src=x onerror=alert(2)>',
    "{{ 7*7 }} <!-- &amp; \u2028 猫",
]


def encoded(kind, size=(8, 4), **options):
    content = io.BytesIO()
    Image.new("RGB", size, "teal").save(content, kind, **options)
    return content.getvalue()


def open_report(page, folder, paths, classes=("a", "b"), n_identical=0, box="", **changes):
    n_items, cache = len(paths), FeatureCache(folder / "store")
    keys = [digest(max(row, n_identical - 1)).ljust(32, "0") for row in range(n_items)]
    cache.previews.add(dict.fromkeys(keys, encoded("JPEG")))
    cache.animations.add({keys[-1]: encoded("WEBP")})
    found = {
        "predicted": [row % len(classes) for row in range(n_items - 1)] + [-1],
        "confidence": [1, 1]
        + [round(0.4 + 0.6 * (r * 7 % n_items) / n_items, 4) for r in range(2, n_items)],
        "given": [row < 2 for row in range(n_items)],
    }
    result = Predictions(paths, list(classes), **found | changes)
    items = [
        Item(p, CLIP if p.endswith("mp4") else PHOTO, content=k, box=box)
        for p, k in zip(paths, keys, strict=True)
    ]
    close_up = encoded("JPEG", size=(6, 6))
    cache.previews.add({item.close_up.key: close_up for item in items if box})
    listed = Catalog.of([*items, Item(HOSTILE[0], SKIPPED, problem=HOSTILE[1])])
    usable = listed.usable()
    found = Copies.of(keys, []), GivenLabels.of(result, result, usable)
    report = Report(HOSTILE[1], result, usable, listed, *found, {"Data": HOSTILE[0]}, None)
    (folder / "out").mkdir(exist_ok=True)
    html = report.whole(cache, folder / "my photos #1", folder / "out", [])
    (folder / "out/report.html").write_text(html, encoding="utf-8")
    page.goto((folder / "out/report.html").as_uri())
    return SimpleNamespace(html=html, short=lambda: report.short(cache))


def test_hostile_names_stay_text_and_no_list_is_cut_silently(page, tmp_path):
    paths = [f"{name}{number}.jpg" for name in HOSTILE for number in range(50)]
    suspects = {"suspect_labels": [1], "suspect_classes": [2], "contradictions": [list(range(11))]}
    pairs = [(row, row + 1, True) for row in range(110)]
    open_report(page, tmp_path, paths, HOSTILE, 15, suspect_pairs=pairs, **suspects)
    expect(page.locator("h1")).to_have_text(HOSTILE[1])
    names = page.locator("#table td:first-child").all_text_contents()
    assert names == ["Of no named class", *HOSTILE]
    assert page.locator("#skipped td").all_text_contents() == HOSTILE[:2]
    assert page.locator("script").count() == 3
    expect(page.locator("#duplicates")).to_contain_text("Identical, yet in different classes")
    expect(page.locator("#suspects")).to_contain_text("the model thinks “{{ 7*7 }}")
    for section, left, count in (("#duplicates", 3, 15), ("#suspects", 92, 1 + 220 + 11)):
        page.locator(section).get_by_text(f"Show more ({left} left)").click()
        expect(page.locator(f"{section} .tile")).to_have_count(count)


def test_tiles_agree_with_the_csv_and_back_keeps_the_choices(page, tmp_path):
    paths = ["0.png", "1.png", "2024/a b#.png", "3.png", "4.png", "5.mp4"]
    write_photo(tmp_path / "my photos #1" / paths[2], "down", 0)
    open_report(page, tmp_path, paths, confidence=[1, 1, 0.6999, 0.7, 0.29, 0.9])
    expect(page.locator(".verdict")).to_have_text(
        ["no class", "? 69%", "? 29%", "given", "70%", "given"]
    )
    assert page.get_by_alt_text("5.mp4").get_attribute("src").startswith("data:image/webp")
    page.locator("#table").get_by_role("link", name="2", exact=True).click()
    expect(page.locator(".tile")).to_have_count(2)
    for pasted in ('"C:\\Photos\\2024\\A B#.png"', "/home/x/2024/a\\ b#.png", " a b#"):
        retype(page, "#search", pasted)
        expect(page.locator(".tile")).to_have_count(1)
    page.locator(".tile").click()
    expect(page.locator("#path")).to_have_text(paths[2])
    page.get_by_text("Open the original").click()
    page.wait_for_function("() => document.querySelector('body > img')?.naturalWidth === 48")
    page.go_back()
    expect(page.locator("#search")).to_have_value(" a b#")
    expect(page.locator("#doubtful")).to_be_checked()
    expect(page.locator(".tile")).to_have_count(1)
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator(".tile")).to_have_count(6)
    retype(page, "#search", "alert(1)")
    expect(page.locator("#galleries td")).to_have_text(HOSTILE[:2])


def test_the_exact_match_comes_first_and_names_can_be_read_at_320_px(page, tmp_path):
    long = "site_7/camera_2/" + "a_very_long_name_" * 5 + "0042.jpg"
    paths = [f"{n}1.jpg" for n in range(1, 60)] + ["2024/1.jpg", "1.jpg", long, "z.jpg"]
    page.set_viewport_size({"width": 320, "height": 640})
    open_report(page, tmp_path, paths, ("a", "Unbroken" * 8), 2)
    tiles = page.locator("#galleries .tile")
    for typed, first in (("1.jpg", "1.jpg"), ("/home/x/2024/1.jpg", "2024/1.jpg"), ("0042", long)):
        retype(page, "#search", typed)
        expect(tiles.first).to_have_attribute("title", first)
    expect(tiles.first).to_contain_text(re.compile(r"site_7/camera_2/a_very.*_0042\.jpg$"))
    assert not is_cut_off(tiles.first.locator("span"))
    expect_no_overflow(page)
    page.get_by_label("Only the doubtful").check()
    retype(page, "#search", "z.jpg")
    expect(tiles).to_have_count(1)
    expect(page.locator("#galleries")).to_contain_text("Outside the class or the doubt")
    tiles.first.click()
    expect_no_overflow(page)


@pytest.mark.parametrize("n_items", [3500, pytest.param(50_000, marks=pytest.mark.slow)])
def test_each_of_many_items_has_a_picture_in_a_small_page(page, tmp_path, n_items):
    made = open_report(page, tmp_path, [f"photo{n}.jpg" for n in range(n_items)])
    assert page.locator("*").count() < 1000
    assert made.html.count('"/9j/') < 1.01 * pictures.MAX_EMBEDDED
    assert len(made.short()) < 1_500_000
    row = page.evaluate("data.wholes.files.findIndex(Boolean)")
    retype(page, "#search", f"photo{row}.")
    page.locator(".tile").click()
    page.wait_for_function("() => document.querySelector('#enlarged img').naturalWidth === 8")
    open_report(page, tmp_path, ["0.jpg", "1.jpg", "2.jpg"])
    assert not list((tmp_path / "out" / pictures.PICTURES).glob("*/*"))


def test_the_unusual_come_as_close_ups_with_the_whole_one_key_away(page, tmp_path):
    paths, scores = [f"{n}.jpg" for n in range(5)], [9, 0, 1, 3, 2]
    made = open_report(page, tmp_path, paths, box="0.5,0.25,0.25,0.5,0.5", unusualness=scores)
    tiles = page.locator("#unusual .tile")
    assert [tile.get_attribute("title") for tile in tiles.all()] == ["3.jpg", "4.jpg", "2.jpg"]
    expect(tiles.first.locator("img")).to_have_js_property("naturalWidth", 6)
    page.keyboard.press("w")
    expect(tiles.first.locator("img")).to_have_js_property("naturalWidth", 8)
    expect(tiles.first.locator("rect")).to_have_attribute("x", "4")
    # The picture is twice as wide as high, so it fills the middle half of its square.
    image, box = (tiles.first.locator(selector).bounding_box() for selector in ("img", "rect"))
    assert (box["y"] - image["y"]) / image["height"] == pytest.approx(0.375, abs=0.04)
    assert (box["x"] - image["x"]) / image["width"] == pytest.approx(0.5, abs=0.04)
    retype(page, "#search", "w")
    expect(page.locator("#whole")).to_be_checked()
    page.goto("about:blank")
    page.set_content(made.short())
    tiles.first.click()
    expect(page.locator("#enlarged img")).to_have_js_property("naturalWidth", 6)


def test_back_closes_the_picture_and_a_missing_original_is_named(page, tmp_path):
    paths = ["Été.png", "Tromsø.png", "e\u0301te\u0301s.heic", *(f"{n}.png" for n in range(40))]
    write_photo(tmp_path / "my photos #1" / paths[0], "down", 0)
    made = open_report(page, tmp_path, paths, thresholds={"a": 0.1})
    assert "my photos" not in made.html
    assert "my%20photos" not in made.html
    expect(page.locator("#accuracy")).to_contain_text("threshold of “a” was lowered to 10%")
    for _ in range(2):
        page.locator("#table").get_by_role("link", name="a", exact=True).click()
        page.wait_for_function("() => scrollY > 100", timeout=5000)
        page.evaluate("scrollTo(0, 0)")
    viewer, tiles = page.locator("#viewer"), page.locator("#galleries .tile")
    retype(page, "#search", "tromso")
    expect(tiles).to_have_count(1)
    retype(page, "#search", "ete")
    tiles.first.click()
    expect(viewer.locator("img")).to_have_js_property("naturalWidth", 48)
    page.go_back()
    expect(viewer).to_be_hidden()
    expect(tiles).to_have_count(2)
    page.go_forward()
    expect(viewer.get_by_role("link")).to_be_visible()
    press(page, "Escape")
    page.wait_for_function("() => !history.state")
    tiles.last.click()
    expect(viewer).to_contain_text("moved, or this browser cannot show its format")

    def expect_no_original(address, words):
        page.goto("about:blank")
        page.goto(f"{address}#search=ete")
        tiles.first.click()
        expect(viewer).to_contain_text(words)
        expect(viewer.locator("img")).to_have_js_property("naturalWidth", 8)
        expect(viewer.get_by_role("link")).to_have_count(0)

    (tmp_path / "my photos #1" / paths[0]).unlink()
    expect_no_original((tmp_path / "out/report.html").as_uri(), "The original was not found")
    earlier = shutil.copy(tmp_path / "out/report.html", tmp_path / "out/earlier.html")
    open_report(page, tmp_path, paths[:5])
    expect_no_original(earlier.as_uri(), "not with this copy")


def test_spans_count_as_labels_and_next_goes_on_from_the_playing(page, tmp_path):
    write_fading(tmp_path / "a.mp4", 0)
    windows = [Item("a.mp4", CLIP, content="0" * 32, start=s, end=s + 2) for s in range(0, 8, 2)]
    found = Predictions(
        *(
            [window.id for window in windows],
            ["x", "y"],
            [0, 0, 1, 0],
            [1.0] * 4,
            [True] * 3 + [False],
        ),
        **{"suspect_labels": [2], "suspect_classes": [0], "suspect_scores": [0.9]},
        **dict.fromkeys(("unusualness", "presence"), [1.0] * 4),
    )
    for is_by_file, start, after in (
        (False, ".timeline button", "0:04 y"),
        (True, "#suspects td button", "0:06 x"),
    ):
        catalog = replace(Catalog.of(w._replace(length=8) for w in windows), is_by_file=is_by_file)
        listed = Rows.of(found, catalog, Evidence())
        labels = GivenLabels.of(listed.predictions, found, catalog)
        shown = listed.predictions, listed.items, catalog, Copies([], []), labels
        report = Report("", *shown, {}, None, stretches=find_stretches(found, catalog))
        html = report.whole(FeatureCache(tmp_path), tmp_path, tmp_path, [])
        (tmp_path / f"{is_by_file}.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / f"{is_by_file}.html").as_uri())
        expect(page.locator("nav")).to_contain_text("3 labels and 0 pairs")
        expect(page.locator("#suspects")).to_contain_text("Labelled “y”; the model thinks “x”")
        page.locator(start).first.press("Enter")
        expect(page.locator("#about")).to_contain_text("0:0")
        page.wait_for_function("() => document.querySelector('video').played.length")
        page.locator("video").evaluate(
            "(video, time) => { video.pause(); video.currentTime = time; }", 5 if is_by_file else 3
        )
        press(page, "ArrowRight")
        expect(page.locator("#about")).to_contain_text(after, timeout=1500)


@pytest.mark.slow
def test_a_million_items_open_and_are_searched(page, tmp_path):
    paths, rng = [f"day {n // 1000}/IMG_{n}.jpg" for n in range(10**6)], np.random.default_rng(0)
    predicted, confidence = rng.integers(-1, 2, 10**6).tolist(), rng.random(10**6).round(4).tolist()
    result = Predictions(paths, ["a", "b"], predicted, confidence, [False] * 10**6)
    items = Catalog.of(Item(path, ROW) for path in paths)
    labels = GivenLabels.of(result, result, items)
    report = Report("many", result, items, items, Copies([], []), labels, {}, None)
    html = report.whole(FeatureCache(tmp_path), tmp_path, tmp_path, [])
    (tmp_path / "report.html").write_text(html, encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri(), timeout=120_000)
    page.locator("#search").press_sequentially("IMG_987654")
    expect(page.locator("#galleries .tile")).to_have_count(1, timeout=120_000)
    expect(page.locator("#galleries .tile")).to_have_attribute("title", paths[987_654])
