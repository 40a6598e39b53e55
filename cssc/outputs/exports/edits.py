"""What has become of a sidecar's keywords since our note was written."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass

import exiv2

from cssc.outputs.exports.keywords import (
    DIGIKAM,
    DOUBTFUL,
    FLAT,
    LIGHTROOM,
    WRITTEN,
    Keyword,
    identities_in,
    identity,
    in_other_fields,
    nested_keywords,
)
from cssc.outputs.exports.note import Note
from cssc.outputs.exports.properties import set_texts, texts


@dataclass(frozen=True)
class Edits:
    """Both hold identities."""

    deleted: Set[str]
    """Taken out by the user, and not put back."""
    echoes: Set[str]
    """Ours, which a manager has repeated in other fields or in the photo."""

    def are_users(self, keyword: Keyword) -> bool:
        name = identity(*keyword)
        return name not in self.deleted and name not in self.echoes

    def forbid(self, keyword: Keyword) -> bool:
        """Whether it was deleted, with or without its upper levels."""
        name = identity(*keyword)
        sure = [gone for gone in self.deleted if not gone.startswith(f"{DOUBTFUL}|")]
        return name in self.deleted or any(_ends_alike(name, gone) for gone in sure)


def take_out_ours(data: exiv2.XmpData, note: Note, hidden: Sequence[exiv2.XmpData]) -> Edits:
    """Leaves the user's keywords, each once, and tells what has changed."""
    ours = [k for f in (LIGHTROOM, DIGIKAM) for k in f.keywords(note.classes.get(f.key, ()))]
    deleted = _lacking((identity(*keyword) for keyword in ours), identities_in(data))
    _take_out(data, note.classes)
    held = identities_in(data)
    deleted |= _lacking(note.seen, held)
    for name, kept_in in note.deleted.items():
        if not any(name in names for key, names in held.items() if key not in kept_in):
            deleted.add(name)
    typed = held[LIGHTROOM.key] | held[DIGIKAM.key]
    echoes = {*note.echoes} - typed | _new_echoes(data, note, hidden)
    _take_out(data, note.copies)
    return Edits(deleted, echoes - {*note.seen})


def _take_out(data: exiv2.XmpData, added: Mapping[str, Sequence[str]]) -> None:
    """These entries of each field, and any repeats."""
    for field in WRITTEN:
        entries = texts(data, field.key)
        for ours in added.get(field.key, ()):
            # A manager may have saved ours in the other Unicode form.
            if alike := [entry for entry in entries if identity(entry) == identity(ours)]:
                entries.remove(ours if ours in alike else alike[-1])
        once: dict[str, str] = {}
        for entry in entries:
            once.setdefault(unicodedata.normalize("NFC", entry), entry)
        set_texts(data, field.key, field.kind, list(once.values()))


def _lacking(names: Iterable[str], held: Mapping[str, Set[str]]) -> set[str]:
    """From any field, since darktable rewrites only the first two and Immich only the last."""

    def is_everywhere(name: str) -> bool:
        is_flat = any(_ends_alike(name, entry) for entry in held[FLAT.key])
        # Some managers list there only the keywords that have levels.
        suits_lightroom = name in held[LIGHTROOM.key] or "|" not in name
        is_doubt = name.startswith(f"{DOUBTFUL}|") and DOUBTFUL in held[FLAT.key]
        return (is_flat or is_doubt) and suits_lightroom and name in held[DIGIKAM.key]

    return {name for name in names if not is_everywhere(name)}


def _ends_alike(a: str, b: str) -> bool:
    return f"|{a}".endswith(f"|{b}") or f"|{b}".endswith(f"|{a}")


def _new_echoes(data: exiv2.XmpData, note: Note, hidden: Sequence[exiv2.XmpData]) -> set[str]:
    """Our last class, as a manager repeats it when it saves.

    A vague note does not say which keywords the user had before, so it needs a sign of such a save.
    """
    ours = [k for field in WRITTEN for k in field.keywords(note.classes.get(field.key, ()))]
    names = {identity(*keyword) for keyword in ours}
    if note.is_vague and names.isdisjoint(identity(*other) for other in in_other_fields(data)):
        return set()
    # A flat `cat` is the last level of our `doubtful|cat`; in the other fields, the user's word.
    levels = {identity(level) for keyword in ours for level in keyword}
    nested = (keyword for source in (data, *hidden) for keyword in nested_keywords(source))
    return names | (levels - {identity(*keyword) for keyword in nested})
