"""The feature cache: where each kind of value is, and whether it is intact."""

import io
import re
from collections.abc import Set
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from cssc.arrays import Array
from cssc.descriptors import Descriptor
from cssc.errors import DamagedError
from cssc.features.packs import Pack, PackFolder, checksum
from cssc.features.space import DECODER_REVISION, DECODING_VERSION, FeatureSpace
from cssc.files import digest, write_bytes
from cssc.progress import log

# Decoders report a lack of memory as they do a damaged file, and format 1 kept the disk's faults.
_NOT_THE_FILES_FAULT = re.compile(
    "memory|Errno|Input/output|No such file|Stale file", re.IGNORECASE
)
_NEVER_ZERO = ("lbp", "covariance", "dinov2")
# The decoder's last revisions that changed how clips look, and which files can be read.
_CLIPS_REVISION, _FAILURES_REVISION = 2, 2


@dataclass(frozen=True)
class FeatureCache:
    root: Path

    def vectors(self, space: FeatureSpace, name: str) -> PackFolder:
        descriptor = space.descriptors[name]
        own, *others = (
            self.root / f"{name.replace(':', '.')}-{DECODING_VERSION}.{version}-{digest(setting)}"
            for version in descriptor.versions
            for setting in space.settings(name)
        )
        return PackFolder(own, partial(_holds_vectors, descriptor), tuple(others))

    def all_vectors(self) -> list[PackFolder]:
        """Of every descriptor and setting that was ever used."""
        return [PackFolder(folder) for folder in self.root.glob(f"*-{DECODING_VERSION}.*")]

    @property
    def previews(self) -> PackFolder:
        return PackFolder(self.root / f"previews-{DECODER_REVISION}")

    @property
    def animations(self) -> PackFolder:
        return PackFolder(self.root / f"animations-{_CLIPS_REVISION}")

    @property
    def earlier_previews(self) -> dict[int, PackFolder]:
        """By the decoder's revision."""
        return {n: PackFolder(self.root / f"previews-{n}") for n in range(1, DECODER_REVISION)}

    @property
    def previews_of_any_revision(self) -> PackFolder:
        """A content that left the folder before an upgrade has only an earlier one."""
        earlier = tuple(own.folder for own in self.earlier_previews.values())
        return PackFolder(self.previews.folder, also=earlier)

    @property
    def failures(self) -> PackFolder:
        return PackFolder(self.root / f"failures-{_FAILURES_REVISION}")

    def unreadable(self, keys: Set[str]) -> dict[str, str]:
        """The contents that no further try would decode, each with the cause."""
        causes = ((key, cause.decode(errors="replace")) for key, cause in self.failures.read(keys))
        return {key: cause for key, cause in causes if not _NOT_THE_FILES_FAULT.search(cause)}

    def add_vocabulary(self, stem: str, centres: Array) -> str:
        """Its name holds its checksum, so counts over two vocabularies can never be mixed."""
        content = io.BytesIO()
        np.save(content, centres)
        name = f"{stem}-{checksum(content.getvalue())}"
        write_bytes(self._vocabulary_file(name), content.getvalue(), durable=True)
        return name

    def find_vocabulary(self, stem: str) -> str:
        """The name of an intact one that was added under this stem; empty if there is none."""
        for path in sorted(self._vocabulary_file(stem).parent.glob(f"{stem}*.npy")):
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
        stated = name.split("-")[2:]
        if not (stated == [checksum(content)] if stated else _are_centres(centres)):
            raise DamagedError(path, "run again, which fits it anew")
        return centres

    def _vocabulary_file(self, name: str) -> Path:
        return self.root / "vocabularies" / f"{name}.npy"


def _plausible(values: Array) -> bool:
    """Format 1 has no checksums. Of random bytes, half are huge or not numbers."""
    return bool((np.abs(values) < 1e4).all())


def _holds_vectors(descriptor: Descriptor, pack: Pack) -> bool:
    rows = np.frombuffer(pack.values, "<f4").reshape(len(pack.keys), -1)
    return _plausible(rows) and (descriptor.name not in _NEVER_ZERO or bool(rows.any(axis=1).all()))


def _are_centres(centres: Array) -> bool:
    """Zero rows only pad the end of a vocabulary that had too few samples."""
    filled = np.asarray(centres.any(axis=1))
    return _plausible(centres) and bool((filled[:-1] >= filled[1:]).all())
