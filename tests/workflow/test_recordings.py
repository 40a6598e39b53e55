"""From long recordings and spans to times."""

import numpy as np
import pytest
from helpers import (
    predictions,
    read_rows,
    review_session,
    snakemake,
    stated,
    write_photo,
    write_recording,
)
from review.pages import review

import cssc
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.descriptors import DESCRIPTORS
from cssc.drivers.folder import make_features, opened
from cssc.features import vocabulary
from cssc.features.cache import FeatureCache
from cssc.features.extraction import extract_shard
from cssc.features.planning import Plan
from cssc.features.shards import split_work
from cssc.features.sight import Sight
from cssc.features.space import FeatureSpace, choose_descriptors
from cssc.research.experiments.splits import Trial
from cssc.research.trials import labelled_rows
from cssc.review import saying
from cssc.run.plan import plan
from cssc.support.files import read_json

KINDS = {"a b.mp4": "ssssggggggsssssggg", "unlabelled/b.mp4": "gggggssssssggggsss"}
LABELS = "path,start,end,label\na b.mp4,0,3,s\na b.mp4,0:05,0:00:08,g<-->\nb,0,2,g<-->\nb,6,8,s\n"
EVENTS = [
    ("a b.mp4", "0", "4", "s"),
    ("a b.mp4", "4", "10", "g<-->"),
    ("a b.mp4", "10", "15", "s"),
    ("a b.mp4", "15", "18", "g<-->"),
    ("unlabelled/b.mp4", "0", "5", "g<-->"),
    ("unlabelled/b.mp4", "5", "11", "s"),
    ("unlabelled/b.mp4", "11", "15", "g<-->"),
    ("unlabelled/b.mp4", "15", "18", "s"),
]
OPTIONS = {"features": "flow", "window": 1, "cores": 1}


@pytest.fixture
def folder(tmp_path):
    for seed, (name, kinds) in enumerate(KINDS.items()):
        write_recording(tmp_path / "data/camera" / name, kinds, seed)
    (tmp_path / "data/camera/labels.csv").write_text(LABELS)
    return tmp_path / "data/camera"


def events(out):
    return [tuple(row.values())[:4] for row in read_rows(out / "events.csv")]


def test_spans_give_events_that_follow_the_files_and_teach_others(folder, tmp_path, caplog):
    cssc.classify(folder, out := tmp_path / "out", sort="links", **OPTIONS)
    assert events(out) == EVENTS
    assert predictions(out)["a b.mp4#t=2,3"]["source"] == "given"
    header, first, second, *_ = (out / "subtitles/a b.vtt").read_text().split("\n\n")
    assert (header, first[:-4]) == ("WEBVTT", "00:00:00.000 --> 00:00:04.000\ns (")
    assert "\ng&lt;--&gt; (" in second
    assert not list(out.glob("sorted/*/*.mp4*"))

    (folder / "unlabelled/b.mp4").rename(folder / "c.mp4")
    caplog.clear()
    cssc.classify(folder, out, **OPTIONS)
    assert "to extract" not in caplog.text
    assert events(out) == [(path.replace("unlabelled/b", "c"), *rest) for path, *rest in EVENTS]
    assert [(out / "subtitles" / name).exists() for name in ("c.vtt", "unlabelled/b.vtt")] == [
        True,
        False,
    ]

    write_recording(tmp_path / "new/d.mp4", "ggggssssgg", 5)
    write_recording(tmp_path / "new/short.mp4", "s", 6)
    cssc.classify(tmp_path / "new", tmp_path / "applied", sorter=out / "sorter.npz", closed=True)
    assert [event[1:] for event in events(tmp_path / "applied")] == [
        ("0", "4", "g<-->"),
        ("4", "8", "s"),
        ("8", "10", "g<-->"),
        ("0", "1", "s"),
    ]


@pytest.mark.slow
def test_a_project_gives_the_same_events_and_mends_them(folder, tmp_path):
    (tmp_path / "config.yaml").write_text("window: 1\ndescriptors: [flow]\ncurves: false")
    snakemake(tmp_path)
    assert events(tmp_path / "results/camera") == EVENTS
    (subtitles := tmp_path / "results/camera/subtitles/unlabelled/b.vtt").unlink()
    snakemake(tmp_path)
    assert subtitles.exists()


