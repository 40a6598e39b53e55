"""A photo library: no labels, tags, its own keywords, and RAW files."""

import shutil

import numpy as np
import pytest
from helpers import predictions, read_rows, write_photo, write_photos
from outputs.test_xmp import packet
from PIL import Image

import cssc
from benchmarks.raw_files import write_dng
from cssc.drivers.export import export_results
from cssc.drivers.folder import opened
from cssc.outputs.exports.properties import read_sidecar, texts

QUICK = {"features": "phog,lbp", "cores": 1}


def tree(root):
    files = (path for path in root.rglob("[!.]*") if path.is_file() and ".cssc" not in path.parts)
    return {file.relative_to(root).as_posix() for file in files}


def keywords(sidecar, key="Xmp.lr.hierarchicalSubject"):
    return sorted(texts(read_sidecar(sidecar), key))


def write_both(folder, count, first=0):
    """Half of the picture has stripes of each kind."""
    for seed in range(first, first + count):
        path = folder / f"both{seed}.png"
        halves = [
            np.array(Image.open(write_photo(path, kind, 100 + seed))) for kind in ("across", "down")
        ]
        Image.fromarray(np.vstack([halves[0][:24], halves[1][24:]])).save(path)


def tags_of(out):
    found = {}
    for row in read_rows(out / "tags.csv"):
        found.setdefault(row["path"], set()).add(row["tag"])
    return found


def real_tags(folder):
    kinds = {file.name: file.stem.rstrip("0123456789") for file in folder.glob("*.png")}
    return {name: {"across", "down"} if kind == "both" else {kind} for name, kind in kinds.items()}


def test_without_labels_the_groups_become_folders_and_give_way_to_classes(tmp_path):
    folder, out = write_photos(tmp_path / "in", 0, 12), tmp_path / "out"
    (folder / "down0.png").unlink()
    cssc.classify(folder, out, sort="links", **QUICK)
    groups = {(row["path"][0], row["group"]) for row in read_rows(out / "groups.csv")}
    assert groups == {("a", "1"), ("d", "2")}
    assert {path[:9] for path in tree(out / "sorted")} == {"group 1/a", "group 2/d"}
    assert not (out / "sorter.npz").exists()
    (folder / "labels.csv").write_text("path,label\n" + "".join(f"across{n},x\n" for n in range(5)))
    cssc.classify(folder, out, sort="links", **QUICK)
    grouped = {row["path"] for row in read_rows(out / "groups.csv")}
    assert grouped == {path for path, row in predictions(out).items() if not row["label"]}
    assert not [path for path in tree(out / "sorted") if path.startswith("group")]


def test_tags_go_through_sorting_a_sorter_a_correction_and_both_exports(tmp_path):
    folder, out = write_photos(tmp_path / "in", 0, 10), tmp_path / "out"
    write_both(folder, 10)
    rows = (f"across{n},across\ndown{n},down\nboth{n},down;across\n" for n in range(3))
    (folder / "labels.csv").write_text("path,label\n" + "".join(rows))
    cssc.classify(folder, out, tags=True, sort="links", doubt_below=0.5, **QUICK)
    assert tags_of(out) == real_tags(folder)
    places = {f"{tag}/{name}" for name, tags in real_tags(folder).items() for tag in tags}
    assert tree(out / "sorted") == places
    export_results(out, tmp_path / "training", xmp=True)
    assert tree(tmp_path / "training") == {*places, "metadata.csv"}
    assert keywords(folder / "both9.png.xmp") == ["across", "down"]

    later = tmp_path / "later"
    for kind in ("across", "down"):
        write_photo(later / f"{kind}50.png", kind, 50)
    write_both(later, 1, 50)
    cssc.classify(later, tmp_path / "later-out", sorter=out / "sorter.npz", cores=1)
    assert tags_of(tmp_path / "later-out") == real_tags(later)

    likeliest, table = predictions(out)["both9.png"]["label"], out / "predictions.csv"
    table.write_text(table.read_text().replace(f"both9.png,{likeliest}", "both9.png,new"))
    cssc.classify(folder, out, tags=True, **QUICK)
    assert tags_of(out)["both9.png"] == {"across", "down", "new"} - {likeliest}


