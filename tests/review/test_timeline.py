"""Labelling spans on the page, and playing the right moment there and in the report."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from helpers import stated, write_recording
from PIL import Image
from playwright.sync_api import expect
from review.pages import pause_typing, review

import cssc

LABELS = "path,start,end,label\na.mp4,0,3,s\na.mp4,5,8,g\na.mp4,10,11,s\n"
# Chromium may rest at earlier frames on its way. Paused, it gets further only by the page's seeks.
AT_REST = """async (video) => {
    video.pause();
    while (video.seeking || video.currentTime < 104.1) await new Promise(requestAnimationFrame);
}"""


def write_fading(path, first_second):
    """Ten seconds, each 25 grey levels brighter, with timestamps from that second on."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=5)
        stream.width = stream.height = 32
        for t in range(50):
            frame = av.VideoFrame.from_ndarray(np.full((32, 32, 3), 25 * (t // 5), np.uint8))
            frame.pts, frame.time_base = t + 5 * first_second, Fraction(1, 5)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def at(page, share, bar="#bar"):
    box = page.locator(bar).bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def grey_level(page):
    shown = Image.open(io.BytesIO(page.locator("video").screenshot())).convert("L")
    return shown.getpixel((shown.width // 2, 20))


def name_it(page, name):
    page.keyboard.press("Enter")
    page.locator("#typed").wait_for()
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_contain_text(f"as “{name}”")
    pause_typing(page)


def test_a_dragged_or_marked_span_wins_over_earlier_ones_and_is_undone(page, tmp_path):
    write_recording((folder := tmp_path / "in") / "a.mp4", "ssssggggggsssssggggg")
    (table := folder / "labels.csv").write_text(LABELS)
    with review(page, folder, "--features", "flow", "--window", "1"):
        page.locator("#timeline-link").wait_for()
        page.keyboard.press("8")
        page.locator("#bar .given").first.wait_for()
        page.mouse.move(*at(page, 12.5 / 20))
        page.mouse.down()
        page.mouse.move(*at(page, 6.5 / 20), steps=4)
        page.mouse.up()
        name_it(page, "x")
        assert stated(folder) == {"a.mp4#t=6,13": "x"}
        expect(page.locator("#bar .given[title*='0:06 to 0:13: x']")).to_be_visible()
        page.keyboard.press("i")
        page.mouse.click(*at(page, 15.5 / 20))
        page.keyboard.press("o")
        name_it(page, "y")
        assert stated(folder)["a.mp4#t=13,16"] == "y"
        for name in "yx":
            page.keyboard.press("u")
            expect(page.locator("#saved")).to_contain_text(f"Undone: {3 + 4 * (name == 'x')} s")
        assert table.read_text() == LABELS


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_the_report_plays_the_clicked_moment_and_its_caption_follows(name, page, tmp_path):
    (folder := tmp_path / "in").mkdir()
    write_fading(folder / name, 100)
    (folder / "labels.csv").write_text("path,start,end,label\na,0,6,dark\na,6,10,light")
    cssc.classify(folder, tmp_path / "out", features="thumbnail", cores=1)
    page.goto((tmp_path / "out/report.html").as_uri())
    page.mouse.click(*at(page, 0.42, ".timeline"))
    page.locator("video").evaluate(AT_REST)
    # The frame is painted some time after the seek has ended.
    assert any(grey_level(page) == pytest.approx(100, abs=8) for _ in range(50))
    expect(page.locator("#about")).to_contain_text("0:04 dark")
    page.locator("video").evaluate("video => { video.playbackRate = 3; video.play(); }")
    expect(page.locator("#about")).to_contain_text("light")
