"""Bringing a sidecar's contents up to date with the class, and with all that the sidecar hides.

Only repeats and what the note lists are removed. What the user deleted is not put back.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

import exiv2

from cssc.outputs.exports.edits import Edits
from cssc.outputs.exports.keywords import (
    DOUBTFUL,
    FLAT,
    KEYWORD_KEYS,
    WRITTEN,
    Field,
    Keyword,
    as_one_level,
    identities_in,
    identity,
    is_internal,
)
from cssc.outputs.exports.note import Note
from cssc.outputs.exports.properties import by_property, set_texts, texts
from cssc.support.files import digest

# What people enter. The rest describes the file, and Immich would prefer a copied date to Exif's.
_DESCRIPTIVE = re.compile(
    r"Xmp\.(xmp\.(Rating|Label)|(dc|photoshop|iptc|iptcExt|xmpRights|digiKam|mwg-rs|MP)\..*)"
)
_TECHNICAL = re.compile("date|format|ColorMode|ICCProfile|Ancestors|History|Digest", re.IGNORECASE)
_OF_ONE_FILE = re.compile("Region|SidecarForExtension|UniqueID")
"""A face's box is a place in one file's pixels, which the other may have turned or cropped."""
_TIME_AND_PLACE = re.compile(
    r"Xmp\.(exif\.(GPS.*|DateTimeOriginal)|photoshop\.DateCreated|xmp\.CreateDate)"
)


def with_keywords(
    data: exiv2.XmpData, found: Sequence[Keyword], edits: Edits, classes: Sequence[Keyword]
) -> Note:
    """Gives every field the user's keywords among those `found`, and then our classes."""
    theirs, held = list(filter(edits.are_users, found)), identities_in(data)
    ours, copies = {}, {}
    for field in WRITTEN:
        entries = texts(data, field.key)
        copies[field.key] = _add(field, entries, theirs)
        ours[field.key] = _add(field, entries, (_spelled(field, keyword) for keyword in classes))
        set_texts(data, field.key, field.kind, entries)
    deleted = {
        name: [key for key, names in held.items() if name in names]
        for name in sorted(edits.deleted)
        if not is_internal(name)
    }
    echoes = sorted(edits.echoes & {identity(*keyword) for keyword in found})
    return Note(ours, copies, sorted(identity(*keyword) for keyword in theirs), deleted, echoes)


def _spelled(field: Field, ours: Keyword) -> Keyword:
    """A doubtful class must not turn up in a search for that class."""
    if field is FLAT:
        return (DOUBTFUL if ours[0] == DOUBTFUL else ours[-1],)
    return tuple(map(as_one_level, ours))


def _add(field: Field, entries: list[str], keywords: Iterable[Keyword]) -> list[str]:
    """Returns the entries that were lacking."""
    n_before = len(entries)
    for keyword in keywords:
        if {identity(*keyword), identity(field.entry(keyword))}.isdisjoint(map(identity, entries)):
            entries.append(field.entry(keyword))
    return entries[n_before:]


def of_the_shot(raws_sidecar: exiv2.XmpData) -> exiv2.XmpData:
    """What holds for the JPEG too. Orientation, crop and development are the RAW file's alone."""
    shared = exiv2.XmpData()
    for name, parts in by_property(raws_sidecar).items():
        is_said = _is_descriptive(name) and not _OF_ONE_FILE.search(name)
        if is_said or name in KEYWORD_KEYS or _TIME_AND_PLACE.fullmatch(name):
            for key in parts:
                shared.add(raws_sidecar[key])
    return shared


def with_inherited(
    data: exiv2.XmpData,
    inherited: Mapping[str, str],
    shadowed: exiv2.XmpData,
    embedded: exiv2.XmpData,
) -> dict[str, str]:
    """Copies the other properties of the sidecar that this one shadows, then of the photo."""
    edited = dict(inherited)
    for name, parts in by_property(data).items():
        if inherited.get(name) == digest(parts):
            del edited[name]
            for key in parts:
                del data[key]
    taken, copied = {*by_property(data), *edited, *KEYWORD_KEYS}, {}
    for source in (shadowed, embedded):
        for name, parts in by_property(source).items():
            suits = source is shadowed or _is_descriptive(name)
            if suits and name not in taken and not name.startswith("Xmp.cssc."):
                taken.add(name)
                copied[name] = digest(parts)
                for key in parts:
                    data.add(source[key])
    return edited | copied


def _is_descriptive(name: str) -> bool:
    return bool(_DESCRIPTIVE.fullmatch(name)) and not _TECHNICAL.search(name)