def test_the_persons_keywords_teach_and_ours_never_do(tmp_path):
    folder, out = write_photos(tmp_path / "in/album", 0, 8).parent, tmp_path / "out"
    nested = packet(dc_subject=["Stripes", "red"], lr_hierarchicalSubject=["Stripes|red"])
    for number in range(3):
        (folder / f"album/across{number}.xmp").write_bytes(nested)
        path = folder / f"album/down{number}.png"
        Image.open(path).save(path.with_suffix(".jpg"), quality=98, xmp=packet(dc_subject=["blue"]))
        path.unlink()

    def taught(**options):
        with opened(folder, out, labels="keywords", **options) as dataset:
            return dataset.evidence.class_counts

    cssc.classify(folder, out, labels="keywords", **QUICK)
    export_results(out, None, xmp=True)
    assert (
        keywords(folder / "album/across7.png.xmp")
        == keywords(folder / "album/across0.xmp")
        == ["Stripes|red"]
    )
    assert taught() == {"blue": 3, "red": 3}
    # A manager saves our keyword into the photo, and the person adds one of their own.
    Image.open(photo := folder / "album/down7.png").save(
        photo, "JPEG", xmp=packet(dc_subject=["blue"])
    )
    sidecar = folder / "album/across0.xmp"
    sidecar.write_text(
        sidecar.read_text().replace("<rdf:li>red<", "<rdf:li>sea</rdf:li><rdf:li>red<")
    )
    assert taught(tags=True) == {"blue": 3, "red": 3, "sea": 1}
    with pytest.raises(cssc.UserError, match=r"across0.*--tags"):
        taught()


def test_a_raw_file_goes_with_its_still_unless_their_times_differ(photos, tmp_path):
    def pixels(kind, seed):
        return np.array(Image.open(write_photo(tmp_path / "scratch.png", kind, seed)))

    for seed, (name, time) in enumerate({"pair": "10:00:01", "chance": "17:00:00"}.items(), 50):
        (exif := Image.Exif()).get_ifd(0x8769)[0x9003] = "2024:05:01 10:00:00"
        Image.fromarray(pixels("across", seed)).save(photos / f"{name}.jpg", quality=98, exif=exif)
        write_dng(photos / f"{name}.dng", *[pixels("down", seed)] * 2, time=f"2024:05:01 {time}")
    write_dng(photos / "alone.dng", *[pixels("down", 60)] * 2)
    shutil.copy(photos / "pair.dng", photos / "other.dng")
    shutil.copy(photos / "pair.jpg", photos / "other.jpg")
    (photos / "labels.csv").write_text("path,label\nother.dng,across\n")
    cssc.classify(
        photos, out := tmp_path / "out", sort="links", closed=True, doubt_below=0, **QUICK
    )
    across = {"pair.jpg", "pair.dng", "chance.jpg", "other.jpg", "other.dng"}
    expected = {f"across/{name}" for name in across} | {"down/chance.dng", "down/alone.dng"}
    assert {path for path in tree(out / "sorted") if not path.endswith("png")} == expected
    assert predictions(out)["other.jpg"]["source"] == "given"
    for _ in range(2):
        export_results(out, tmp_path / "training", xmp=True)
        found = {
            sidecar.name: ";".join(keywords(sidecar))
            for sidecar in photos.glob("[apc]*.xmp")
            if "png" not in sidecar.name
        }
        assert found == dict.fromkeys(
            ["pair.xmp", "pair.jpg.xmp", "chance.jpg.xmp"], "across"
        ) | dict.fromkeys(["chance.xmp", "alone.xmp"], "down")
    stills = {"down/chance.dng.jpg", "down/alone.dng.jpg"}
    copies, tables = {"across/pair.jpg", "across/pair.dng"}, {"metadata.csv", "left_out.csv"}
    exported = {path for path in tree(tmp_path / "training") if "png" not in path}
    assert exported == (expected - copies) | stills | tables
