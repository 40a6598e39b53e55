"""How long the clips are, remembered from run to run."""

from pathlib import Path

from cssc.catalog.table import Item
from cssc.support.errors import UnreadableError
from cssc.support.files import read_json, write_json


class Lengths:
    def __init__(self, folder: Path, known_file: Path) -> None:
        self._folder, self._known_file = folder, known_file
        self._known: dict[str, list[float]] = read_json(known_file, default={})
        self._asked: dict[str, list[float]] = {}

    def of(self, clip: Item) -> tuple[float, float]:
        """In seconds: what there is, and what its header promises. 0 if it cannot be read."""
        version = f"{clip.signature} {clip.file}"
        if version not in self._known:
            from cssc.media.packets import length_of  # Folders of photos need no FFmpeg.

            try:
                self._known[version] = list(length_of(self._folder / clip.file))
            except (UnreadableError, OSError):  # Extraction will say why.
                return 0, 0
        seconds, stated = self._asked[version] = self._known[version]
        return seconds, stated

    def save(self) -> None:
        if self._asked:
            write_json(self._known_file, self._asked)
