"""The keywords that a person gave their photos, as labels. They are remembered from run to run."""

import os
from collections import Counter
from pathlib import Path

from cssc.catalog.companions import shot_name
from cssc.catalog.names import TAG_SEPARATOR, as_one_line, joined, without_ending
from cssc.catalog.table import Catalog
from cssc.support.endings import is_raw
from cssc.support.files import read_json, version_of, write_json
from cssc.support.progress import track

_RULES = "2"
"""Raise it when the same files give other keywords: all are then read again."""


class Keywords:
    def __init__(self, files: Catalog, folder: Path, known_file: Path) -> None:
        known, self._files = read_json(known_file, default={}), files
        self._by_row, now = dict[int, list[tuple[str, ...]]](), {}
        raws = {without_ending(file) for file in files.usable().ids if is_raw(file)}
        for row in track(files.usable_rows, "reading the keywords"):
            if not os.access(folder / (item := files[row]).file, os.R_OK):
                continue  # It will be listed as skipped.
            # Lightroom's IMG.xmp is the RAW file's. A still gets it only if they are one shot.
            shared = dict.fromkeys([without_ending(item.file), shot_name(item.file)])
            stems = [item.file, *(stem for stem in shared if is_raw(item.file) or stem not in raws)]
            places = [folder / f"{stem}{ending}" for stem in stems for ending in (".xmp", ".XMP")]
            sidecars = [place for place in places if place.is_file()]
            version = " ".join([_RULES, item.file, item.signature, *map(version_of, sidecars)])
            if version not in known:
                from cssc.outputs.exports.own_keywords import keywords_of  # It loads Exiv2.

                now[version] = keywords_of(folder / item.file, sidecars)
            else:
                now[version] = known[version]
            self._by_row[row] = list(map(tuple, now[version]))
        if now.keys() != known.keys():
            write_json(known_file, now)
        self._names = _names({keyword for found in self._by_row.values() for keyword in found})

    @property
    def levels(self) -> dict[str, list[str]]:
        """By name, each keyword as its photos have it. A flat one gives way to one with levels."""
        by_depth = sorted(self._names, key=len)
        return {self._names[keyword]: list(keyword) for keyword in by_depth}

    def labels(self) -> list[str]:
        """For each file, with the label of its place."""
        return [
            joined(filter(None, [place, *map(self._names.get, self._by_row.get(row, ()))]))
            for row, place in enumerate(self._files.columns["label"])
        ]


def _names(keywords: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """The last level, unless two keywords end alike, as People|Paris and Places|Paris do."""
    ends = Counter(keyword[-1] for keyword in keywords if len(keyword) > 1)
    texts = {
        keyword: keyword[-1] if ends[keyword[-1]] < 2 else "|".join(keyword) for keyword in keywords
    }
    return {
        keyword: as_one_line(text).replace(TAG_SEPARATOR, ",") for keyword, text in texts.items()
    }
