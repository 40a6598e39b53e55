"""Files that are one shot: a still, with its RAW file or the moment of video that a phone takes."""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from cssc.catalog.names import without_ending
from cssc.catalog.table import CLIP, COMPANION, PHOTO, Catalog, Item
from cssc.catalog.windows import LONGEST_WHOLE
from cssc.support.endings import ending_of, is_raw

if TYPE_CHECKING:
    from cssc.media.capture import Capture

_OF_PHONES = ("mov", "mp4", "mp")
_OF_CAMERAS = ("jpg", "jpeg", "heic", "heif", "hif")
_PIXELS_MARKS = re.compile(r"\.(RAW-\d\d(\.MP)?(\.COVER|\.ORIGINAL)?|MP)$")
_SECONDS_APART = {PHOTO: 5, CLIP: 15 * 3600}
"""At most, within one shot. A clip's time is mostly UTC, and its still's is local."""


def with_companions(catalog: Catalog) -> Catalog:
    """By their names. A trail camera also names its clip after a still, but that is longer."""
    if PHOTO not in catalog.kinds or not (
        CLIP in catalog.kinds or any(map(is_raw, catalog.columns["file"]))
    ):
        return catalog
    photos = sorted((item.file for item in catalog if item.kind == PHOTO), key=_rank)
    stills = {shot_name(file): file for file in reversed(photos)}

    def leader(item: Item) -> str:
        may_follow = _is_live(item) or (item.kind == PHOTO and is_raw(item.file))
        still = stills.get(shot_name(item.file), "") if may_follow and not item.is_apart else ""
        return "" if still == item.file else still

    return catalog.with_columns(follows=list(map(leader, catalog)))


def shot_name(file: str) -> str:
    """A Pixel's X.MP belongs to X.MP.jpg, and X.RAW-02.ORIGINAL.dng to X.RAW-01.COVER.jpg."""
    return _PIXELS_MARKS.sub("", without_ending(file))


def without_namesakes(listed: Catalog, captures: Mapping[str, "Capture"]) -> Catalog:
    """Files that were taken at different times share their name by chance, as counters repeat."""
    follows, apart = list(listed.columns["follows"]), [False] * len(listed)
    for still, row in twins(listed):
        a, b = (captures[listed[member].content].time for member in (still, row))
        if a and b and abs(a - b) > _SECONDS_APART[listed[row].kind]:
            follows[row], apart[row] = "", True
    return listed.with_columns(follows=follows, is_apart=apart)


def folded(listed: Catalog) -> Catalog:
    """A RAW file is no item of its own beside its still, or each would vouch for the other."""
    if not (raws := {row for _, row in twins(listed) if listed[row].kind == PHOTO}):
        return listed
    kinds = enumerate(listed.columns["kind"])
    return listed.with_columns(kind=[COMPANION if row in raws else kind for row, kind in kinds])


def is_raw_beside_its_still(item: Item) -> bool:
    """Of a row of the results, where it comes right after that."""
    return item.kind == PHOTO and bool(item.follows) and is_raw(item.file)


def stills_of_companions(listed: Catalog) -> dict[int, int]:
    """By row."""
    kinds = enumerate(listed.columns["kind"]) if COMPANION in listed.kinds else ()
    return {row: listed.rows[listed[row].follows] for row, kind in kinds if kind == COMPANION}


def stills_of_raws(listed: Catalog) -> dict[int, int]:
    """Likewise, also before they are folded."""
    unfolded = {row: still for still, row in twins(listed) if listed[row].kind == PHOTO}
    return stills_of_companions(listed) | unfolded


def twins(catalog: Catalog) -> list[tuple[int, int]]:
    """The rows of each still and of what follows it, where both are usable."""
    following = ((file, row) for row, file in enumerate(catalog.columns["follows"]) if file)
    pairs = ((catalog.rows[file], row) for file, row in following if file in catalog.rows)
    return [(still, row) for still, row in pairs if catalog[still].usable and catalog[row].usable]


def twins_among(items: Sequence[Item]) -> list[tuple[int, int]]:
    """Likewise for files as they are named now."""
    return twins(with_companions(Catalog.of(items)))


def _rank(file: str) -> int:
    """No camera writes a PNG or the like beside its RAW file."""
    return 0 if ending_of(file) in _OF_CAMERAS else 1 if is_raw(file) else 2


def _is_live(item: Item) -> bool:
    is_brief = item.kind == CLIP and not item.span and item.length <= LONGEST_WHOLE
    return is_brief and ending_of(item.file) in _OF_PHONES
