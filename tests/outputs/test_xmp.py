"""Sidecars are written and read here by ExifTool, which ignores namespaces, as Immich does."""

import json
import shutil
import unicodedata

import numpy as np
import pytest
from helpers import run
from PIL import Image

import cssc.media.images  # noqa: F401  It teaches Pillow to write HEIC.
from cssc.catalog.listing import list_folder
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.outputs.exports.xmp import export_sidecars
from cssc.research.demo import write_clip
from cssc.support.errors import UserError

pytestmark = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not on PATH")

FIELDS = "Subject", "HierarchicalSubject", "TagsList"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "cssc": "urn:cssc:1.0/",
}
COMPOSED = "pez pequeño"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


def packet(**properties):
    """`dc_subject=["a"]` is a list, and `xmp_Rating=3` a text."""
    body = ""
    for name, value in properties.items():
        tag, kind = name.replace("_", ":"), "Seq" if name == "digiKam_TagsList" else "Bag"
        if isinstance(value, list):
            value = f"<rdf:{kind}>{''.join(f'<rdf:li>{v}</rdf:li>' for v in value)}</rdf:{kind}>"
        body += f"<{tag}>{value}</{tag}>"
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {declared}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    ).encode()


def format_1(label, flat=(), **more):
    """As cssc 01b5fdd left a sidecar with this flat list: it noted only what it added."""
    added = [label] * (label not in flat)
    return packet(
        dc_subject=[*flat, *added],
        lr_hierarchicalSubject=[label],
        digiKam_TagsList=[label],
        cssc_subject=added,
        cssc_hierarchicalSubject=[label],
        cssc_TagsList=[label],
        **more,
    )


def media(path, **properties):
    if path.suffix.lower() in (".mov", ".mp4"):
        write_clip(path, [np.zeros((32, 32, 3), np.uint8)])
    else:
        Image.new("RGB", (32, 32)).save(path, **{"xmp": packet(**properties)} if properties else {})
    return path


def edit(*arguments):
    run("exiftool", "-m", "-overwrite_original", *arguments)


def export(folder, label="cat", sure=True, **by_ending):
    """Returns every sidecar's properties."""
    items = [item for item in list_folder(folder) if item.usable]
    labels = [by_ending.get(item.id.rpartition(".")[2], label) for item in items]
    files = [
        Verdict(i, label, sure and bool(label)) for i, label in zip(items, labels, strict=True)
    ]
    export_sidecars(Verdicts(folder, files))
    listed = json.loads(run("exiftool", "-q", "-j", "-struct", "-n", "-ext", "xmp", folder))
    return {tags["FileName"]: tags for tags in listed}


def keywords(tags):
    return [sorted(tags.get(field, [])) for field in FIELDS]


def everywhere(*names):
    return [sorted(names)] * 3


def test_keywords_inside_any_file_reach_every_field(tmp_path):
    endings = "jpg", "png", "webp", "tif", "heic", "avif", "gif", "mov", "mp4"
    files = [media(tmp_path / f"{ending}.{ending}") for ending in endings]
    edit("-xmp:subject=año", "-xmp:subject=猫", *files)
    edit("-iptc:keywords=año", "-iptc:keywords=猫", "-iptc:keywords=été", tmp_path / "jpg.jpg")
    edit("-xpkeywords=año;été", *files[1:6])
    edit("-xmp:subject+=été", tmp_path / "gif.gif")
    edit("-keys:keywords=año,été", *files[7:])
    before = [path.read_bytes() for path in files]
    found = export(tmp_path)
    expected = everywhere("año", "猫", "été", "cat")
    assert {n: keywords(t) for n, t in found.items()} == {f"{p.name}.xmp": expected for p in files}
    assert [path.read_bytes() for path in files] == before


