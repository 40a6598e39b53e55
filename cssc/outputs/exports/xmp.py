"""Each item's class as a keyword in an XMP sidecar. The media itself is only read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import exiv2

from cssc.catalog.companions import twins_among
from cssc.catalog.listing import list_folder, require_present
from cssc.catalog.names import without_ending
from cssc.catalog.table import Item
from cssc.errors import UnreadableError, UserError
from cssc.outputs.exports.embedded import embedded_in
from cssc.outputs.exports.keywords import (
    DIGIKAM,
    FLAT,
    KEYWORD_KEYS,
    LIGHTROOM,
    WRITTEN,
    as_one_level,
)
from cssc.outputs.exports.merging import take_out_ours, with_inherited, with_keywords
from cssc.outputs.exports.note import Note
from cssc.outputs.exports.properties import by_property, read_sidecar, write_sidecar
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.progress import log, track

_DOUBTFUL = "doubtful"


class _Sidecar(NamedTuple):
    path: Path
    verdict: Verdict
    media: list[Path]
    """The files that it speaks for; a Live Photo's still comes first."""
    shadowed: Path | None = None
    """An IMG.xmp, which managers no longer read once there is this IMG.jpg.xmp."""


def export_sidecars(verdicts: Verdicts) -> None:
    n_written, problems = 0, []
    for sidecar in track(list(_sidecars(verdicts)), "writing sidecars"):
        try:
            n_written += _update(sidecar)
        except UnreadableError as error:
            require_present(verdicts.source, (own.item for own in verdicts.files))
            problems.append(str(error))
    n_doubtful = sum(bool(own.label) and not own.sure for own in verdicts.files)
    log.info(
        "%d sidecars written in %s. %d items have their class as a keyword, and %d are under %r",
        *(n_written, verdicts.source, sum(own.sure for own in verdicts.files), n_doubtful),
        _DOUBTFUL,
    )
    if problems := list(dict.fromkeys(problems)):
        raise UserError(
            f"{len(problems)} sidecars were left as they are: {'; '.join(problems[:3])}"
        )


def _sidecars(verdicts: Verdicts) -> Iterator[_Sidecar]:
    """IMG.jpg.xmp, unless there is only an IMG.xmp, and that is one file's or one Live Photo's."""
    by_path = {own.item.file: own for own in verdicts.files}
    others = [item for item in list_folder(verdicts.source) if item.file not in by_path]
    namesakes: dict[str, list[Item]] = defaultdict(list)
    for item in (*(own.item for own in verdicts.files), *others):
        namesakes[without_ending(item.file)].append(item)
    for stem, items in namesakes.items():
        if not (judged := [by_path[item.file] for item in items if item.file in by_path]):
            continue
        twins = twins_among(items) if len(items) > 1 else []
        together = [items[row] for row in twins[0]] if twins else items[:1]
        is_one = len(together) == len(items) and len({(v.label, v.sure) for v in judged}) == 1
        shared, uses_shared = _existing(verdicts.source / stem), False
        for verdict in judged:
            original = verdicts.source / verdict.item.file
            if (own := _existing(original)) or not (shared and is_one):
                yield _Sidecar(own or Path(f"{original}.xmp"), verdict, [original], shared)
            else:
                uses_shared = True
        if shared and uses_shared:
            yield _Sidecar(shared, judged[0], [verdicts.source / item.file for item in together])


def _existing(name: Path) -> Path | None:
    places = (Path(f"{name}{ending}") for ending in (".xmp", ".XMP"))
    return next((place for place in places if place.exists()), None)


def _class_keywords(verdict: Verdict) -> dict[str, str]:
    """By field. A doubtful class must not turn up in a search for that class."""
    if not verdict.label:
        return {}
    levels = (*([] if verdict.sure else [_DOUBTFUL]), as_one_level(verdict.label))
    nested = {field.key: field.entry(levels) for field in (LIGHTROOM, DIGIKAM)}
    return {FLAT.key: verdict.label if verdict.sure else _DOUBTFUL, **nested}


def _update(sidecar: _Sidecar) -> bool:
    """Whether it had to change."""
    data = read_sidecar(sidecar.path)
    before, earlier = by_property(data), _note_in(data, sidecar.path)
    if not earlier and not sidecar.verdict.label:
        return False
    note = take_out_ours(data, earlier or Note())
    hidden, inherited = [embedded_in(path) for path in sidecar.media], note.inherited
    if not before or (note.is_vague and _may_be_ours(data)):
        inherited = {}
    if inherited is not None:
        shadowed = _users_part(sidecar.shadowed) if sidecar.shadowed else exiv2.XmpData()
        inherited = with_inherited(data, inherited, shadowed, hidden[0])
        hidden.insert(0, shadowed)
    note = with_keywords(data, note, hidden, _class_keywords(sidecar.verdict))
    replace(note, inherited=inherited).put_into(data)
    if changed := by_property(data) != before:
        write_sidecar(sidecar.path, data)
    return changed


def _note_in(data: exiv2.XmpData, sidecar: Path) -> Note | None:
    try:
        return Note.of(data)
    except (ValueError, TypeError) as error:
        raise UnreadableError(f"{sidecar} has a cssc:ExportNote that cannot be read") from error


def _users_part(sidecar: Path) -> exiv2.XmpData:
    data = read_sidecar(sidecar)
    take_out_ours(data, _note_in(data, sidecar) or Note())
    return data


def _may_be_ours(users_part: exiv2.XmpData) -> bool:
    """A vague note does not say who made a sidecar. One with keywords and more is the user's."""
    names = by_property(users_part).keys()
    return names <= KEYWORD_KEYS or names.isdisjoint(field.key for field in WRITTEN)
