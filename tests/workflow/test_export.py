import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import cssc as command
from helpers import predictions, read_rows, run, write_photo
from PIL import Image
from skimage import data
from sklearn.datasets import load_files

import cssc
from cssc.drivers.export import export_results
from cssc.support.lock import locked
from cssc.verdicts.editions import latest_edition

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:my="urn:example:my/"
  exif:DateTimeOriginal="2024-05-01T10:11:12.34+02:00" exif:GPSLatitude="48,8.1234N">
<dc:subject><rdf:Bag><rdf:li>holiday, sea</rdf:li><rdf:li>down</rdf:li></rdf:Bag></dc:subject>
<my:edits><rdf:Seq><rdf:li my:step="crop" my:by="0.5"/></rdf:Seq></my:edits>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def out(photos, tmp_path):
    cssc.classify(photos, tmp_path / "out", features="lbp")
    return tmp_path / "out"


def make_doubtful(out, path):
    edition = latest_edition(out)
    edition.predictions.confidence[edition.predictions.row_of[path]] = 0.1
    edition.save(out)


def loaded(folder):
    found = load_files(folder, load_content=False)
    return {
        Path(f).name: found.target_names[n]
        for f, n in zip(found.filenames, found.target, strict=True)
    }


def test_folders_hold_the_sure_items_and_follow_later_runs(photos, out, tmp_path, caplog):
    dest = tmp_path / "train"
    make_doubtful(out, "down5.png")
    command("export", out, "--folders", dest)
    sure = {
        Path(path).name: row["label"]
        for path, row in predictions(out).items()
        if float(row["confidence"]) >= 0.7 and path != "down5.png"
    }
    assert loaded(dest) == sure
    assert len(sure) > 12
    assert load_files(dest).target_names == ["across", "down"]
    (photos / "down").rename(photos / "up")
    cssc.classify(photos, out, features="lbp")
    (photos / "up/down0.png").rename(photos / "moved.png")
    write_photo(photos / "up/down1.png", "across", 99)
    export_results(out, dest, xmp=False)
    assert loaded(dest)["moved.png"] == "up"
    assert not (dest / "up/down1.png").exists()
    assert "1 files have changed or gone" in caplog.text


def test_an_export_that_waits_for_a_run_has_that_runs_classes(photos, out, tmp_path, monkeypatch):
    def locked_after_a_run(folder):
        (photos / "down").rename(photos / "up")
        cssc.classify(photos, out, features="lbp")
        return locked(folder)

    monkeypatch.setattr("cssc.drivers.export.locked", locked_after_a_run)
    export_results(out, tmp_path / "set", xmp=False)
    assert load_files(tmp_path / "set").target_names == ["across", "up"]


def test_wrong_places_are_refused(photos, out, tmp_path):
    for dest in (photos, out, photos / "across5.png"):
        with pytest.raises(cssc.UserError, match="holds other files"):
            export_results(out, dest, xmp=False)
    with pytest.raises(cssc.UserError, match="holds no results"):
        export_results(photos, None, xmp=True)
    photos.rename(tmp_path / "elsewhere")
    with pytest.raises(cssc.UserError, match="is gone"):
        export_results(out, None, xmp=True)


def tags(path):
    found = json.loads(run("exiftool", "-j", "-struct", "-n", "-xmp:all", path))[0]
    return {key: value for key, value in found.items() if key not in ("SourceFile", "XMPToolkit")}


@pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not on PATH")
def test_sidecars_get_our_keyword_and_keep_the_rest(photos, out):
    (photos / "down/down0.xmp").write_text(SIDECAR)
    before, media = (
        tags(photos / "down/down0.xmp"),
        {p: p.read_bytes() for p in photos.rglob("*.png")},
    )
    make_doubtful(out, "across5.png")
    export_results(out, None, xmp=True)
    fields = "Subject", "HierarchicalSubject", "TagsList"
    assert tags(photos / "down/down1.png.xmp").items() >= {f: ["down"] for f in fields}.items()
    assert tags(photos / "across5.png.xmp")["TagsList"] == ["doubtful/across"]
    assert tags(photos / "down/down0.xmp").items() >= before.items()

    name = "<猫> & a/b"
    (photos / "labels.csv").write_text(
        "path,label\n" + "".join(f"down{n}.png,{name}\n" for n in range(3)), encoding="utf-8"
    )
    cssc.classify(photos, out, features="lbp")
    export_results(out, None, xmp=True)
    assert tags(photos / "down/down1.png.xmp")["Subject"] == [name]
    assert tags(photos / "down/down1.png.xmp")["TagsList"] == ["<猫> & a∕b"]
    after = tags(photos / "down/down0.xmp")
    assert after.pop("Subject") == [*before.pop("Subject"), name]
    assert after.items() >= before.items()
    assert media == {path: path.read_bytes() for path in media}


@pytest.mark.parametrize("text", ["<?xml version='1.0'?><notes>mine</notes>", SIDECAR[:300]])
def test_a_sidecar_that_is_not_understood_stays(photos, out, text):
    (photos / "down5.png.xmp").write_text(text)
    with pytest.raises(cssc.UserError, match=r"1 sidecars were left as they are: .*down5"):
        export_results(out, None, xmp=True)
    assert (photos / "down5.png.xmp").read_text() == text
    assert (photos / "down/down0.png.xmp").exists()


def test_probabilities_agree_with_the_predictions(out):
    predicted = predictions(out)
    for row in read_rows(out / "probabilities.csv"):
        prediction = predicted.pop(row.pop("path"))
        assert list(row) == ["across", "down", "other"]
        assert sum(map(float, row.values())) == pytest.approx(1, abs=2e-4)
        if prediction["label"]:
            assert float(row[prediction["label"]]) == pytest.approx(
                float(prediction["confidence"]), abs=2e-4
            )
    assert not predicted


def test_copies_and_suspect_answers_are_listed(photos, tmp_path):
    out = tmp_path / "out"
    for name in ("astronaut", "coffee", "rocket"):
        Image.fromarray(getattr(data, name)()).save(photos / f"{name}.jpg")
    shutil.copy(photos / "rocket.jpg", photos / "rocket 2.jpg")
    labels = [f"{kind}{n}.png,{kind}" for kind in ("across", "down") for n in range(3, 10)]
    (photos / "labels.csv").write_text("\n".join(["path,label", *labels, "down10.png,across"]))
    cssc.classify(photos, out, features="phog,lbp")
    assert not read_rows(out / "near_duplicates.csv")
    Image.fromarray(np.array(data.coffee()[10:-10:2, 20::2])).save(photos / "small.jpg", quality=40)
    cssc.classify(photos, out, features="phog,lbp")

    def listed(name):
        return [(row["group"], row["path"]) for row in read_rows(out / name)]

    assert listed("duplicates.csv") == [("1", "rocket 2.jpg"), ("1", "rocket.jpg")]
    assert listed("near_duplicates.csv") == [("1", "coffee.jpg"), ("1", "small.jpg")]
    suspects = [(r["path"], r["said"], r["model_thinks"]) for r in read_rows(out / "suspects.csv")]
    assert suspects == [("down10.png", "across", "down")]