def test_each_of_a_sidecars_keywords_is_in_every_field_once(tmp_path):
    acdsee = '<Categories><Category Assigned="0">A<Category Assigned="1">B</Category></Category>'
    sidecars = {
        "flat": packet(dc_subject=["holiday", "AC/DC"]),
        "accent": packet(dc_subject=[DECOMPOSED]),
        "nested": packet(dc_subject=["Places", "Paris"], lr_hierarchicalSubject=["Places|Paris"]),
        "others": packet(
            MicrosoftPhoto_LastKeywordXMP=["People/Ann"],
            acdsee_categories=f"{acdsee}</Categories>".replace("<", "&lt;"),
        ),
    }
    for name, content in sidecars.items():
        media(tmp_path / f"{name}.jpg")
        (tmp_path / f"{name}.jpg.xmp").write_bytes(content)
    found = {name: keywords(tags) for name, tags in export(tmp_path, COMPOSED).items()}
    assert found.pop("accent.jpg.xmp") == everywhere(DECOMPOSED)
    for field in (field for fields in found.values() for field in fields):
        field.remove(COMPOSED)
    assert found == {
        "flat.jpg.xmp": [["AC/DC", "holiday"], ["AC/DC", "holiday"], ["AC∕DC", "holiday"]],
        "nested.jpg.xmp": [["Paris", "Places"], ["Places|Paris"], ["Places/Paris"]],
        "others.jpg.xmp": [["Ann", "B"], ["A|B", "People|Ann"], ["A/B", "People/Ann"]],
    }
    written = {path: (path.stat().st_ino, path.read_bytes()) for path in tmp_path.glob("*.xmp")}
    export(tmp_path, COMPOSED)
    assert written == {path: (path.stat().st_ino, path.read_bytes()) for path in written}
    assert keywords(export(tmp_path, "")["accent.jpg.xmp"]) == everywhere(DECOMPOSED)


def test_later_exports_follow_the_class_and_the_users_edits(tmp_path):
    photo = media(tmp_path / "a.jpg", dc_subject=["cat", "stays", "struck", "untagged"])
    export(tmp_path)
    media(photo, dc_subject=["cat", "stays", "struck", "tagged"])
    edit(*(f"-{field}-=struck" for field in FIELDS), "-TagsList+=typed", f"{photo}.xmp")
    expected = everywhere("cat", "dog", "stays", "tagged", "typed")
    assert keywords(export(tmp_path, "dog")["a.jpg.xmp"]) == expected
    assert keywords(export(tmp_path, "dog")["a.jpg.xmp"]) == expected


def test_our_class_does_not_become_the_users_when_a_manager_repeats_it(tmp_path):
    saved, confirmed = media(tmp_path / "saved.jpg"), media(tmp_path / "confirmed.jpg")
    export(tmp_path, sure=False)
    media(saved, dc_subject=["cat"], digiKam_TagsList=["doubtful/cat"])
    edit("-LastKeywordXMP=doubtful/cat", f"{saved}.xmp")
    edit("-HierarchicalSubject=cat", "-Subject=cat", f"{confirmed}.xmp")
    for _ in range(2):
        found = export(tmp_path, "dog")
        assert keywords(found["saved.jpg.xmp"]) == everywhere("dog")
        assert keywords(found["confirmed.jpg.xmp"]) == everywhere("cat", "dog")


def test_a_new_sidecar_hides_no_rating_caption_or_face(tmp_path):
    photo = media(tmp_path / "a.jpg", xmp_Rating=4, xmp_Label="Red", xmp_CreateDate="2020-01-01")
    face = "{RegionList=[{Name=Ann,Type=Face,Area={X=0.5,Y=0.5,W=0.1,H=0.1}}]}"
    edit("-iptc:Caption-Abstract=Café", "-exif:Artist=Zoë", f"-RegionInfo={face}", photo)
    tags = export(tmp_path)["a.jpg.xmp"]
    assert (tags["Rating"], tags["Description"], tags["Creator"]) == (4, "Café", ["Zoë"])
    assert tags["RegionInfo"]["RegionList"][0]["Name"] == "Ann"
    assert "CreateDate" not in tags
    edit("-xmp:Label=Blue", "-xmp:Creator=", f"{photo}.xmp")
    edit("-xmp:Rating=2", "-xmp:Label=Green", "-RegionInfo=", photo)
    tags = export(tmp_path)["a.jpg.xmp"]
    assert (tags["Rating"], tags["Label"], tags["Description"]) == (2, "Blue", "Café")
    assert not {"Creator", "RegionInfo"} & tags.keys()


