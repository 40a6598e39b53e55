"""What people and their photo managers do to a sidecar between two exports."""

import json

import exiv2
import pytest
from outputs.test_xmp import media, packet

from cssc.catalog.companions import shot_name, with_companions
from cssc.catalog.listing import list_folder
from cssc.outputs.exports.keywords import DIGIKAM, FLAT, LIGHTROOM, WRITTEN
from cssc.outputs.exports.own_keywords import keywords_of
from cssc.outputs.exports.properties import (
    by_property,
    read_sidecar,
    set_texts,
    texts,
    write_sidecar,
)
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.outputs.exports.xmp import export_sidecars
from cssc.run.keywords import Keywords
from cssc.support.files import digest

REWRITTEN = {"digiKam": WRITTEN, "darktable": (FLAT, LIGHTROOM), "Immich": (DIGIKAM,)}
managers = pytest.mark.parametrize("manager", REWRITTEN)


def export(folder, label, sure=True, levels=None):
    files = [Verdict(item, label, sure) for item in list_folder(folder)]
    export_sidecars(Verdicts(folder, files, levels=levels or {}))


def save(photo, manager, drop="", add=""):
    data = read_sidecar(sidecar := photo.with_name(f"{photo.name}.xmp"))
    for field in REWRITTEN[manager]:
        kept = [entry for entry in texts(data, field.key) if entry != drop]
        set_texts(data, field.key, field.kind, [*kept, *[add] * bool(add)])
    write_sidecar(sidecar, data)


def fields(photo):
    data = read_sidecar(photo.with_name(f"{photo.name}.xmp"))
    return [sorted(texts(data, field.key)) for field in WRITTEN]


def taught(photo, sidecar=""):
    found = keywords_of(photo, [photo.with_name(sidecar or f"{photo.name}.xmp")])
    return sorted("|".join(keyword) for keyword in found)


def format_2(classes=(), copies=(), seen=(), inherited=None):
    """The note of cssc 2ac827c."""
    by_field = [{field.key: list(names) for field in WRITTEN} for names in (classes, copies)]
    plain = dict(zip(["classes", "copies"], by_field, strict=True))
    return json.dumps(plain | {"seen": seen, "inherited": inherited, "format": 2})


def in_all_fields(*names):
    keys = "dc_subject", "lr_hierarchicalSubject", "digiKam_TagsList"
    return dict.fromkeys(keys, list(names))  # noqa: RUF024


@managers
@pytest.mark.parametrize("inside", [["cat", "sofa"], ["sofa"]], ids=["theirs", "ours"])
def test_a_deleted_keyword_is_not_written_or_learned_until_it_is_added(manager, inside, tmp_path):
    photo = media(tmp_path / "a.jpg", dc_subject=inside)
    export(tmp_path, "cat")
    save(photo, manager, drop="cat")
    for label, sure in [("cat", True), ("cat", False), ("", False), ("cat", True)]:
        assert taught(photo) == ["sofa"]
        export(tmp_path, label, sure, {"cat": ["Animals", "cat"]})
        assert fields(photo) == [["sofa"]] * 3
    save(photo, manager, add="cat")
    for _ in range(2):
        assert taught(photo) == ["cat", "sofa"]
        export(tmp_path, "dog")
        assert fields(photo) == [["cat", "dog", "sofa"]] * 3


@pytest.mark.parametrize("manager", ["darktable", "Immich"])
def test_what_a_manager_overlooks_is_neither_removed_nor_spread(manager, tmp_path, caplog):
    photo = media(tmp_path / "a.jpg")
    (tmp_path / "a.jpg.xmp").write_bytes(packet(**in_all_fields("cat")))
    export(tmp_path, "cat")
    save(photo, manager, drop="cat")
    left = fields(photo)
    for _ in range(2):
        export(tmp_path, "cat")
        assert (fields(photo), taught(photo)) == (left, [])
    assert "1 keywords were left out, since you deleted them" in caplog.text
    save(photo, manager, add="cat")
    assert taught(photo) == ["cat"]


def test_our_class_stays_ours_however_often_a_manager_repeats_it(tmp_path):
    photo = media(tmp_path / "a.jpg")
    export(tmp_path, "cat", sure=False)
    data = read_sidecar(tmp_path / "a.jpg.xmp")
    set_texts(data, FLAT.key, FLAT.kind, ["doubtful", "cat"])  # As darktable saves it.
    write_sidecar(tmp_path / "a.jpg.xmp", data)
    for label in ("cat", "cat", "dog", "cat"):
        export(tmp_path, label)
        media(photo, dc_subject=["cat"])
        assert (fields(photo)[1:], taught(photo)) == ([[label]] * 2, [])


