"""Find, its proof, thresholds and suspects, on a table whose rows are named after their kinds."""

import json
import re

import numpy as np
import pytest
from helpers import LOG, predictions, read_rows, stated
from playwright.sync_api import expect
from review.clients import finish, post, reviewing, settled, shown_classes
from review.hands import Keyboard, expect_no_overflow, press
from review.pages import kind, pause_typing, review, seen, with_strangers

import cssc
from cssc.features.sorter_file import read_sorter

CENTRES = {"empty": 0, "deer": 1, "puma": 2}


def write_table(folder, sizes, labels, spread=1.0):
    rng, lines = np.random.default_rng(0), ["id,a,b,c,d"]
    for name, size in sizes.items():
        rows = 6 * np.eye(4)[CENTRES[name]] + spread * rng.normal(size=(size, 4))
        lines += [",".join([f"{name}{n}", *map(str, row)]) for n, row in enumerate(rows)]
    folder.mkdir(exist_ok=True)
    (folder / "features.csv").write_text("\n".join(lines))
    rows = "".join(f"{path},{label}\n" for path, label in labels.items())
    (folder / "labels.csv").write_text(f"path,label\n{rows}")
    return folder, folder.with_name("out")


@pytest.fixture
def places(tmp_path):
    return write_table(tmp_path / "set", {"empty": 200, "deer": 70, "puma": 30}, {"puma0": "puma"})


def view(client, name, label=""):
    settled(client)
    return client.get(f"/api/{name}", query_string={"of": label}).json


def answer(client, action, label="puma"):
    """As the truth says. Returns the page's paths."""
    items = view(client, "proof" if action == "prove" else action, label)["items"]
    shown = {item["id"]: kind(item["path"]) == "puma" for item in items}
    ticks = {
        "ticked": [i for i in shown if shown[i]],
        "unticked": [i for i in shown if not shown[i]],
    }
    assert post(client, action, shown, proposed=label, **ticks).status_code == 200
    return [item["path"] for item in items]


def most_left(client, label="puma"):
    found = re.search(r"at most (\d+)", view(client, "proof", label)["sentence"])
    return int(found[1]) if found else 0


def test_a_search_keeps_its_curve_and_its_ticks_through_a_restart_and_undo(places):
    with reviewing(*places) as client:
        first, second = answer(client, "find"), answer(client, "find")
        assert ({*map(kind, first)}, {*first} & {*second}) == ({"puma"}, set())
    with reviewing(*places) as client:
        assert view(client, "find", "puma")["curve"] == [[0, 0], [24, 24], [48, 29]]
        post(client, "undo")
        back = view(client, "find", "puma")
        assert [(item["path"], item["ticked"]) for item in back["items"]] == [
            (path, kind(path) == "puma") for path in second
        ]
        assert (back["found"], stated(places[0], "no")) == (25, {})


def test_something_new_moves_on_and_any_item_starts_a_search(places):
    with reviewing(*places) as client:
        page = view(client, "find")["items"]
        assert {kind(item["path"]) for item in page[:2]} == {"empty", "deer"}
        post(client, "look", [item["id"] for item in page])
        assert not {item["id"] for item in page} & {
            item["id"] for item in view(client, "find")["items"]
        }
        for action in ("label", "like"):
            post(client, action, [ids_of(client)["deer3"]], "deer")
        assert {kind(item["path"]) for item in view(client, "find", "deer")["items"]} == {"deer"}


def ids_of(client):
    return {item["path"]: item["id"] for item in client.get("/api/members?count=999").json["items"]}


def test_a_proof_costs_what_it_said_and_outlasts_undo_a_restart_and_a_new_name(places):
    with reviewing(*places) as client:
        assert "at least one" in view(client, "proof", "deer")["obstacle"]
        answer(client, "find"), answer(client, "find")
        offer = view(client, "proof", "puma")["offers"][0]
        assert (offer["left"], offer["percent"]) == (7, 81)
        post(client, "start-proof", value="puma")
        assert post(client, "start-proof", value="puma").status_code == 409
        pages, before = [answer(client, "prove")], most_left(client)
        pages.append(answer(client, "prove"))
        post(client, "undo")
        assert most_left(client) == before
        assert answer(client, "prove") == pages[-1]
    with reviewing(*places) as client:
        post(client, "rename", value="cougar", name="puma")
        while most_left(client, "cougar") > 7:
            pages.append(answer(client, "prove", "cougar"))
        assert offer["checks"] <= 24 * len(pages) < offer["checks"] + 48
        sentence = view(client, "proof", "cougar")["sentence"]
        assert sentence.startswith("You found 30 items of “cougar”. With 95% confidence at most")
        finish(client)
        assert sentence in (places[1] / "report.html").read_text(encoding="utf-8")

        # A class that has taken in another is a different class, until that is undone.
        post(client, "label", [ids_of(client)["deer0"]], "deer")
        post(client, "rename", value="cougar", name="deer")
        assert "classes were merged" in view(client, "proof", "cougar")["ended"]
        post(client, "undo"), post(client, "undo")
        assert view(client, "proof", "cougar")["sentence"] == sentence
    write_table(places[0].with_name("more"), {"empty": 200, "deer": 70, "puma": 31}, {})
    places[0].with_name("more").joinpath("features.csv").replace(places[0] / "features.csv")
    cssc.classify(*places)
    assert "You found" not in (places[1] / "report.html").read_text(encoding="utf-8")