def test_a_shared_sidecar_is_used_by_a_live_photo_and_copied_for_other_namesakes(tmp_path):
    media(tmp_path / "live.heic", dc_subject=["inside"])
    for name in ("live.mov", "raw.jpg", "chance.jpg", "chance.png"):
        media(tmp_path / name)
    (tmp_path / "raw.cr2").write_bytes(b"raw")
    theirs = packet(dc_subject=["holiday"], xmp_Rating=5)
    for stem in ("live", "raw", "chance"):
        (tmp_path / f"{stem}.xmp").write_bytes(theirs)
    found = export(tmp_path, png="dog")
    assert {tags["Rating"] for tags in found.values()} == {5}
    assert {name: keywords(tags) for name, tags in found.items()} == {
        "live.xmp": everywhere("holiday", "inside", "cat"),
        "raw.jpg.xmp": everywhere("holiday", "cat"),
        "chance.jpg.xmp": everywhere("holiday", "cat"),
        "chance.png.xmp": everywhere("holiday", "dog"),
        "raw.xmp": everywhere("holiday", "cat"),
        "chance.xmp": [["holiday"], [], []],
    }


def test_sidecars_of_format_1_are_mended(tmp_path):
    sidecars = {
        "inside.jpg": format_1("cat"),
        "flat.jpg": format_1("cat", ["holiday"]),
        "own.jpg": format_1("cat", ["cat"]),
        "accent.jpg": format_1(COMPOSED, [DECOMPOSED]),
        "saved.jpg": format_1("cat", MicrosoftPhoto_LastKeywordXMP=["cat"]),
        "live.heic": format_1("cat"),
        "live.mov": format_1("cat"),
    }
    for name, content in sidecars.items():
        media(tmp_path / name)
        (tmp_path / f"{name}.xmp").write_bytes(content)
    media(tmp_path / "inside.jpg", dc_subject=["holiday"], xmp_Rating=3)
    (tmp_path / "live.xmp").write_bytes(packet(dc_subject=["holiday"], xmp_Rating=5))
    found = export(tmp_path, "dog")
    theirs = dict.fromkeys(sidecars, ("holiday",))
    theirs |= {"own.jpg": ("cat",), "accent.jpg": (DECOMPOSED,), "saved.jpg": ()}
    assert {name: keywords(found[f"{name}.xmp"]) for name in sidecars} == {
        name: everywhere("dog", *keywords) for name, keywords in theirs.items()
    }
    assert (found["inside.jpg.xmp"]["Rating"], found["live.heic.xmp"]["Rating"]) == (3, 5)
    assert run("exiftool", "-s", "-s", "-xmp-cssc:all", tmp_path / "own.jpg.xmp").count("\n") == 1


def test_damage_inside_a_photo_is_passed_over_and_a_damaged_note_is_not_replaced(tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.jpg", xmp=b"<x:xmpmeta><cut", exif=b"Exif\0\0II*\0")
    media(tmp_path / "b.jpg")
    (tmp_path / "b.jpg.xmp").write_bytes(damaged := packet(cssc_ExportNote="{cut"))
    with pytest.raises(UserError, match=r"1 sidecars were left as they are: .*b\.jpg\.xmp"):
        export(tmp_path)
    assert (tmp_path / "b.jpg.xmp").read_bytes() == damaged
    (tmp_path / "b.jpg.xmp").unlink()
    assert keywords(export(tmp_path)["a.jpg.xmp"]) == everywhere("cat")
