"""The overview, and tags on the page."""

import random

import numpy as np
import pytest
from helpers import logged, stated, write_photos
from playwright.sync_api import expect
from review.clients import answer_group, finish, ids, post, reviewing, settled
from review.pages import expect_answers, kind, pause_typing, review, seen, with_strangers
from workflow.test_library import real_tags, tags_of, write_both

from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.measures.tag_measurement import TagMeasurement
from cssc.verdicts import deciding
from cssc.verdicts.rows import Rows


def test_several_groups_are_named_merged_and_put_aside_in_one_answer(page, tmp_path):
    folder = with_strangers(tmp_path / "in")
    with review(page, folder):
        shown = seen(page, "#cards")
        page.keyboard.press("Enter")
        page.keyboard.type("stripes 1")
        page.keyboard.press("Enter")
        page.keyboard.type("Stripes 1")
        expect(page.locator("#cards .card").first).to_contain_text("Merged with 1")
        page.locator("#cards .tile").nth(2).click()
        page.keyboard.press("o")
        page.locator("#save-names").click()
        expect_answers(page, 1)
        said = stated(folder)
        named = {path: "other" if kind(path) == "stranger" else "stripes 1" for path in shown}
        assert said == {path: label for path, label in named.items() if path != shown[2]}
        assert stated(folder, "no") == {shown[2]: "stripes 1"}
        pause_typing(page)
        page.keyboard.press("u")
        expect(page.locator("#cards input").nth(1)).to_have_value("Stripes 1")
        assert not logged(folder)


def test_tags_on_the_page_from_no_labels_to_the_results(tmp_path):
    write_both(folder := write_photos(tmp_path / "in", 0, 12), 12)
    truth, out = real_tags(folder), tmp_path / "out"
    with reviewing(folder, out, features="phog,lbp", tags=True) as client:
        by_path = ids(client)
        groups = [group["items"] for group in client.get("/api/overview").json["groups"]]
        names = [kind(items[0]["path"]).replace("both", "") for items in groups]
        value = [
            {"value": name, "ticked": [i["id"] for i in items]}
            for name, items in zip(names, groups, strict=True)
        ]
        post(client, "overview", value=value)
        assert settled(client)["classes"] == ["across", "down"]
        assert not client.get("/api/overview").json["groups"]
        group = settled(client)["group"]
        answer_group(client)
        assert stated(folder, "no") == {group["items"][0]["path"]: group["label"] or "new"}
        post(client, "undo")
        for tag in ("across", "down"):
            post(client, "label", [by_path[f"both{n}.png"] for n in range(3)], tag)
        settled(client)
        found = client.get("/api/find?of=down").json["items"]
        assert "down" in truth[found[0]["path"]]
        assert not any(item["given"] for item in found)
        post(client, "measure", value=6, proposed="down")
        page = client.get("/api/measurement").json["page"]
        assert [item["label"] for item in page] == ["down"] * 3 + [""] * 3
        post(client, "check", [item["id"] for item in page], unticked=[page[0]["id"]])
        for _ in range(2):  # Whatever is predicted by now, a click says what the check did.
            assert not client.get("/api/measurement").json["wrong"][0]["hasTag"]
            post(client, "untag", [page[0]["id"]], proposed="down")
        post(client, "undo"), post(client, "undo")
        post(client, "untag", [by_path["both11.png"]], proposed="across")
        post(client, "rename", value="flat", name="across")
        assert finish(client)["classes"] == ["down", "flat"]
    expected = {
        path: {tag.replace("across", "flat") for tag in tags} for path, tags in truth.items()
    }
    found = tags_of(out)
    assert found.pop("both11.png") == {"down"}
    assert sum(found[path] == expected[path] for path in found) >= 33
    assert not list(folder.glob("*.csv"))
    assert "“down”: precision" in (out / "report.html").read_text()


def test_a_tags_measured_recall_holds_the_true_one():
    rng, paths, n_held = np.random.default_rng(0), list(map(str, range(2000))), 0
    truth = rng.random(2000) < 0.1
    said = np.where(truth, rng.random(2000) < 0.7, rng.random(2000) < 0.02)
    found = deciding.tags_of(said[:, None] * 0.9, np.full((2000, 1), -1), paths, ["a"], {})
    catalog = Catalog.of(Item(path, PHOTO) for path in paths)
    for seed in range(40):
        drawn = TagMeasurement.draw_for(
            "a", Rows(found, catalog), range(2000), 300, random.Random(seed)
        )
        drawn.right = [bool(label) == truth[int(path)] for path, label in drawn.sample]
        low, _, high = drawn.scores()["recall"].replace("%", "").split()[:3]
        n_held += int(low) <= 100 * said[truth].mean() <= int(high) < int(low) + 60
    assert n_held >= 38


@pytest.mark.parametrize("closed", [False, True])
def test_the_groups_that_are_left_unnamed_stay_on_the_overview(closed, tmp_path):
    with reviewing(
        with_strangers(tmp_path / "in"), tmp_path / "out", features="phog,lbp", closed=closed
    ) as client:
        groups = [group["items"] for group in client.get("/api/overview").json["groups"]]
        value = [
            {"value": kind(items[0]["path"]), "ticked": [i["id"] for i in items]}
            for items in groups[:2]
        ]
        post(client, "overview", value=value)
        assert settled(client)["classes"] == ["across", "down"]
        left = client.get("/api/overview").json["groups"]
        assert {kind(item["path"]) for group in left for item in group["items"]} == {"stranger"}