def test_a_keyword_that_format_2_brought_back_goes_again_but_an_echo_stays(tmp_path):
    note = format_2(classes=["cat"], seen=["cat"])
    ours = {"cssc_ExportNote": note, **in_all_fields("cat")}
    back, echo = (media(tmp_path / name, dc_subject=["cat"]) for name in ("back.jpg", "echo.jpg"))
    (tmp_path / "back.jpg.xmp").write_bytes(packet(**ours))
    (tmp_path / "echo.jpg.xmp").write_bytes(packet(**ours, MicrosoftPhoto_LastKeywordXMP=["cat"]))
    for _ in range(2):
        assert taught(back) == taught(echo) == []
        export(tmp_path, "cat")
        assert (fields(back), fields(echo)) == ([[]] * 3, [["cat"]] * 3)


def test_a_managers_internal_tags_are_not_learned_and_our_copies_of_them_go(tmp_path):
    photo = media(tmp_path / "a.jpg", digiKam_TagsList=["_Digikam_Internal_Tags_/Pick Label None"])
    flat = ["changed", "darktable", "format", "jpg", "sofa"]
    nested = ["darktable|changed", "darktable|format|jpg", "sofa"]
    copies = [name.replace("|", "/") for name in nested]
    note = json.dumps({"copies": {DIGIKAM.key: copies}, "seen": nested, "format": 2})
    (tmp_path / "a.jpg.xmp").write_bytes(
        packet(
            dc_subject=flat,
            lr_hierarchicalSubject=nested,
            digiKam_TagsList=copies,
            cssc_ExportNote=note,
        )
    )
    assert taught(photo) == ["sofa"]
    export(tmp_path, "cat")
    assert fields(photo) == [["cat", *flat], ["cat", *nested], ["cat", "sofa"]]
    assert keywords_of(media(tmp_path / "b.jpg", dc_subject=["darktable"]), []) == [("darktable",)]


@pytest.mark.parametrize("was_harmed", [False, True])
def test_a_jpeg_gets_what_was_said_of_the_shot_and_not_how_its_raw_file_is_shown(
    was_harmed, tmp_path
):
    media(tmp_path / "a.jpg")
    (tmp_path / "a.cr2").write_bytes(b"raw")
    said = {"Xmp.xmp.Rating": "4", "Xmp.exif.GPSLatitude": "48,51.5N"}
    shown = {"Xmp.tiff.Orientation": "6", "Xmp.crs.HasCrop": "True", "Xmp.crs.CropTop": "0.2"}
    shown |= {"Xmp.photoshop.SidecarForExtension": "CR2", "Xmp.crs.Exposure2012": "+1"}
    data = exiv2.XmpData()
    for key, text in (said | shown).items():
        data[key] = text
    write_sidecar(tmp_path / "a.xmp", data)
    if was_harmed:
        copied = {name: digest(parts) for name, parts in by_property(data).items()}
        data["Xmp.cssc.ExportNote"] = exiv2.XmpTextValue(format_2(inherited=copied))
        data["Xmp.crs.Exposure2012"] = "-1"  # The user's since, so it stays.
        write_sidecar(tmp_path / "a.jpg.xmp", data)
    export(tmp_path, "cat")
    jpegs, raws = (by_property(read_sidecar(tmp_path / name)) for name in ("a.jpg.xmp", "a.xmp"))
    assert jpegs.keys() & (said | shown).keys() == {*said, *["Xmp.crs.Exposure2012"] * was_harmed}
    assert raws.keys() >= (said | shown).keys()


def test_a_keyword_deleted_from_the_raw_files_sidecar_leaves_the_jpegs_too(tmp_path):
    photo = media(tmp_path / "a.jpg")
    (tmp_path / "a.cr2").write_bytes(b"raw")
    (tmp_path / "a.xmp").write_bytes(packet(**in_all_fields("cat", "sofa")))
    export(tmp_path, "cat")
    assert fields(photo) == [["cat", "sofa"]] * 3
    save(tmp_path / "a", "darktable", drop="cat")
    assert "cat" not in taught(photo) + taught(tmp_path / "a.cr2", "a.xmp")
    export(tmp_path, "cat")
    assert fields(photo) == [["sofa"]] * 3


@pytest.mark.parametrize("still", ["RAW-01.COVER", "RAW-01.MP.COVER", "RAW-01"])
def test_a_pixels_two_files_are_one_shot_and_each_has_its_sidecar(still, tmp_path):
    (folder := tmp_path / "in").mkdir()
    jpeg, raw = f"X.NIGHT.{still}.jpg", "X.NIGHT.RAW-02.ORIGINAL.dng"
    for name, keyword in {jpeg: "sofa", raw: "cat", "Y.RAW-02.ORIGINAL.dng": "dog"}.items():
        (folder / name).write_bytes(b"picture")
        (folder / name).with_suffix(".xmp").write_bytes(packet(dc_subject=[keyword]))
    listed = with_companions(list_folder(folder))
    assert [item.follows for item in listed] == ["", jpeg, ""]
    assert shot_name(raw) == "X.NIGHT"
    assert Keywords(listed, folder, tmp_path / "known.json").labels() == ["sofa", "cat", "dog"]
