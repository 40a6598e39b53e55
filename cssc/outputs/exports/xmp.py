"""Each item's class as a keyword in an XMP sidecar. The media itself is only read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import exiv2

from cssc.catalog.companions import twins_among
from cssc.catalog.listing import list_folder, require_present
from cssc.catalog.names import without_ending
from cssc.catalog.table import Item
from cssc.outputs.exports.edits import Edits, take_out_ours
from cssc.outputs.exports.embedded import embedded_in
from cssc.outputs.exports.keywords import DOUBTFUL, KEYWORD_KEYS, WRITTEN, Keyword, keywords_in
from cssc.outputs.exports.merging import of_the_shot, with_inherited, with_keywords
from cssc.outputs.exports.note import Note, note_in
from cssc.outputs.exports.properties import by_property, read_sidecar, write_sidecar
from cssc.outputs.exports.verdicts import Verdict, Verdicts
from cssc.support.endings import is_raw
from cssc.support.errors import UnreadableError, UserError
from cssc.support.progress import log, track


class _Sidecar(NamedTuple):
    path: Path
    verdict: Verdict
    media: list[Path]
    """The files that it speaks for; a Live Photo's still comes first."""
    shadowed: Path | None = None
    """An IMG.xmp, which managers no longer read once there is this IMG.jpg.xmp."""
    is_beside_raw: bool = False
    """Whether the shadowed one is another file's, a RAW file's."""


def export_sidecars(verdicts: Verdicts) -> None:
    n_written, n_withheld, problems = 0, 0, []
    for sidecar in track(list(_sidecars(verdicts)), "writing sidecars"):
        try:
            has_changed, n_deleted = _update(sidecar, verdicts.levels)
            n_written, n_withheld = n_written + has_changed, n_withheld + n_deleted
        except UnreadableError as error:
            require_present(verdicts.source, (verdict.item for verdict in verdicts.files))
            problems.append(str(error))
    sure = [is_sure for verdict in verdicts.files for _, is_sure in verdict.names]
    log.info(
        "%d sidecars written in %s. %d keywords are given or sure, and %d are under %r",
        *(n_written, verdicts.source, sum(sure), sure.count(False)),
        DOUBTFUL,
    )
    if n_withheld:
        log.info(
            "%d keywords were left out, since you deleted them from their sidecars."
            " To have one again, add it there",
            n_withheld,
        )
    if problems := list(dict.fromkeys(problems)):
        raise UserError(
            f"{len(problems)} sidecars were left as they are: {'; '.join(problems[:3])}"
        )


def _sidecars(verdicts: Verdicts) -> Iterator[_Sidecar]:
    """IMG.jpg.xmp, unless there is only an IMG.xmp, and that is one file's or one Live Photo's.

    A RAW file gets IMG.xmp, which is the only name that Lightroom reads.
    """
    by_path = {verdict.item.file: verdict for verdict in verdicts.files}
    others = [item for item in list_folder(verdicts.source) if item.file not in by_path]
    namesakes: dict[str, list[Item]] = defaultdict(list)
    for item in (*(verdict.item for verdict in verdicts.files), *others):
        namesakes[without_ending(item.file)].append(item)
    for stem, items in namesakes.items():
        if not (judged := [by_path[item.file] for item in items if item.file in by_path]):
            continue
        has_raw = any(is_raw(item.file) for item in items)
        twins = twins_among(items) if len(items) > 1 else []
        shared, raws = (
            _existing(verdicts.source / stem),
            [verdict for verdict in judged if is_raw(verdict.item.file)],
        )
        together = [verdict.item for verdict in raws] or (
            [items[row] for row in twins[0]] if twins else items[:1]
        )
        is_one = len(together) == len(items) and len({verdict.names for verdict in judged}) == 1
        if raws:
            shared = shared or verdicts.source / f"{stem}.xmp"
        bare = [verdict for verdict in judged if not _existing(verdicts.source / verdict.item.file)]
        users = raws or (bare if shared and is_one else [])
        if shared and users:
            yield _Sidecar(shared, users[0], [verdicts.source / item.file for item in together])
        for verdict in judged:
            original = verdicts.source / verdict.item.file
            if (existing := _existing(original)) or verdict not in users:
                shadowed = shared if twins or not raws or verdict in raws else None
                place = existing or Path(f"{original}.xmp")
                is_beside_raw = has_raw and not is_raw(verdict.item.file)
                yield _Sidecar(place, verdict, [original], shadowed, is_beside_raw)


def _existing(name: Path) -> Path | None:
    places = (Path(f"{name}{ending}") for ending in (".xmp", ".XMP"))
    return next((place for place in places if place.exists()), None)


def _our_keywords(verdict: Verdict, levels: Mapping[str, Sequence[str]]) -> list[Keyword]:
    named = ((tuple(levels.get(name, [name])), is_sure) for name, is_sure in verdict.names)
    return [keyword if is_sure else (DOUBTFUL, keyword[-1]) for keyword, is_sure in named]


def _update(sidecar: _Sidecar, levels: Mapping[str, Sequence[str]]) -> tuple[bool, int]:
    """Whether it had to change, and how many of our keywords the user has deleted from it."""
    data = read_sidecar(sidecar.path)
    before, earlier = by_property(data), note_in(data, sidecar.path)
    if not earlier and not sidecar.verdict.label:
        return False, 0
    note, hidden = earlier or Note(), [embedded_in(path) for path in sidecar.media]
    edits, inherited = take_out_ours(data, note, hidden), note.inherited
    if not before or (note.is_vague and _may_be_ours(data)):
        inherited = {}
    found, ours = keywords_in([data, *hidden]), _our_keywords(sidecar.verdict, levels)
    allowed = list(filterfalse(edits.forbid, ours))
    if inherited is not None:
        shadowed, its_edits = _users_part(sidecar)
        inherited = with_inherited(data, inherited, shadowed, hidden[0])
        together = keywords_in([data, shadowed, *hidden])
        found = [one for one in together if one in found or its_edits.are_users(one)]
        allowed = list(filterfalse(its_edits.forbid, allowed))
    replace(with_keywords(data, found, edits, allowed), inherited=inherited).put_into(data)
    if changed := by_property(data) != before:
        write_sidecar(sidecar.path, data)
    return changed, len(ours) - len(allowed)


def _users_part(sidecar: _Sidecar) -> tuple[exiv2.XmpData, Edits]:
    """Of the sidecar that it shadows, if any."""
    if not sidecar.shadowed:
        return exiv2.XmpData(), Edits(set(), set())
    data = read_sidecar(sidecar.shadowed)
    edits = take_out_ours(data, note_in(data, sidecar.shadowed) or Note(), [])
    return of_the_shot(data) if sidecar.is_beside_raw else data, edits


def _may_be_ours(users_part: exiv2.XmpData) -> bool:
    """A vague note does not say who made a sidecar. One with keywords and more is the user's."""
    names = by_property(users_part).keys()
    return names <= KEYWORD_KEYS or names.isdisjoint(field.key for field in WRITTEN)