def test_without_a_window_each_file_gets_the_class_that_appears_in_it(tmp_path):
    folder, out = tmp_path / "in", tmp_path / "out"
    clips = {"shake/a.mp4": "rrrrssrr", "shake/b.mp4": "ssrrrrrr", "glide/c.mp4": "rrggrrrr"}
    clips |= {"glide/d.mp4": "rrrrrrgg", "calm/e.mp4": "rrrrrr", "calm/f.mp4": "rr"}
    clips |= {"late.mp4": "r" * 18 + "ss", "both.mp4": "rrggggrrss", "none.mp4": "rrrrrr"}
    for seed, (name, kinds) in enumerate(clips.items()):
        write_recording(folder / name, kinds, seed)
    found = cssc.classify(folder, out, features="flow,jolts", sort="links", cores=1)
    rows = predictions(out)
    assert list(rows) == list(found.predictions["path"]) == sorted(clips)
    said = [
        (rows[clip]["label"], float(rows[clip]["confidence"]) >= 0.7) for clip in list(clips)[-3:]
    ]
    assert said == [("shake", True), ("glide", False), ("calm", True)]
    assert rows["shake/a.mp4"]["source"] == "given"
    assert ("late.mp4", "18", "20", "shake") in events(out)
    assert ("shake/a.mp4", "0", "4", "calm") in events(out)
    assert (out / "sorted/shake/late.mp4").exists()

    table = out / "predictions.csv"
    table.write_text(table.read_text().replace("both.mp4,glide", "both.mp4,shake"))
    cssc.classify(folder, out, features="flow,jolts", cores=1)
    assert stated(folder) == {"both.mp4": "shake"}
    assert predictions(out)["both.mp4"]["source"] == "given"


def test_an_annotation_programs_export_is_never_edited(folder, tmp_path):
    export = "video,onset,duration,action\na b.mp4,0,3,s\na b.mp4,5,3,g\n"
    (folder / "labels.csv").write_text(export)
    with opened(folder, tmp_path / "out", features="flow") as dataset:
        dataset.book.say("span", "", (span := ["a b.mp4#t=12,14"]), {"s": span})
    assert (folder / "labels.csv").read_text() == export
    assert dataset.listed_anew().evidence.class_counts == {"g": 1, "s": 2}


def test_bare_streams_are_read(shared, tmp_path):
    found = cssc.classify(shared / "fixtures/inputs/recorder-files", tmp_path, features="lbp")
    assert {"ch01.h264", "ch02.dav"} <= set(found.predictions["path"])


def test_the_curves_hold_whole_recordings_out(folder, tmp_path):
    spans = (
        f"{name},{t},{t + 1},{kind}"
        for name, kinds in KINDS.items()
        for t, kind in enumerate(kinds)
    )
    (folder / "labels.csv").write_text("\n".join(["path,start,end,label", *spans]))
    with opened(folder, tmp_path / "out", features="flow", window=1) as dataset:
        make_features(dataset, 1)
    _, classes, recordings = labelled_rows(dataset)
    assert recordings.tolist() == [0] * 18 + [1] * 18
    assert Trial(classes, 0, 0, recordings).taught.sum() == 18


@pytest.mark.parametrize("window", [0.1, -1, float("nan"), float("inf")])
def test_a_window_that_is_no_length_is_refused(window, tmp_path):
    with pytest.raises(cssc.UserError, match="window"):
        cssc.classify(tmp_path, tmp_path / "out", window=window)


def test_a_cover_among_recordings_leaves_them_their_motion(folder, tmp_path):
    write_photo(folder / "cover.png", "down", 0)
    assert "stip" in [
        descriptor.name for descriptor in choose_descriptors(["recommended"], {CLIP, "photo"})
    ]
    cssc.classify(folder, out := tmp_path / "out", **OPTIONS | {"features": "flow,jolts,lbp"})
    assert events(out) == EVENTS
    write_photo(tmp_path / "photos/a.png", "down", 1)
    options = {"sorter": out / "sorter.npz", "closed": True}
    assert len(cssc.classify(tmp_path / "photos", tmp_path / "applied", **options).paths) == 1


def test_a_damaged_clip_among_photos_costs_only_itself(photos, tmp_path):
    (photos / "bad.mp4").write_bytes(b"no video")
    found = cssc.classify(photos, tmp_path / "out", features="lbp,stip,flow", cores=1)
    assert (len(found.paths), read_rows(tmp_path / "out/skipped.csv")[0]["path"]) == (22, "bad.mp4")


def test_a_recording_is_shared_in_unbroken_runs():
    windows = [Item("a.mp4", CLIP, "9", start=t, end=t + 2) for t in range(0, 400, 2)]
    work = [(windows[n], ["flow"]) for n in np.random.default_rng(0).permutation(200)]
    parts = list(split_work(work, FeatureSpace({"flow": DESCRIPTORS["flow"]}, {}, None), 4))
    runs = sorted(([item for item, _ in part] for _, part in parts), key=lambda run: run[0].span)
    assert runs == [windows[start : start + 50] for start in range(0, 200, 50)]


