"""A made-up camera, with the real model, through every driver."""

import json
import shutil

import numpy as np
import pytest
from helpers import cssc as command
from helpers import predictions, read_rows, snakemake
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from review.pages import review, seen
from skimage import data

import cssc
from cssc.research.demo import write_clip

pytestmark = pytest.mark.slow
SIDE, THING = 448, 56
THINGS = {"cat": data.chelsea()[60:260, 130:330], "face": data.astronaut()[60:200, 150:290]}


def frame(seed, kind="", ground=data.gravel):
    """The picture, with a burnt-in clock, and the middle of the thing."""
    rng = np.random.default_rng(seed)
    pixels = np.dstack([ground()[:SIDE, :SIDE]] * 3) * rng.uniform(0.8, 1)
    picture = Image.fromarray((pixels + rng.normal(0, 2, pixels.shape)).clip(0, 255).astype("u1"))
    ImageDraw.Draw(picture).text((8, 6), f"{rng.integers(10**7, 10**8)}", "white", font_size=26)
    corner = rng.integers(60, SIDE - THING, 2)
    if kind:
        picture.paste(Image.fromarray(THINGS[kind]).resize((THING, THING)), tuple(corner))
    return picture, (corner + THING / 2) / SIDE


def write_frames(folder, kinds, first_seed, **more):
    folder.mkdir(parents=True, exist_ok=True)
    middles = {}
    for seed, kind in enumerate(kinds, first_seed):
        picture, middles[f"{kind or 'empty'}{seed}.jpg"] = frame(seed, kind, **more)
        picture.save(folder / f"{kind or 'empty'}{seed}.jpg", quality=92)
    return middles


def holds(row, middle):
    x, y, width, height = (float(row[column]) for column in ("x", "y", "width", "height"))
    return x < middle[0] < x + width < x + 0.4 and y < middle[1] < y + height < y + 0.4


def share_right(out):
    rows = [row for row in predictions(out).values() if row["source"] != "given"]
    return np.mean([bool(row["label"]) and row["path"].startswith(row["label"]) for row in rows])


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera") / "camera"
    write_frames(folder / "empty", [""] * 8, 0)
    middles = write_frames(folder, [""] * 10 + ["cat", "face"] * 5, 100)
    cssc.classify(folder, folder.with_name("out"))
    return folder, folder.with_name("out"), middles


def test_good_examples_set_the_things_apart_and_say_where_they_are(camera):
    _, out, middles = camera
    unusual, found = read_rows(out / "unusual.csv"), predictions(out)
    assert [row["path"].startswith("empty") for row in unusual] == [False] * 10 + [True] * 10
    assert all(holds(row, middles[row["path"]]) for row in unusual[:10])
    assert not any(found[row["path"]]["label"] for row in unusual[:10])
    assert sum(found[row["path"]]["label"] == "empty" for row in unusual[10:]) >= 8
    assert not read_rows(out / "near_duplicates.csv")


def test_a_sorter_judges_one_frame_and_a_batch_in_which_all_are_faulty(camera, tmp_path):
    for count in (1, 8):
        middles = write_frames(folder := tmp_path / str(count), ["cat"] * count, 200)
        cssc.classify(folder, out := tmp_path / f"out{count}", sorter=camera[1] / "sorter.npz")
        assert {row["label"] for row in predictions(out).values()} == {""}
        assert all(holds(row, middles[row["path"]]) for row in read_rows(out / "unusual.csv"))


def test_good_parts_alone_give_a_sorter_with_one_verdict_for_each_picture(tmp_path):
    write_frames(tmp_path / "parts/good", [""] * 10, 0)
    said = command(
        "classify", tmp_path / "parts", "--out", tmp_path / "out", "--false-alarms", ".05"
    )
    assert "needs 19 different examples of 'good', and there are 10" in said
    middles = write_frames(batch := tmp_path / "batch", ["", "", "", "cat", "face"], 500)
    for number in range(7):  # Enough for a new camera, if they were one.
        Image.new("RGB", (SIDE, SIDE), (255 - number,) * 3).save(batch / f"white{number}.png")
    Image.fromarray(data.coffee()).save(batch / "stray.png")
    sorter = cssc.Sorter.load(file := tmp_path / "out/sorter.npz")
    assert "new camera" not in command("apply", file, batch, "--out", tmp_path / "applied")
    rows = predictions(tmp_path / "applied")
    unusual = {row["path"]: row for row in read_rows(tmp_path / "applied/unusual.csv")}
    for path, row in rows.items():
        found = sorter.predict(batch / path).iloc[0]
        assert found.label == row["label"] == "good" * path.startswith("empty")
        assert found.confidence == pytest.approx(float(row["confidence"]), abs=1e-4)
        assert all(found[name] == float(unusual[path][name]) for name in ("x", "y", "width"))
    heat = sorter.heat_map(batch / "cat503.jpg")
    hottest = np.unravel_index(heat.argmax(), heat.shape)[::-1]
    assert np.divide(hottest, SIDE) == pytest.approx(middles["cat503.jpg"], abs=0.07)


