"""Keywords, and how each of XMP's fields for them spells one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias
from xml.etree import ElementTree

import exiv2

from cssc.outputs.exports.properties import texts

Keyword: TypeAlias = tuple[str, ...]
"""Its levels, from the top."""

DOUBTFUL = "doubtful"
_LOOK_ALIKES = {"|": "¦", "/": "∕"}
_ANY_SEPARATOR = re.compile("[|/¦∕]")
_INTERNAL = re.compile(r"darktable\|.*|_Digikam_Internal_Tags_(\|.*)?|_Digikam_root_tag_")
"""The identities of the tags in which managers note a file's format, edits and the like."""
_ACDSEE = "Xmp.acdsee.categories"


class Field(NamedTuple):
    key: str
    separator: str = ""
    """Between levels. A flat list has none, and holds only the last level."""
    kind: exiv2.TypeId = exiv2.TypeId.xmpBag

    def entry(self, keyword: Keyword) -> str:
        if not self.separator:
            return keyword[-1]
        harmless = _LOOK_ALIKES[self.separator]
        return self.separator.join(level.replace(self.separator, harmless) for level in keyword)

    def keywords(self, entries: Iterable[str]) -> list[Keyword]:
        return [
            tuple(entry.split(self.separator)) if self.separator else (entry,) for entry in entries
        ]


FLAT = Field("Xmp.dc.subject")
LIGHTROOM = Field("Xmp.lr.hierarchicalSubject", "|")
DIGIKAM = Field("Xmp.digiKam.TagsList", "/", exiv2.TypeId.xmpSeq)
WRITTEN = FLAT, LIGHTROOM, DIGIKAM
"""A manager reads only one: digiKam and Immich prefer the last, and darktable the second."""
_ONLY_READ = Field("Xmp.MicrosoftPhoto.LastKeywordXMP", "/"), Field("Xmp.mediapro.CatalogSets", "|")
KEYWORD_KEYS = frozenset({_ACDSEE, *(field.key for field in (*WRITTEN, *_ONLY_READ))})


def identity(*levels: str) -> str:
    """The same for a keyword in either Unicode form, and with any field's separators."""
    parts = _ANY_SEPARATOR.split(unicodedata.normalize("NFC", "|".join(levels)))
    return "|".join(part.strip() for part in parts)


def as_one_level(name: str) -> str:
    """For a class, whose name must make no level in any field."""
    return name.translate(str.maketrans(_LOOK_ALIKES))


def nested_keywords(data: exiv2.XmpData) -> list[Keyword]:
    """Those of all the fields that can have levels."""
    found = [k for field in (LIGHTROOM, DIGIKAM) for k in field.keywords(texts(data, field.key))]
    return [*found, *in_other_fields(data)]


def in_other_fields(data: exiv2.XmpData) -> list[Keyword]:
    """Of Windows, Media Pro and ACDSee, which digiKam reads only while its own field is empty."""
    found = [keyword for field in _ONLY_READ for keyword in field.keywords(texts(data, field.key))]
    for tree in texts(data, _ACDSEE):
        with suppress(ElementTree.ParseError):
            found += _assigned(ElementTree.fromstring(tree), ())
    return found


def distinct(nested: Iterable[Keyword], flat: Iterable[Keyword]) -> list[Keyword]:
    """Each once, without a manager's internal ones.

    Managers repeat a keyword's levels in the flat list, where they are no new one.
    """
    found: dict[str, Keyword] = {}
    for keyword in nested:
        found.setdefault(identity(*keyword), keyword)
    levels = {identity(level) for keyword in found.values() for level in keyword}
    for keyword in flat:
        if identity(*keyword) not in levels:
            found.setdefault(identity(*keyword), keyword)
    return [keyword for name, keyword in found.items() if name and not is_internal(name)]


def is_internal(name: str) -> bool:
    return bool(_INTERNAL.fullmatch(name))


def keywords_in(sources: Sequence[exiv2.XmpData]) -> list[Keyword]:
    nested = [keyword for source in sources for keyword in nested_keywords(source)]
    return distinct(nested, ((entry,) for source in sources for entry in texts(source, FLAT.key)))


def identities_in(data: exiv2.XmpData) -> dict[str, set[str]]:
    """By written field."""
    return {field.key: set(map(identity, texts(data, field.key))) for field in WRITTEN}


def _assigned(parent: ElementTree.Element, above: Keyword) -> Iterator[Keyword]:
    for category in parent:
        keyword = (*above, (category.text or "").strip())
        if category.get("Assigned") == "1":
            yield keyword
        yield from _assigned(category, keyword)
