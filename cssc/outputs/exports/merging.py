"""Bringing a sidecar's contents up to date with the class, and with all that the sidecar hides.

Only repeats and what the note lists are removed. A copy that the user deleted is not put back.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

import exiv2

from cssc.files import digest
from cssc.outputs.exports.keywords import (
    FLAT,
    KEYWORD_KEYS,
    WRITTEN,
    Field,
    Keyword,
    distinct,
    identity,
    in_other_fields,
    nested_keywords,
)
from cssc.outputs.exports.note import Note
from cssc.outputs.exports.properties import by_property, set_texts, texts

# What people enter. The rest describes the file, and Immich would prefer a copied date to Exif's.
_DESCRIPTIVE = re.compile(
    r"Xmp\.(xmp\.(Rating|Label)|(dc|photoshop|iptc|iptcExt|xmpRights|digiKam|mwg-rs|MP)\..*)"
)
_TECHNICAL = re.compile("date|format|ColorMode|ICCProfile|Ancestors|History|Digest", re.IGNORECASE)


def take_out_ours(data: exiv2.XmpData, note: Note) -> Note:
    """Leaves the user's own keywords, each once. Returns the note without the deleted copies."""
    copies = {}
    for field in WRITTEN:
        entries = texts(data, field.key)
        present = set(map(identity, entries))
        copies[field.key] = [c for c in note.copies.get(field.key, ()) if identity(c) in present]
        for ours in note.added_to(field.key):
            # A manager may have saved ours in the other Unicode form.
            if alike := [own for own in entries if identity(own) == identity(ours)]:
                entries.remove(ours if ours in alike else alike[-1])
        once: dict[str, str] = {}
        for entry in entries:
            once.setdefault(unicodedata.normalize("NFC", entry), entry)
        set_texts(data, field.key, field.kind, list(once.values()))
    return replace(note, copies=copies)


def with_keywords(
    data: exiv2.XmpData,
    note: Note,
    hidden: Sequence[exiv2.XmpData],
    wanted: Mapping[str, Sequence[str]],
) -> Note:
    """Gives every field all the user's keywords, and then ours that are `wanted` there."""
    nested = [keyword for source in (data, *hidden) for keyword in nested_keywords(source)]
    flat = [k for source in (data, *hidden) for k in FLAT.keywords(texts(source, FLAT.key))]
    found = distinct(nested, flat)
    known = {*note.seen, *echoes(data, note, nested)}
    classes, copies = {}, {}
    for field in WRITTEN:
        copied = set(map(identity, note.copies.get(field.key, ())))
        theirs = texts(data, field.key)
        entries = list(theirs)
        for keyword in found:
            is_due = identity(*keyword) not in known or identity(field.entry(keyword)) in copied
            if is_due and not _holds(field, entries, keyword):
                entries.append(field.entry(keyword))
        copies[field.key] = entries[len(theirs) :]
        ours = wanted.get(field.key, ())
        classes[field.key] = [own for own in ours if not _holds(field, entries, (own,))]
        set_texts(data, field.key, field.kind, entries + classes[field.key])
    seen = sorted(identity(*keyword) for keyword in found)
    return Note(classes, copies, seen, note.inherited)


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
            suits = source is shadowed or (
                _DESCRIPTIVE.fullmatch(name) and not _TECHNICAL.search(name)
            )
            if suits and name not in taken and not name.startswith("Xmp.cssc."):
                taken.add(name)
                copied[name] = digest(parts)
                for key in parts:
                    data.add(source[key])
    return edited | copied


def _holds(field: Field, entries: Sequence[str], keyword: Keyword) -> bool:
    spellings = {identity(*keyword), identity(field.entry(keyword))}
    return not spellings.isdisjoint(map(identity, entries))


def echoes(data: exiv2.XmpData, note: Note, nested: Sequence[Keyword]) -> set[str]:
    """Our last class, as a manager repeats it in other fields and in the photo when it saves.

    A vague note does not say which keywords the user had before, so it needs a sign of such a save.
    """
    ours = [k for field in WRITTEN for k in field.keywords(note.classes.get(field.key, ()))]
    names = {identity(*keyword) for keyword in ours}
    if note.is_vague and names.isdisjoint(identity(*own) for own in in_other_fields(data)):
        return set()
    # A flat `cat` is the last level of our `doubtful|cat`; in the other fields, the user's word.
    levels = {identity(level) for keyword in ours for level in keyword}
    return names | (levels - {identity(*keyword) for keyword in nested})