def test_an_animal_that_stands_still_in_most_frames_is_not_surely_empty(tmp_path):
    write_frames((folder := tmp_path / "camera") / "empty", [""] * 3, 0)
    write_frames(folder / "face", ["face"] * 2, 10)
    for seed in range(20, 32):
        picture = frame(seed)[0]
        picture.paste(Image.fromarray(THINGS["cat"]).resize((THING, THING)), (200, 200))
        picture.save(folder / f"still{seed}.jpg", quality=92)
    found = cssc.classify(folder, tmp_path / "out").rows()
    assert not [row for row in found if row[1] == "empty" and 0.7 <= row[2] < 1]


def test_stray_photos_do_not_end_a_fixed_scene(shared, tmp_path):
    write_frames(folder := tmp_path / "parts", [""] * 7 + ["cat"], 0)
    rows = "".join(f"empty{number}.jpg,fine\n" for number in range(5))
    (folder / "labels.csv").write_text(f"path,label\n{rows}")
    cssc.classify(folder, tmp_path / "out")
    for path in sorted((shared / "data/caltech256").glob("*/*.jpg"))[::50]:
        shutil.copy(path, folder)
    assert "the scene is fixed" in command("classify", folder, "--out", tmp_path / "out")
    named = {path for path, row in predictions(tmp_path / "out").items() if row["label"]}
    assert all(path.startswith("empty") for path in named)
    assert "the scene is fixed" not in command("classify", folder, "--out", tmp_path / "anew")


def test_teaching_carries_over_to_a_camera_that_saw_other_things(camera, tmp_path):
    folder, out = (shutil.copytree(folder, tmp_path / folder.name) for folder in camera[:2])
    for kind in THINGS:
        write_frames(folder / kind, [kind] * 3, 300)
    cssc.classify(folder, out)
    assert share_right(out) == 1
    write_frames(tmp_path / "new", [""] * 8 + ["cat", "face"] * 3, 400, ground=data.grass)
    said = command("apply", out / "sorter.npz", tmp_path / "new", "--out", tmp_path / "applied")
    assert "has a new camera" in said
    found = predictions(tmp_path / "applied").values()
    assert all(row["path"].startswith(row["label"]) for row in found)
    assert all(row["label"] for row in found if not row["path"].startswith("empty"))


def test_a_project_gives_the_same_and_then_has_nothing_to_do(camera, tmp_path):
    shutil.copytree(camera[0], tmp_path / "data/camera")
    (tmp_path / "config.yaml").write_text("curves: false")
    assert "close_up" in snakemake(tmp_path)
    for name in ("predictions.csv", "unusual.csv"):
        assert read_rows(tmp_path / "results/camera" / name) == read_rows(camera[1] / name)
    assert "Nothing to be done" in snakemake(tmp_path)


def assert_heat_map_follows_its_key(page):
    expect(heat := page.locator("#viewer .heat")).to_be_hidden()
    page.keyboard.press("h")
    expect(heat).to_be_visible()
    page.wait_for_function(
        "() => document.querySelector('.heat').getContext('2d').getImageData(0, 0, 400, 400)"
        ".data.some((value, place) => place % 4 == 3 && value > 10)"
    )


def test_the_report_shows_a_heat_map(camera, page):
    page.goto((camera[1] / "report.html").as_uri())
    page.locator("#unusual .tile").first.click()
    assert_heat_map_follows_its_key(page)


