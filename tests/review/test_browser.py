import re
import subprocess
import sys
from contextlib import contextmanager

from helpers import cssc, predictions, read_rows, write_photos
from playwright.sync_api import expect

NAMES = {"across": "<img src=x onerror=alert(1)>", "down": "007"}
expect.set_options(timeout=30_000)


@contextmanager
def review(page, *options):
    """Ends with kill -9."""
    command = [sys.executable, "-m", "cssc", "review", *options, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            page.goto(
                next(
                    match[0]
                    for line in server.stderr
                    if (match := re.search(r"http://127.0.0.1:\d+/", line))
                )
            )
            yield
        finally:
            server.kill()


def shown(page):
    return [image.get_attribute("alt") for image in page.locator("#stage img").all()]


def kind(path):
    return re.match("[a-z]+", path)[0]


def expect_answers(page, count):
    expect(page.locator("#progress")).to_contain_text(re.compile(f"^{count} answer"))


def test_from_nothing_to_predictions(page, tmp_path):
    photos = write_photos(tmp_path / "photos", 0, 12)
    options = photos, "--out", tmp_path / "out", "--features", "phog,lbp"
    with review(page, *options):
        expect(page.locator("#prompt")).to_have_text("What is this?")
        n_answers, named = 0, set()
        while len(named) < 2:
            assert page.locator("#named").is_visible() == bool(named)
            named.add(kind(shown(page)[0]))
            page.keyboard.type(NAMES[kind(shown(page)[0])] + "\n")
            n_answers += 1
            expect_answers(page, n_answers)
        page.click("#named")
        for _ in range(3):
            expect(page.locator("#prompt")).to_contain_text("the same kind")
            last = shown(page)
            page.keyboard.press("s" if kind(last[0]) == kind(last[1]) else "d")
            n_answers += 1
            expect_answers(page, n_answers)
        page.keyboard.press("u")
        expect_answers(page, n_answers - 1)
        assert shown(page) == last
        page.wait_for_function("() => document.querySelector('#stage img').naturalWidth === 48")
    assert len(read_rows(photos / "pairs.csv")) == 2

    with review(page, *options):
        expect_answers(page, n_answers - 1)
        expect(page.locator("#prompt")).to_contain_text("the same kind")
        expect(page.locator("aside h3")).to_have_text(
            [re.compile(f"^{re.escape(name)} 12") for name in sorted(NAMES.values())]
        )
        page.locator("aside .tile").first.click()
        corrected = page.locator("dialog img").get_attribute("alt")
        page.locator("dialog input").fill("third")
        page.keyboard.press("Enter")
        expect(page.locator("aside h3")).to_have_count(3)

    cssc("classify", *options)
    found = predictions(tmp_path / "out")
    assert (found[corrected]["label"], found[corrected]["source"]) == ("third", "given")
    assert sum(row["source"] == "given" for row in found.values()) == n_answers - 2
    assert all(
        row["label"] == NAMES["across"] for path, row in found.items() if kind(path) == "across"
    )
