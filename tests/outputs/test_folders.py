import os

import numpy as np
import pytest
from PIL import Image
from skimage import data

import cssc.media.images  # noqa: F401  It teaches Pillow to write HEIC.
from cssc.catalog.digests import content_key
from cssc.catalog.listing import list_folder
from cssc.outputs.exports.folders import export_folders
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.research.demo import write_clip
from cssc.support.files import read_json, write_json

CAT = Image.fromarray(data.chelsea()[:288, :400])
IMAGE_FOLDER_ENDINGS = (".jpg", ".jpeg", ".png", ".ppm", ".bmp", ".pgm", ".tif", ".tiff", ".webp")
PLAIN_PILLOW = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


def export(source, label="cat"):
    """Returns the class's folder."""
    items = [i._replace(content=content_key(source / i.id, i.kind)) for i in list_folder(source)]
    verdicts = Verdicts(source, [Verdict(item, label, True) for item in items])
    export_folders(verdicts, source.parent / "train", source.parent)
    return source.parent / "train" / label


def as_image_folder_reads(folder):
    listed = (path for path in folder.iterdir() if path.name.lower().endswith(IMAGE_FOLDER_ENDINGS))
    return {p.name: np.asarray(Image.open(p, formats=PLAIN_PILLOW).convert("RGB")) for p in listed}


def test_every_photo_arrives_in_a_form_that_image_folder_reads(source):
    formats = {"a.HEIC": "HEIF", "b.avif": "AVIF", "c.gif": "GIF", "d.jp2": "JPEG2000"}
    formats |= {"e.jfif": "JPEG", "heic.jpg": "HEIF", "plain.JPG": "JPEG", "a.HEIC.jpg": "JPEG"}
    for number, (name, kind) in enumerate(formats.items()):  # Identical files would be left out.
        CAT.point(lambda value, number=number: value + number % 4 - 1).save(source / name, kind)
    (source / "cut.jpg").write_bytes((source / "plain.JPG").read_bytes()[:-40])
    (source / "motion.jpg").write_bytes((source / "plain.JPG").read_bytes() + b"a clip")
    originals = {path: path.read_bytes() for path in source.iterdir()}
    folder = export(source)
    pictures = as_image_folder_reads(folder)
    assert len(pictures) == len(list(folder.iterdir())) == len(originals)
    assert all(np.abs(picture - np.asarray(CAT, float)).mean() < 6 for picture in pictures.values())
    for name, place in (("e.jfif", "e.jfif.jpg"), ("plain.JPG",) * 2, ("motion.jpg",) * 2):
        assert (folder / place).read_bytes() == originals[source / name]
    assert originals == {path: path.read_bytes() for path in source.iterdir()}


def test_a_clip_comes_with_its_middle_frame_unless_it_has_a_still(source, caplog):
    frames = [np.full((32, 48, 3), 10 * n, np.uint8) for n in range(21)]
    write_clip(source / "clip.mp4", frames)
    write_clip(source / "one.mp4", frames[:1])
    write_clip(source / "live.mov", frames[:2])
    CAT.save(source / "live.heic")
    folder = export(source)
    pictures = as_image_folder_reads(folder)
    assert pictures.keys() == {"clip.mp4.jpg", "one.mp4.jpg", "live.heic.jpg"}
    assert pictures["clip.mp4.jpg"].shape == (32, 48, 3)
    assert pictures["clip.mp4.jpg"].mean() == pytest.approx(105, abs=12)
    assert (folder / "clip.mp4").read_bytes() == (source / "clip.mp4").read_bytes()
    assert "2 have one of their frames" in caplog.text


def test_converted_copies_follow_their_class_unless_edited_or_the_last(source):
    for number, name in enumerate(("moves.gif", "edited.gif", "gone.gif")):
        CAT.resize((20 + number, 20)).save(source / name)
    folder = export(source)
    os.utime(folder / "moves.gif.png", (1000, 1000))
    assert (export(source) / "moves.gif.png").stat().st_mtime == 1000
    CAT.save(folder / "edited.gif.png")
    (source / "gone.gif").unlink()
    assert as_image_folder_reads(export(source, "dog")).keys() == {
        "moves.gif.png",
        "edited.gif.png",
    }
    assert as_image_folder_reads(folder).keys() == {"edited.gif.png", "gone.gif.png"}


def test_an_export_with_a_ledger_of_format_2_is_brought_up_to_date(source):
    CAT.save(source / "a.png")
    folder = export(source)
    CAT.resize((20, 20)).save(source / "b.gif")
    (folder / "b.gif").write_bytes((source / "b.gif").read_bytes())
    ledger = {place: entry[:3] for place, entry in read_json(folder.parent / ".cssc").items()}
    ledger["cat/b.gif"] = content_key(source / "b.gif", "photo"), "1:1", str(source / "b.gif")
    write_json(folder.parent / ".cssc", ledger)
    assert {path.name for path in export(source).iterdir()} == {"a.png", "b.gif.png"}
