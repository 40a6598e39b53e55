"""`cssc apply --watch`: a verdict for each file, as soon as it has arrived whole."""

import logging
import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from cssc.catalog.digests import content_key
from cssc.catalog.listing import chosen_from, list_chosen, list_folder
from cssc.catalog.table import CLIP, PHOTO, Item
from cssc.drivers.folder import check_folders, classify
from cssc.drivers.sorter import KEYWORDS, PictureVerdict, Sorter
from cssc.features.sorter_file import read_sorter
from cssc.outputs.watched import WATCHED_FILE, Watched
from cssc.support.boxes import Box
from cssc.support.endings import ending_of
from cssc.support.errors import GoneError, UnreadableError, UserError, one_line
from cssc.support.files import OWN_FOLDER, mark_as_own, signature
from cssc.support.lock import only_holder
from cssc.support.progress import log
from cssc.verdicts.editions import latest_edition

_PAUSE = 0.2
_SETTLING = {PHOTO: 0.15, CLIP: 3.0}
"""The seconds for which a file must not change. Half of a clip may well be readable."""
PATIENCE = 30.0
"""After so many, a file that still looks unfinished is taken as it is."""
_ROOM_SET_ASIDE = bytes(1024)
"""Some programs give a file its full size first, and then fill it."""
_UNCOMPRESSED, _FILLING = ("bmp", "tif", "tiff", "ppm", "pgm", "pbm"), 2.0
"""These also end in zeros if their edge is black, so they wait only so many seconds."""


def watch_places(
    sorter: Path, places: Sequence[Path], out: Path, cores: int | None, options: Mapping[str, Any]
) -> None:
    """Until it is interrupted."""
    given = {keyword: value for keyword, value in options.items() if value is not None}
    if idle := sorted(given.keys() - set(KEYWORDS)):
        raise UserError(
            f"--watch judges each file by itself: leave out --{idle[0].replace('_', '-')}"
        )
    source, chosen = chosen_from(places)
    if not source.is_dir():
        raise UserError(f"--watch takes folders of photos or clips, and {source} is none")
    check_folders(source, out)
    mark_as_own(out)
    with only_holder(out / OWN_FOLDER / "watch.lock", f"another --watch is writing to {out}"):
        watcher = Watcher(sorter, source.resolve(), chosen, out, cores, given)
        watcher.load()
        log.info(
            "watching %s; the lines are also in %s. Stop with Ctrl-C", source, out / WATCHED_FILE
        )
        with suppress(KeyboardInterrupt):
            while True:
                watcher.look()
                time.sleep(_PAUSE)


@dataclass
class Watcher:
    sorter_file: Path
    source: Path
    chosen: Sequence[str]
    out: Path
    cores: int | None
    options: dict[str, Any]
    _waiting: dict[str, tuple[str, float]] = field(default_factory=dict)
    """By path, the signature of a file that has no verdict, and since when it has had that."""
    _unfinished: dict[str, str] = field(default_factory=dict)
    """Those of the signatures under which the file could not be decoded."""

    def load(self) -> None:
        """So that a sorter that cannot be used is refused at once."""
        stored = read_sorter(self.sorter_file)
        if not stored.space.descriptors:
            raise UserError("the sorter is for a feature table, and --watch takes photos or clips")
        if any(descriptor.takes != "motion" for descriptor in stored.space.descriptors.values()):
            _ = self._sorter

    def look(self) -> None:
        """Judges what is ready, the oldest first."""
        if not self.source.is_dir():
            raise GoneError(self.source)
        listed = list_chosen(self.source, self.chosen) if self.chosen else list_folder(self.source)
        now, judged, waited = time.monotonic(), self._watched.signatures, self._waiting
        new = [item for item in listed.usable() if judged.get(item.file) != item.signature]
        self._waiting = {}
        for item in new:
            earlier, since = waited.get(item.file, ("", now))
            self._waiting[item.file] = item.signature, since if earlier == item.signature else now
        self._unfinished = {f: s for f, s in self._unfinished.items() if f in self._waiting}
        for item in sorted(new, key=lambda item: int(item.signature.split(":")[1])):
            if (unchanged := now - self._waiting[item.file][1]) >= _SETTLING[item.kind]:
                self._take(item, unchanged)

    def _take(self, item: Item, unchanged: float) -> None:
        path, key, is_last_try = self.source / item.file, "", unchanged >= PATIENCE
        if not is_last_try and self._unfinished.get(item.file) == item.signature:
            return
        may_fill = unchanged < (_FILLING if ending_of(item.file) in _UNCOMPRESSED else PATIENCE)
        try:
            if may_fill and _ends_in_unfilled_room(path):
                return
            if (key := content_key(path, item.kind)) == self._watched.keys.get(item.file):
                self._watched.signatures[item.file] = item.signature  # It was only touched.
                return
            result = self._verdict(path, item.kind, is_last_try)
        except (UnreadableError, OSError) as error:
            if not is_last_try:
                if key:  # One that could not be opened may be free at the next look.
                    self._unfinished[item.file] = item.signature
                return
            result = {"error": one_line(error).removeprefix(f"{path}: ")}
        with suppress(FileNotFoundError):  # Another program may take it away once it is read.
            if signature(path.stat()) != item.signature:
                return
        self._watched.add({"path": item.file, **result, "key": key, "signature": item.signature})

    def _verdict(self, path: Path, kind: str, is_last_try: bool) -> dict[str, Any]:
        try:
            verdict = (
                self._of_clip(path) if kind == CLIP else self._sorter.verdict(path, is_last_try)
            )
        except UserError as error:  # One odd file must not stop the line.
            raise UnreadableError(str(error)) from error
        return verdict.reported()

    def _of_clip(self, path: Path) -> PictureVerdict:
        """By a run of its own. Of several windows, the one that is likeliest to show anything."""
        with tempfile.TemporaryDirectory(dir=self.out / OWN_FOLDER) as scratch, _without_notes():
            found = classify(
                path, scratch, cores=self.cores, sorter=self.sorter_file, **self.options
            )
            boxes = (
                edition.catalog.columns["box"] if (edition := latest_edition(Path(scratch))) else []
            )
        row = max(range(len(found.paths)), key=found.presence.__getitem__)
        return PictureVerdict.of(found, row, Box.parse(boxes[row]))

    @cached_property
    def _sorter(self) -> Sorter:
        return Sorter.load(self.sorter_file, **self.options)

    @cached_property
    def _watched(self) -> Watched:
        return Watched(self.out)


def _ends_in_unfilled_room(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(_ROOM_SET_ASIDE), 0))
        return file.read() == _ROOM_SET_ASIDE


@contextmanager
def _without_notes() -> Iterator[None]:
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
