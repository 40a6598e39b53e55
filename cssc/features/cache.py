"""The feature cache: where each kind of value is, and whether it is intact."""

import io
import re
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cssc.catalog.table import Catalog
from cssc.features.space import DECODER_REVISION, DECODING_VERSION, FeatureSpace
from cssc.support.arrays import Array
from cssc.support.errors import DamagedError
from cssc.support.files import OWN_FOLDER, digest, write_bytes
from cssc.support.packs import PackFolder, checksum
from cssc.support.progress import log

# Decoders report a lack of memory, or a fault of the disk, as they do a damaged file.
_NOT_THE_FILES_FAULT = re.compile(
    "memory|Errno|Input/output|No such file|Stale file", re.IGNORECASE
)
# The decoder's last revisions that changed how clips and panoramas look, and what can be read.
_CLIPS_REVISION, _PANORAMAS_REVISION, _FAILURES_REVISION = 2, 4, 7


@dataclass(frozen=True)
class FeatureCache:
    root: Path

    @classmethod
    def in_results(cls, results: Path) -> "FeatureCache":
        return cls(results / OWN_FOLDER / "features/store")

    def vectors(self, space: FeatureSpace, name: str) -> PackFolder:
        descriptor = space.descriptors[name]
        written, *others = (
            self.root / f"{name.replace(':', '.')}-{DECODING_VERSION}.{version}-{digest(setting)}"
            for version in descriptor.versions
            for setting in space.settings(name)
        )
        return PackFolder(written, tuple(others))

    @property
    def previews(self) -> PackFolder:
        return PackFolder(self.root / f"previews-{DECODER_REVISION}")

    @property
    def animations(self) -> PackFolder:
        return PackFolder(self.root / f"animations-{_CLIPS_REVISION}")

    @property
    def subjects(self) -> PackFolder:
        """The boxes of the panoramas that have one."""
        return PackFolder(self.root / f"subjects-{_PANORAMAS_REVISION}")

    @property
    def failures(self) -> PackFolder:
        return PackFolder(self.root / f"failures-{_FAILURES_REVISION}")

    def unreadable(self, keys: Set[str]) -> dict[str, str]:
        """The contents that no further try would decode, each with the cause."""
        causes = ((key, cause.decode(errors="replace")) for key, cause in self.failures.read(keys))
        return {key: cause for key, cause in causes if not _NOT_THE_FILES_FAULT.search(cause)}

    def close_ups_of_subjects(self, catalog: Catalog) -> Catalog:
        """They have previews of their own, made along with their panorama's."""
        boxes = dict(self.subjects.read(set(catalog.keys)))
        rows = (row for row, key in enumerate(catalog.keys) if key in boxes)
        items = map(catalog.__getitem__, rows)
        return Catalog.of(item._replace(box=boxes[item.key].decode()).close_up for item in items)

    def add_vocabulary(self, stem: str, centres: Array) -> str:
        """Its name holds its checksum, so counts over two vocabularies can never be mixed."""
        content = io.BytesIO()
        np.save(content, centres)
        name = f"{stem}-{checksum(content.getvalue())}"
        write_bytes(self._vocabulary_file(name), content.getvalue(), durable=True)
        return name

    def find_vocabulary(self, stem: str) -> str:
        """The name of an intact one that was added under this stem; empty if there is none."""
        for path in sorted(self._vocabulary_file(stem).parent.glob(f"{stem}-*.npy")):
            try:
                self.vocabulary(path.stem)
            except DamagedError:
                log.warning("%s is damaged, and is fitted again", path)
                path.unlink()
            else:
                return path.stem
        return ""

    def vocabulary(self, name: str) -> Array:
        path = self._vocabulary_file(name)
        try:
            content = path.read_bytes()
            centres = np.load(io.BytesIO(content))
        except Exception as error:  # NumPy's parser of the header fails in many ways.
            raise DamagedError(path, "run again, which fits it anew") from error
        if not name.endswith(checksum(content)):
            raise DamagedError(path, "run again, which fits it anew")
        return centres

    def _vocabulary_file(self, name: str) -> Path:
        return self.root / "vocabularies" / f"{name}.npy"
