"""Files that are one shot: a still, and the moment of video that a phone takes with it."""

from collections.abc import Sequence

from cssc.catalog.names import without_ending
from cssc.catalog.table import CLIP, PHOTO, Catalog, Item
from cssc.catalog.windows import LONGEST_WHOLE

_OF_PHONES = (".mov", ".mp4", ".mp")


def with_companions(catalog: Catalog) -> Catalog:
    """A trail camera also names its clip after a still, but that clip is longer."""
    if not {PHOTO, CLIP} <= catalog.kinds:
        return catalog
    stills = {without_ending(item.file): item.file for item in catalog if item.kind == PHOTO}
    # A Pixel's X.MP belongs to X.MP.jpg.
    leaders = [
        stills.get(without_ending(item.file)) or stills.get(item.file, "") if _is_live(item) else ""
        for item in catalog
    ]
    return catalog.with_columns(follows=leaders)


def twins(catalog: Catalog) -> list[tuple[int, int]]:
    """The rows of each still and of what follows it."""
    following = ((file, row) for row, file in enumerate(catalog.columns["follows"]) if file)
    return [(catalog.rows[file], row) for file, row in following if file in catalog.rows]


def twins_among(items: Sequence[Item]) -> list[tuple[int, int]]:
    """Likewise for files as they are named now."""
    return twins(with_companions(Catalog.of(items)))


def _is_live(item: Item) -> bool:
    is_brief = item.kind == CLIP and not item.span and item.length <= LONGEST_WHOLE
    return is_brief and item.file.lower().endswith(_OF_PHONES)