def test_what_a_proof_finds_is_saved_and_a_lost_answer_loosens_its_bound(places):
    with reviewing(*places) as client:
        post(client, "start-proof", value="puma")
        while view(client, "proof", "puma")["items"]:
            answer(client, "prove")
        assert "Every item is checked" in view(client, "proof", "puma")["sentence"]
        assert len(stated(places[0])) == 29
        *lines, last = (log := places[0] / LOG).read_text().splitlines()
        (step := json.loads(last))["no"]["puma"][:3] = []
        log.write_text("\n".join([*lines, json.dumps(step)]))
        assert most_left(client) == 3


def test_a_corrected_tick_leaves_the_unticks_as_they_were_said(places):
    """The mistaken deer once stood for the class in every pair of its page."""
    with reviewing(*places) as client:
        first, *rest = (ids_of(client)[f"deer{n}"] for n in range(6))
        post(client, "find", [first, *rest], proposed="puma", ticked=[first], unticked=rest)
        post(client, "label", [first], "deer")
        assert [view(client, "proof", name)["unchecked"] for name in ("puma", "deer")] == [293, 298]
        assert {shown_classes(client)[f"deer{n}"] for n in range(6)} == {"deer"}


def test_a_pair_is_no_check(places):
    (places[0] / "pairs.csv").write_text("a,b,relation\ndeer0,puma0,different\n")
    with reviewing(*places) as client:
        assert view(client, "proof", "puma")["unchecked"] == 299


def test_an_untick_stands_against_the_model_also_in_a_sorter(places, tmp_path):
    with reviewing(*places) as client:
        post(client, "label", [ids_of(client)[f"puma{n}"] for n in range(20)], "puma")
        post(client, "find", (one := [ids_of(client)["puma25"]]), proposed="puma", unticked=one)
        assert [shown_classes(client)[f"puma{n}"] for n in (24, 25)] == ["puma", ""]
        finish(client)
    chances = {row["path"]: row["puma"] for row in read_rows(places[1] / "probabilities.csv")}
    assert (chances["puma25"], read_rows(places[1] / "suspects.csv")) == ("0", [])
    taught = read_sorter(places[1] / "sorter.npz").evidence
    assert (taught.pairs, len(taught.sides("puma")[1])) == ([], 1)


def test_a_threshold_moves_the_counts_and_goes_into_the_results_and_the_sorter(tmp_path):
    labels = {f"{name}{n}": name for name in ("empty", "puma") for n in range(8)}
    folder, out = write_table(tmp_path / "set", {"empty": 150, "puma": 50}, labels, spread=4)

    def size(client, name="puma"):
        settled(client)
        return next(
            entry["size"] for entry in client.get("/api/classes").json if entry["name"] == name
        )

    with reviewing(folder, out) as client:
        sizes = [size(client)]
        for value in (0.9, 0.1):
            post(client, "threshold", value=value, proposed="puma")
            sizes.append(size(client))
        assert sizes[1] < sizes[0] < sizes[2]
        assert post(client, "threshold", value=0.1, proposed="puma").json["lastStep"]["number"] == 2
        assert post(client, "threshold", value=7, proposed="puma").status_code == 409
    with reviewing(folder, out) as client:
        post(client, "undo")
        assert size(client) == sizes[1]
        post(client, "rename", value="cougar", name="puma")
        shown = size(client, "cougar")
        finish(client)
    chances = {row["path"]: float(row["cougar"]) for row in read_rows(out / "probabilities.csv")}
    taken = {path for path, row in predictions(out).items() if row["label"] == "cougar"}
    assert len(taken) == shown < sizes[0]
    assert (
        min(map(chances.get, taken)) >= 0.9 > max(chances[path] for path in chances.keys() - taken)
    )
    applied = cssc.classify(folder, tmp_path / "again", sorter=out / "sorter.npz")
    assert applied.thresholds == {"cougar": 0.9}


