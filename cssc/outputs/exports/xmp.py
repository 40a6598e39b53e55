"""Each item's class as a keyword in an XMP sidecar. The media itself is only read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import exiv2

from cssc.catalog.companions import twins_among
from cssc.catalog.listing import list_folder, require_present
from cssc.catalog.names import without_ending
from cssc.catalog.table import Item
from cssc.endings import is_raw
from cssc.errors import UnreadableError, UserError
from cssc.outputs.exports.embedded import embedded_in
from cssc.outputs.exports.keywords import (
    DIGIKAM,
    DOUBTFUL,
    FLAT,
    KEYWORD_KEYS,
    LIGHTROOM,
    WRITTEN,
    as_one_level,
)
from cssc.outputs.exports.merging import take_out_ours, with_inherited, with_keywords
from cssc.outputs.exports.note import Note, note_in
from cssc.outputs.exports.properties import by_property, read_sidecar, write_sidecar
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.progress import log, track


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
            n_written += _update(sidecar, verdicts.levels)
        except UnreadableError as error:
            require_present(verdicts.source, (own.item for own in verdicts.files))
            problems.append(str(error))
    sure = [is_sure for own in verdicts.files for _, is_sure in own.names]
    log.info(
        "%d sidecars written in %s. %d keywords are given or sure, and %d are under %r",
        *(n_written, verdicts.source, sum(sure), sure.count(False)),
        DOUBTFUL,
    )
    if problems := list(dict.fromkeys(problems)):
        raise UserError(
            f"{len(problems)} sidecars were left as they are: {'; '.join(problems[:3])}"
        )


def _sidecars(verdicts: Verdicts) -> Iterator[_Sidecar]:
    """IMG.jpg.xmp, unless there is only an IMG.xmp, and that is one file's or one Live Photo's.

    A RAW file gets IMG.xmp, which is the only name that Lightroom reads.
    """
    by_path = {own.item.file: own for own in verdicts.files}
    others = [item for item in list_folder(verdicts.source) if item.file not in by_path]
    namesakes: dict[str, list[Item]] = defaultdict(list)
    for item in (*(own.item for own in verdicts.files), *others):
        namesakes[without_ending(item.file)].append(item)
    for stem, items in namesakes.items():
        if not (judged := [by_path[item.file] for item in items if item.file in by_path]):
            continue
        twins = twins_among(items) if len(items) > 1 else []
        shared, raws = (
            _existing(verdicts.source / stem),
            [own for own in judged if is_raw(own.item.file)],
        )
        together = [own.item for own in raws] or (
            [items[row] for row in twins[0]] if twins else items[:1]
        )
        is_one = len(together) == len(items) and len({own.names for own in judged}) == 1
        if raws:
            shared = shared or verdicts.source / f"{stem}.xmp"
        bare = [own for own in judged if not _existing(verdicts.source / own.item.file)]
        users = raws or (bare if shared and is_one else [])
        if shared and users:
            yield _Sidecar(shared, users[0], [verdicts.source / item.file for item in together])
        for verdict in judged:
            original = verdicts.source / verdict.item.file
            if (own := _existing(original)) or verdict not in users:
                shadowed = shared if twins or not raws or verdict in raws else None
                yield _Sidecar(own or Path(f"{original}.xmp"), verdict, [original], shadowed)


def _existing(name: Path) -> Path | None:
    places = (Path(f"{name}{ending}") for ending in (".xmp", ".XMP"))
    return next((place for place in places if place.exists()), None)


def _our_keywords(verdict: Verdict, levels: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """By field. A doubtful class must not turn up in a search for that class."""
    entries: dict[str, list[str]] = {field.key: [] for field in WRITTEN}
    for name, is_sure in verdict.names:
        keyword = levels.get(name, [name])
        nested = map(as_one_level, keyword if is_sure else (DOUBTFUL, keyword[-1]))
        entries[LIGHTROOM.key].append(LIGHTROOM.entry(path := tuple(nested)))
        entries[DIGIKAM.key].append(DIGIKAM.entry(path))
        entries[FLAT.key].append(keyword[-1] if is_sure else DOUBTFUL)
    return {key: list(dict.fromkeys(own)) for key, own in entries.items()}


def _update(sidecar: _Sidecar, levels: Mapping[str, Sequence[str]]) -> bool:
    """Whether it had to change."""
    data = read_sidecar(sidecar.path)
    before, earlier = by_property(data), note_in(data, sidecar.path)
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
    note = with_keywords(data, note, hidden, _our_keywords(sidecar.verdict, levels))
    replace(note, inherited=inherited).put_into(data)
    if changed := by_property(data) != before:
        write_sidecar(sidecar.path, data)
    return changed


def _users_part(sidecar: Path) -> exiv2.XmpData:
    data = read_sidecar(sidecar)
    take_out_ours(data, note_in(data, sidecar) or Note())
    return data


def _may_be_ours(users_part: exiv2.XmpData) -> bool:
    """A vague note does not say who made a sidecar. One with keywords and more is the user's."""
    names = by_property(users_part).keys()
    return names <= KEYWORD_KEYS or names.isdisjoint(field.key for field in WRITTEN)