def test_an_interrupted_run_goes_on_with_the_same_features(folder, tmp_path):
    choices = {"features": "flow,lbp", "window": 1}
    with opened(folder, tmp_path / "whole", **choices) as whole:
        make_features(whole, 1)
    with opened(folder, tmp_path / "resumed", **choices) as resumed:
        plan(resumed, 1, 1)
        work = [(Item(*item), names) for item, names in read_json(resumed.work.shards / "0.json")]
        planned = Plan.load(resumed.work.plan)
        extract_shard(planned.shards[0], work[:7], folder, planned.space, resumed.cache, "")
        make_features(resumed, 1)
    assert len(read_json(resumed.work.shards / "0.json")) == 36 - 7
    assert resumed.work.matrix.read_bytes() == whole.work.matrix.read_bytes()


def test_words_are_fitted_on_motion_even_if_the_sample_is_still(tmp_path):
    write_recording(tmp_path / "a.mp4", "rrrrss")
    items = Catalog.of(Item("a.mp4", CLIP, "9", "", "", "1", t, t + 1) for t in range(6))
    cache, still = FeatureCache(tmp_path / "store"), {"stip": items.keys[:4]}
    names = vocabulary.provide_vocabularies(still, items, tmp_path, cache, 1)
    assert cache.vocabulary(names["stip"]).any()


def test_the_review_corrects_one_window_of_a_span_and_renames_the_span(folder, tmp_path):
    with opened(folder, tmp_path / "out", features="flow,lbp", window=1) as dataset:
        make_features(dataset, 1)
    session, file = review_session(dataset), folder / "labels.csv"
    session.close()
    with session.changed:
        saying.label(session, ["a b.mp4#t=1,2"], "g<-->")
        saying.relate(session, "a b.mp4#t=11,12", "unlabelled/b.mp4#t=3,4", "different")
        saying.rename(session, "s", "shake")
        ids, (pair,) = dataset.catalog.ids, session.book.evidence().pairs

        def first_windows():
            return [session.label_of(f"a b.mp4#t={t},{t + 1}").name for t in range(3)]

        assert first_windows() == ["shake", "g<-->", "shake"]
        assert (ids[pair.a], ids[pair.b]) == ("a b.mp4#t=11,12", "unlabelled/b.mp4#t=3,4")
        assert (pair.relation, pair.origin.kind, pair.origin.line) == ("different", "log", 3)
        for _ in range(3):
            session.undo()
        assert first_windows() == ["s"] * 3
    assert file.read_text() == LABELS


def test_the_pages_play_the_window_that_they_show(page, folder, tmp_path):
    with review(page, folder, "--features", "flow", "--window", "1"):
        page.click("nav [href='#pairs']")
        page.wait_for_function("() => document.querySelector('#stage video')?.duration")
        assert page.locator("#stage video").first.evaluate("v => v.duration") < 1.2
        assert "#t=" in page.locator("#stage figcaption").first.inner_text()
        page.keyboard.press("5")
        page.click("#write")
        for link, start in (("events.csv", "path,start"), ("unlabelled/b.vtt", "WEBVTT")):
            with page.expect_download() as download:
                page.get_by_role("link", name=link).click()
            assert download.value.path().read_text("utf-8-sig").startswith(start)
    page.goto((folder.parent / "out/report.html").as_uri())
    links = page.locator("a[download]").evaluate_all("all => all.map(link => link.href)")
    offered = "answers.csv", "events.csv", "subtitles/a b.vtt", "subtitles/unlabelled/b.vtt"
    assert links[2:] == [(folder.parent / "out" / name).as_uri() for name in offered]
    stretches = page.locator(".timeline").first.locator("button")
    assert [stretch.get_attribute("title").split(",")[0] for stretch in stretches.all()][1:3] == [
        "0:04 to 0:10: g<-->",
        "0:10 to 0:15: s",
    ]
    stretches.nth(2).click()
    assert page.inner_text("#path") == "a b.mp4#t=12,13"
    assert page.get_by_text("Open the original").get_attribute("href").endswith("%20b.mp4#t=12,13")


def test_a_window_that_repeats_the_last_is_not_shown_to_the_model_again():
    ground = np.random.default_rng(0).integers(200, size=(64, 64, 3), dtype=np.uint8)
    visited = ground.copy()
    visited[20:24, 20:24] += 40
    first, noisy, changed, elsewhere = (
        Sight(Item("a.mp4", CLIP, content=content, start=0, end=1), [still], True, 224)
        for content, still in (("a", ground), ("a", ground + 3), ("a", visited), ("b", ground))
    )
    assert [sight.repeats(first) for sight in (noisy, changed, elsewhere)] == [True, False, False]
