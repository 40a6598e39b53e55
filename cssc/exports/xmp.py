"""Each item's class as a keyword in an XMP sidecar. The media itself is never opened."""

from collections import Counter
from pathlib import Path

import exiv2

from cssc.datasets.items import list_folder
from cssc.datasets.places import without_ending
from cssc.errors import UnreadableError, UserError
from cssc.exports.verdicts import Verdict, Verdicts
from cssc.files import rewrite
from cssc.progress import log, track

_DOUBTFUL = "doubtful"
_MAX_BYTES = 20_000_000
_RDF = "22-rdf-syntax-ns#"
_FIELDS = {
    "Xmp.dc.subject": exiv2.TypeId.xmpBag,
    "Xmp.lr.hierarchicalSubject": exiv2.TypeId.xmpBag,
    "Xmp.digiKam.TagsList": exiv2.TypeId.xmpSeq,
}
# In a class's name they would make levels of a hierarchy.
_SEPARATORS = str.maketrans("|/", "¦∕")


def export_sidecars(verdicts: Verdicts) -> None:
    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    exiv2.XmpProperties.registerNs("urn:cssc:1.0/", "cssc")
    stems = Counter(without_ending(item.path) for item in list_folder(verdicts.source))
    n_written, problems = 0, []
    for verdict in track(verdicts.files, "writing sidecars"):
        is_alone = stems[without_ending(verdict.item.path)] == 1
        sidecar = _sidecar_of(verdicts.source / verdict.item.path, is_alone)
        try:
            n_written += _update(sidecar, _keywords(verdict))
        except UnreadableError as error:
            problems.append(f"{sidecar} {error}")
    n_doubtful = sum(bool(own.label) and not own.sure for own in verdicts.files)
    log.info(
        "%d sidecars written in %s. %d items have their class as a keyword, and %d are under %r",
        *(n_written, verdicts.source, sum(own.sure for own in verdicts.files), n_doubtful),
        _DOUBTFUL,
    )
    if problems:
        raise UserError(
            f"{len(problems)} sidecars were left as they are: {'; '.join(problems[:3])}"
        )


def _sidecar_of(original: Path, is_alone: bool) -> Path:
    """IMG.jpg.xmp, unless there is an IMG.xmp that can only be this file's."""
    stems = [original.name, *([original.stem] if is_alone else [])]
    places = [original.with_name(stem + ending) for stem in stems for ending in (".xmp", ".XMP")]
    return next((place for place in places if place.exists()), places[0])


def _keywords(verdict: Verdict) -> list[str]:
    """One for each field. A doubtful class must not turn up in a search for that class."""
    if not verdict.label:
        return [""] * len(_FIELDS)
    levels = [*([] if verdict.sure else [_DOUBTFUL]), verdict.label.translate(_SEPARATORS)]
    return [verdict.label if verdict.sure else _DOUBTFUL, "|".join(levels), "/".join(levels)]


def _update(sidecar: Path, keywords: list[str]) -> bool:
    """Whether it had to change. `cssc:<field>` says which keyword is ours, if we added it."""
    data, changed = _read(sidecar), False
    for (field, kind), keyword in zip(_FIELDS.items(), keywords, strict=True):
        note = f"Xmp.cssc.{field.rpartition('.')[2]}"
        present, ours = _values(data, field), _values(data, note)
        theirs = [own for own in present if own not in ours]
        added = [keyword] if keyword and keyword not in theirs else []
        if added != ours or not set(added) <= set(present):
            _set(data, field, kind, theirs + added)
            _set(data, note, exiv2.TypeId.xmpBag, added)
            changed = True
    if changed:
        rewrite(sidecar, _encoded(data))
    return changed


def _read(sidecar: Path) -> exiv2.XmpData:
    if not sidecar.exists() or not (size := sidecar.stat().st_size):
        return exiv2.XmpData()
    if size > _MAX_BYTES:
        raise UnreadableError(f"is over {_MAX_BYTES // 10**6} MB")
    # Through the bare packet, since reading it as a file would rewrite its dates and places.
    holder = exiv2.ImageFactory.create(exiv2.ImageType.xmp)
    try:
        holder.setXmpPacket(text := sidecar.read_text(encoding="utf-8-sig"))
    except (exiv2.Exiv2Error, UnicodeError) as error:
        raise UnreadableError("cannot be read as XMP") from error
    if _RDF not in text:  # Exiv2 takes any other XML for an empty packet.
        raise UnreadableError("is not XMP")
    return holder.xmpData()


def _encoded(data: exiv2.XmpData) -> bytes:
    holder = exiv2.ImageFactory.create(exiv2.ImageType.xmp)
    holder.setXmpData(data)
    holder.writeMetadata()
    return bytes(holder.data())


def _values(data: exiv2.XmpData, key: str) -> list[str]:
    if key not in data:
        return []
    value = data[key].value()
    return list(value if isinstance(value, exiv2.XmpArrayValue) else filter(None, [str(value)]))


def _set(data: exiv2.XmpData, key: str, kind: exiv2.TypeId, values: list[str]) -> None:
    if key in data:
        del data[key]
    data[key] = exiv2.XmpArrayValue(values, kind)
