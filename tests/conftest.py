import logging
import os
import shutil
from pathlib import Path

# Tests run side by side, a core each.
os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from helpers import write_photos
from hypothesis import settings

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "page" in item.fixturenames:
            item.add_marker("in_a_browser")


@pytest.fixture(scope="session")
def shared():
    if not os.environ.get("CSSC_TEST_DATA"):
        pytest.skip("CSSC_TEST_DATA does not name a folder with the real data")
    return Path(os.environ["CSSC_TEST_DATA"]).resolve()


@pytest.fixture(autouse=True)
def all_messages(caplog):
    """A traceback in the log, as from a thread or a route, fails the test."""
    caplog.set_level(logging.INFO, "cssc")
    yield
    assert not [record.getMessage() for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
def photos(tmp_path):
    """Two classes with three labelled and eight unlabelled photos each."""
    return write_photos(tmp_path / "photos")


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, errors = browser.new_page(), []
        page.context.on("weberror", lambda report: errors.append(report.error))
        page.context.on("response", lambda reply: reply.status == 500 and errors.append(reply.url))
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        yield page
        browser.close()
    assert not errors
