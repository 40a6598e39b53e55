"""Our note in a sidecar: which of its contents we put there, and so may replace."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import exiv2

from cssc import migrate
from cssc.outputs.exports.keywords import DIGIKAM, FLAT, LIGHTROOM, identity, in_other_fields
from cssc.outputs.exports.properties import texts
from cssc.support.errors import UnreadableError

# Some readers ignore namespaces, so no other program's property may have this name.
NOTE_KEY = "Xmp.cssc.ExportNote"
FORMAT = 3


@dataclass(frozen=True)
class Note:
    classes: dict[str, list[str]] = field(default_factory=dict)
    """By field, the keywords of its class or tags, unless the user had them already."""
    copies: dict[str, list[str]] = field(default_factory=dict)
    """By field, the user's keywords that we brought from elsewhere."""
    seen: list[str] = field(default_factory=list)
    """The identities of the user's keywords, all of which we left in every field."""
    deleted: dict[str, list[str]] = field(default_factory=dict)
    """By identity, the keywords that the user took out, with the fields that still have them."""
    echoes: list[str] = field(default_factory=list)
    """The identities of our keywords that a manager repeated, in other fields or in the photo."""
    inherited: dict[str, str] | None = None
    """In a sidecar that we made, a digest of each other property that we copied into it."""
    is_vague: bool = False
    """Whether it says neither who made the sidecar, nor which keywords the user had before."""
    format: int = FORMAT

    @classmethod
    def of(cls, data: exiv2.XmpData) -> "Note | None":
        """Raises ValueError or TypeError if it is damaged."""
        if NOTE_KEY in data:
            note = cls(**json.loads(data[NOTE_KEY].toString()))
            return note if note.format >= FORMAT else _with_echoes_apart(note, data)
        return cls(added, is_vague=True) if (added := migrate.xmp_note(data, texts)) else None

    def put_into(self, data: exiv2.XmpData) -> None:
        data[NOTE_KEY] = exiv2.XmpTextValue(json.dumps(asdict(self), ensure_ascii=False))


def _with_echoes_apart(note: Note, data: exiv2.XmpData) -> Note:
    """Format 2 listed them as seen, like the keywords that the user deleted.

    A deleted keyword lingers in a field with levels, if anywhere. An echo is only in the others.
    """
    rest = {}
    for key in (FLAT.key, LIGHTROOM.key, DIGIKAM.key):
        rest[key] = {*map(identity, texts(data, key))} - {*map(identity, note.classes.get(key, ()))}
    elsewhere = rest[FLAT.key] | {identity(*keyword) for keyword in in_other_fields(data)}
    echoes = elsewhere.intersection(note.seen) - rest[LIGHTROOM.key] - rest[DIGIKAM.key]
    seen = [name for name in note.seen if name not in echoes]
    return replace(note, seen=seen, echoes=sorted(echoes), format=FORMAT)


def note_in(data: exiv2.XmpData, sidecar: Path) -> Note | None:
    try:
        return Note.of(data)
    except (ValueError, TypeError) as error:
        raise UnreadableError(f"{sidecar} has a cssc:ExportNote that cannot be read") from error
