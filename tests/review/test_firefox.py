"""The main path in Debian's Firefox, which Playwright cannot drive."""

import re
import shutil
from collections import Counter

import pytest
from helpers import predictions
from review.pages import kind, serving, with_strangers

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox(tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette")
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("firefox-esr is not on PATH")
    browser = driver.Marionette(bin=program, headless=True, gecko_log=str(tmp_path / "gecko.log"))
    browser.start_session()
    browser.timeout.implicit = 60
    yield browser
    browser.quit()
    browser.cleanup()


def test_from_nothing_to_the_report(firefox, tmp_path):
    def find(selector):
        return firefox.find_element("css selector", selector)

    def wait_for(selector, text):
        firefox.find_element("xpath", f"//*[@id='{selector}'][contains(., '{text}')]")

    with serving(with_strangers(tmp_path / "photos")) as (_, address):
        firefox.navigate(address)
        find("#cards .tile")
        find("nav [href='#groups']").click()
        named = []
        while len(set(named)) < 3:
            find("body:not(.unseen) #group-grid .tile")
            tiles = firefox.find_elements("css selector", "#group-grid .tile")
            kinds = [
                kind(tile.get_attribute("title")).replace("stranger", "other") for tile in tiles
            ]
            proposed = re.search("“(.*)”", find("#group-prompt").text)
            named.append(proposed[1] if proposed else Counter(kinds).most_common(1)[0][0])
            for tile, number in zip(tiles, kinds, strict=True):
                if number != named[-1]:
                    tile.click()
            find("#confirm").click()
            if not proposed:
                find("#chooser[open] #typed").send_keys(named[-1] + "\ue007")
            wait_for("progress", f"{len(named)} answer")
        find("nav [href='#finish']").click()
        find("section:not([hidden]) #write").click()
        wait_for("finish-state", "are written")
    firefox.navigate((tmp_path / "out/report.html").as_uri())
    find("#galleries .tile").click()
    assert find("#viewer[open] #path").text in (found := predictions(tmp_path / "out"))
    assert sum(row["label"] == kind(path) for path, row in found.items()) >= 36