def test_the_page_shows_close_ups_and_the_whole_with_its_box(camera, page, tmp_path):
    folder, _ = (shutil.copytree(folder, tmp_path / folder.name) for folder in camera[:2])
    with review(page, folder, "--features", "recommended"):
        seen(page)
        tile = page.locator("#group-grid .tile").first
        expect(tile.locator("img[src^='medium/'][src*='?box=']")).to_be_visible()
        expect(tile.locator(".framed img:not([src*='?box='])")).to_be_visible()
        page.keyboard.press("e")
        expect(page.locator("#viewer rect")).to_be_visible()
        assert_heat_map_follows_its_key(page)
        page.keyboard.press("Escape")
        page.keyboard.press("w")
        expect(page.locator(".close-up")).to_have_count(0)
        page.reload()
        expect(tile.locator("rect")).to_be_visible()
        assert "box" not in tile.locator("img").get_attribute("src")
        address = page.url.partition("#")[0] + tile.locator("img").get_attribute("src")
        assert page.request.get(f"{address}?box=nan,x").status == 400


def test_windows_have_the_box_of_their_thing(tmp_path):
    kinds = [""] * 7 + ["cat", "", "", "face", ""]
    pictures, middles = zip(*(frame(seed, kind) for seed, kind in enumerate(kinds)), strict=True)
    (folder := tmp_path / "clips").mkdir()
    write_clip(folder / "a.mp4", [np.asarray(picture) for picture in pictures for _ in range(12)])
    (folder / "labels.csv").write_text("path,start,end,label\na.mp4,0,6,empty\n")
    found = cssc.classify(folder, tmp_path / "out", window=1).labels()
    unusual = {row["path"]: row for row in read_rows(tmp_path / "out/unusual.csv")[:2]}
    for second in (7, 10):
        path = f"a.mp4#t={second},{second + 1}"
        assert (holds(unusual[path], middles[second]), found[path]) == (True, "")


def test_a_panorama_gets_its_subjects_class_and_box(shared, tmp_path):
    found = cssc.classify(shared / "fixtures/inputs/panorama", tmp_path).labels()
    assert (found["wide_fish.jpg"], found["wide_zebra.jpg"]) == ("fish", "zebra")
    for row in read_rows(tmp_path / "unusual.csv"):
        assert 0.58 < float(row["x"]) < float(row["x"]) + float(row["width"]) < 0.8


def test_visits_are_counted_and_exported_for_timelapse(tmp_path):
    bursts = {
        "06:00": ["", "cat", "cat"],
        "06:20": ["cat"],
        "09:00": [""] * 8,
        "21:00": ["face"] * 3,
    }
    (folder := tmp_path / "cam1").mkdir()
    shots = [(time, kind) for time, kinds in bursts.items() for kind in kinds]
    middles = []
    for number, (time, kind) in enumerate(shots):
        (exif := Image.Exif()).get_ifd(0x8769)[0x9003] = f"2024:05:01 {time}:{number:02}"
        picture, middle = frame(number, kind)
        picture.save(folder / f"IMG_{number:02}.jpg", quality=92, exif=exif)
        middles.append(middle)
    labels = [f"IMG_{n:02}.jpg,{shots[n][1] or 'empty'}\n" for n in (1, 3, 5, 6, 7, 12, 13)]
    (folder / "labels.csv").write_text("path,label\n" + "".join(labels))

    def visits(**options):
        cssc.classify(folder, tmp_path / "out", **options)
        rows = read_rows(tmp_path / "out/sequences.csv")
        return [(row["start"][11:16], row["label"], int(row["n_items"])) for row in rows]

    later = [("09:00", "empty", 8), ("21:00", "face", 3)]
    assert visits() == [("06:00", "cat", 3), *later]
    assert visits(visit_gap=5) == [("06:00", "cat", 2), ("06:20", "cat", 1), *later]
    command("export", tmp_path / "out", "--timelapse")
    exported = json.loads((tmp_path / "out/timelapse.json").read_text())
    for image, (_, kind), middle in zip(exported["images"], shots, middles, strict=True):
        found = [detection for detection in image["detections"] if detection["conf"] > 0.5]
        names = [
            exported["classification_categories"][detection["classifications"][0][0]]
            for detection in found
        ]
        assert names == [kind] * bool(kind)
        assert all(
            holds(dict(zip(("x", "y", "width", "height"), detection["bbox"], strict=True)), middle)
            for detection in found
        )