def test_suspects_are_counted_scored_kept_and_changed(tmp_path, caplog):
    labels = {f"{name}{n}": name for name in CENTRES for n in range(30)}
    wrong = {"deer1": "puma", "puma2": "empty", "empty3": "deer"}
    folder, out = write_table(tmp_path / "set", dict.fromkeys(CENTRES, 30), labels | wrong)
    cssc.classify(folder, out)
    assert "3 of the 90 labels look wrong" in caplog.text
    scores = [float(row["score"]) for row in read_rows(out / "suspects.csv")]
    assert (len(scores), scores) == (3, sorted(scores, reverse=True))
    with reviewing(folder, out) as client:
        kept = view(client, "suspect")["item"]
        post(client, "keep", [kept["id"]])
        changed = view(client, "suspect")
        assert changed["instead"] == kind(changed["item"]["path"])
        assert (
            post(client, "label", [changed["item"]["id"]], changed["instead"]).json["nSuspects"]
            == 1
        )
    cssc.classify(folder, out)
    assert len(read_rows(out / "suspects.csv")) == 1
    with reviewing(folder, out) as client:
        post(client, "undo"), post(client, "undo")
        assert view(client, "suspect")["item"]["path"] == kept["path"]


def test_by_keyboard_from_something_new_to_a_proof(page, tmp_path):
    folder = with_strangers(tmp_path / "photos")

    def tick(name):
        paths = seen(page, "#find-grid")
        Keyboard(page).untick(
            "#find-grid", [n for n, path in enumerate(paths) if kind(path) == name]
        )
        press(page, "Enter")

    with review(page, folder):
        seen(page, "#cards")
        press(page, "6")
        for _ in range([*map(kind, seen(page, "#find-grid"))].index("down") + 1):
            press(page, "ArrowRight")
        press(page, "l")
        page.keyboard.type("down\n")
        expect(page.locator("#find-prompt")).to_have_text("Which of these are “down”?")
        pause_typing(page)
        tick("down")
        expect(page.locator("#curve")).to_have_text("19 found in 24 checked")
        press(page, "p")
        expect(page.locator("#offers")).to_contain_text("23 items are unchecked")
        page.wait_for_selector("body:not(.unseen)")
        press(page, "Enter")
        expect(page.locator("#find-prompt")).to_contain_text("at most 23 are left")
        page.set_viewport_size({"width": 360, "height": 640})
        expect_no_overflow(page)
        tick("down")
        expect(page.locator("#find-prompt")).to_contain_text("Every item is checked")
        press(page, "1", "u")
        expect(page.locator("#find-grid .tile:visible")).to_have_count(23)


def test_a_proof_says_that_its_bound_failed_why_it_ended_and_that_it_is_the_second(places):
    with reviewing(*places) as client:
        answer(client, "find"), answer(client, "find")
        post(client, "label", [ids_of(client)["empty0"]], "other")
        post(client, "start-proof", value="puma")
        while most_left(client) > 1:
            answer(client, "prove")
        rest = [item["id"] for item in view(client, "proof", "puma")["items"]]
        post(client, "label", rest[:2], "puma")
        assert "An earlier bound failed" in view(client, "proof", "puma")["sentence"]
        assert most_left(client) > 1
    write_table(more := places[0].with_name("more"), {"empty": 201, "deer": 70, "puma": 30}, {})
    (more / "features.csv").replace(places[0] / "features.csv")
    with reviewing(*places) as client:
        assert "files were added" in view(client, "proof", "puma")["ended"]
        post(client, "start-proof", value="puma")
        assert "This is proof 2 for the class" in view(client, "proof", "puma")["sentence"]


def test_what_a_search_has_passed_over_is_still_new(tmp_path):
    sizes, labels = {"empty": 100, "deer": 3, "puma": 5}, {"puma0": "puma", "empty0": "empty"}
    with reviewing(*write_table(tmp_path / "set", sizes, labels)) as client:
        deer = [ids_of(client)[f"deer{n}"] for n in range(3)]
        post(client, "find", deer, proposed="puma", unticked=deer)
        assert kind(view(client, "find")["items"][0]["path"]) == "deer"


def test_an_undone_suspect_is_the_one_that_comes_back(tmp_path):
    labels = {f"{name}{n}": name for name in CENTRES for n in range(30)}
    wrong = {"deer1": "puma", "puma2": "empty", "empty3": "deer"}
    places = write_table(tmp_path / "set", dict.fromkeys(CENTRES, 30), labels | wrong)
    with reviewing(*places) as client:
        last = min(wrong.keys() - {view(client, "suspect")["item"]["path"]})
        for action in ("keep", "label"):
            post(client, action, [ids_of(client)[last]], kind(last))
            post(client, "undo")
            assert view(client, "suspect")["item"]["path"] == last


def test_after_a_failed_solve_the_page_is_told_so_and_has_no_result(places, monkeypatch):
    def fail(*_):
        raise cssc.UserError("no way")

    with reviewing(*places) as client:
        deer = ids_of(client)["deer0"]
        with monkeypatch.context() as patch:
            patch.setattr("cssc.review.advice.Advisor.advise", fail)
            post(client, "label", [deer], "deer")
            state = settled(client)
        assert (state["failure"], state["progress"], state["nItems"]) == ("no way", None, 0)
        post(client, "undo")
        assert (settled(client)["failure"], settled(client)["nItems"]) == ("", 300)
