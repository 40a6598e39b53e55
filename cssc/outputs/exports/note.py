"""Our note in a sidecar: which of its contents we put there, and so may replace."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import exiv2

from cssc import migrate
from cssc.errors import UnreadableError
from cssc.outputs.exports.properties import texts

# Some readers ignore namespaces, so no other program's property may have this name.
NOTE_KEY = "Xmp.cssc.ExportNote"


@dataclass(frozen=True)
class Note:
    classes: dict[str, list[str]] = field(default_factory=dict)
    """By field, the keywords of its class or tags, unless the user had them already."""
    copies: dict[str, list[str]] = field(default_factory=dict)
    """By field, the user's keywords that we brought from elsewhere."""
    seen: list[str] = field(default_factory=list)
    """The identities of all the keywords that we found, so that a deleted one stays deleted."""
    inherited: dict[str, str] | None = None
    """In a sidecar that we made, a digest of each other property that we copied into it."""
    is_vague: bool = False
    """Whether it says neither who made the sidecar, nor which keywords the user had before."""
    format: int = 2

    @classmethod
    def of(cls, data: exiv2.XmpData) -> "Note | None":
        """Raises ValueError or TypeError if it is damaged."""
        if NOTE_KEY in data:
            return cls(**json.loads(data[NOTE_KEY].toString()))
        return cls(added, is_vague=True) if (added := migrate.xmp_note(data, texts)) else None

    def added_to(self, key: str) -> list[str]:
        return [*self.classes.get(key, ()), *self.copies.get(key, ())]

    def put_into(self, data: exiv2.XmpData) -> None:
        data[NOTE_KEY] = exiv2.XmpTextValue(json.dumps(asdict(self), ensure_ascii=False))


def note_in(data: exiv2.XmpData, sidecar: Path) -> Note | None:
    try:
        return Note.of(data)
    except (ValueError, TypeError) as error:
        raise UnreadableError(f"{sidecar} has a cssc:ExportNote that cannot be read") from error
