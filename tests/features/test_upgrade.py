"""A cache that decoder revision 2 filled, on which white on a transparent ground was blank."""

import io

import numpy as np
import pytest
from helpers import predictions, read_rows
from PIL import Image, ImageDraw, PngImagePlugin
from skimage import data

import cssc
from cssc.catalog.digests import content_key
from cssc.features.space import DECODER_REVISION
from cssc.outputs import pictures
from cssc.research.demo import write_clip
from cssc.support.packs import PackFolder


def draw(path, colour, box):
    picture = Image.new("RGBA", (64, 64))
    ImageDraw.Draw(picture).ellipse(box, colour)
    picture.save(path)
    return content_key(path, "photo")


def as_revision_2(out, blank_keys=()):
    """These keys get a blank preview and wrong vectors, and two photos pass for copies."""
    store = out / ".cssc/features/store"
    (store / f"previews-{DECODER_REVISION}").rename(store / "previews-2")
    Image.new("RGB", (64, 64), "white").save(blank := io.BytesIO(), "JPEG")
    stale = {"previews-2": blank.getvalue(), "lbp-*": np.ones(295, "<f4").tobytes()}
    for pattern, value in stale.items():
        (packs,) = map(PackFolder, store.glob(pattern))
        packs.remove(set(blank_keys))
        packs.add(dict.fromkeys(blank_keys, value))
    for path in out.glob(".cssc/features/sets/*/comparisons.npz"):
        stored = dict(np.load(path))
        np.savez(path, keys=stored["keys"], sketches=stored["sketches"], links=[[0, 1]])
    for key in blank_keys:
        for path in (out / pictures.PICTURES).glob(f"{key[:2]}/{key[2:16]}*"):
            path.rename(path.with_stem(key[2:16])).write_bytes(blank.getvalue())
    (out / "report.html").unlink()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_all_is_extracted_and_shown_anew(photos, out, caplog, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_EMBEDDED", 1)
    white = [draw(photos / f"white{n}.png", "white", (8, 8, 20 + 9 * n, 56)) for n in range(4)]
    draw(photos / "black.png", "black", (20, 30, 56, 40))
    write_clip(photos / "clip.mp4", [np.zeros((32, 32, 3), np.uint8)])
    (photos / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    cssc.classify(photos, out, features="lbp")
    fresh = predictions(out), read_rows(out / "near_duplicates.csv")
    as_revision_2(out, white)
    caplog.clear()
    cssc.classify(photos, out, features="lbp")
    assert "photos: 28 items to extract" in caplog.text
    assert (predictions(out), read_rows(out / "near_duplicates.csv")) == fresh
    filed = [path for key in white for path in out.glob(f".cssc/pictures/*/{key[2:16]}*")]
    assert filed
    assert all(np.ptp(Image.open(path)) > 100 for path in filed)


def test_a_label_follows_a_photo_that_was_tagged_before_the_upgrade(photos, out):
    cat = Image.fromarray(data.chelsea())
    cat.save(photos / "cat.png")
    (photos / "labels.csv").write_text("path,label\ncat.png,cat\n")
    cssc.classify(photos, out, features="lbp")
    as_revision_2(out)
    (tags := PngImagePlugin.PngInfo()).add_text("Title", "Chelsea")
    cat.save(photos / "cat.png", pnginfo=tags)
    cssc.classify(photos, out, features="lbp")
    assert predictions(out)["cat.png"]["source"] == "given"
