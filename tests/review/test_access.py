"""Who can reach the page."""

import re
import stat
import urllib.error
import webbrowser
from pathlib import Path

import pytest
from helpers import LOG, cssc
from review.clients import fetch, until
from review.pages import serving

from cssc.review.access import Doorway


def test_nothing_is_served_or_saved_without_the_secret(photos, tmp_path):
    with serving(photos) as (_, address):
        item = until(lambda: fetch(address + "api/state")["group"])["items"][0]
        root = re.match(r"http://[^/]+/", address)[0]
        requests = {
            "": None,
            "api/state": None,
            f"original/{item['id']}": None,
            f"files{photos}/{item['path']}": None,
            "api/label": {"items": [item["id"]], "value": "x"},
        }
        for start in (root, f"{root}{'0' * 32}/"):
            for route, body in requests.items():
                with pytest.raises(urllib.error.HTTPError, match="403"):
                    fetch(start + route, body)
        assert not (photos / LOG).exists()
        assert fetch(address + "api/label", requests["api/label"])["answers"] == 1
        refusal = cssc("review", photos, "--out", tmp_path / "out", "--no-browser", ok=False)
        assert "another cssc review is using" in refusal


def test_the_browser_gets_the_address_from_a_private_file(page, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    with serving(photos) as (_, address):
        (doorway := Doorway(address)).open()
        (file,) = tmp_path.glob("*.html")
        assert until(lambda: opened) == [file.as_uri()]
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        page.goto(opened[0])
        page.wait_for_selector("#group-grid img")
        doorway.close()
        assert not file.exists()
