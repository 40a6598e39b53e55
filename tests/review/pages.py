"""Driving the real page."""

import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
from helpers import assert_no_noise, write_photos
from PIL import Image
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@contextmanager
def serving(folder, *options):
    """The process and its address. Ends with kill -9."""
    features = () if "--features" in options else ("--features", "phog,lbp")
    places = folder, "--out", folder.parent / "out", *features
    command = [sys.executable, "-m", "cssc", "review", *places, *options, "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            output = ""
            while not (found := re.search(r"http://127.0.0.1:\d+/\S*", output)):
                line = server.stderr.readline()
                assert line, output
                output += line
            yield server, found[0]
        finally:
            server.kill()
        output += server.stderr.read()
        assert_no_noise(output)
        assert "Traceback" not in output, output


@contextmanager
def review(page, folder, *options):
    with serving(folder, *options) as (server, address):
        if not page.url.startswith(address):
            page.goto(address)
        yield server


def with_strangers(folder):
    write_photos(folder, 0, 20)
    for number in range(8):
        blocks = np.random.default_rng(number).integers(256, size=(4, 4, 3), dtype=np.uint8)
        Image.fromarray(blocks).resize((48, 48)).save(folder / f"stranger{number}.png")
    return folder


def kind(path):
    return re.match("[a-z]+", path.rpartition("/")[2])[0]


def seen(page, holder="#group-grid"):
    """The paths on the screen, once a person could have seen them."""
    page.wait_for_selector(f"{holder} img")
    page.wait_for_selector("body:not(.unseen)")
    return page.eval_on_selector_all(
        f"{holder} img:not(.close-up)", "all => all.map(image => image.alt)"
    )


def pause_typing(page):
    page.wait_for_timeout(650)


def expect_answers(page, count):
    expect(page.locator("#progress")).to_contain_text(re.compile(f"^{count} answer"))
