"""How well each class name fits a few hundred items, by SigLIP, which is too slow for all."""

import hashlib
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cssc.descriptors import DESCRIPTORS, WHOLE
from cssc.encoders.hub import SIGLIP
from cssc.features.cache import FeatureCache
from cssc.features.encoder import Encoder
from cssc.features.extraction import extract_here
from cssc.features.matrix import Features
from cssc.features.planning import missing_work
from cssc.features.space import FeatureSpace
from cssc.support.arrays import Array
from cssc.support.packs import PackFolder
from cssc.support.progress import log
from cssc.support.workers import Worker

N_JUDGED = 500
_N_CLUSTERED = 5000
_SCALE, _BIAS = 117.33, -12.93
"""The model's own, from a cosine to the log-odds that a text fits a picture."""
_ENCODER, _PICTURES = Encoder(*SIGLIP), WHOLE
_SPACE = FeatureSpace({_PICTURES: DESCRIPTORS[_PICTURES]}, {}, _ENCODER)


@dataclass(frozen=True)
class NameScores:
    names: list[str]
    keys: list[str]
    log_odds: list[list[float]]
    """For each key, one a name."""


def score_names(
    names: Sequence[str],
    features: Features,
    folder: Path,
    cache: FeatureCache,
    cores: int,
    n_judged: int = N_JUDGED,
) -> NameScores:
    texts, vectors = _text_vectors(names, cache), cache.vectors(_SPACE, _PICTURES)
    unjudged = vectors.lacking(set(features.catalog.keys))
    chosen = features.catalog.take(representatives(features, unjudged, n_judged))
    if work := missing_work(chosen, _SPACE, cache):
        log.info("%s: matching the names with %d items", folder.name, len(work))
        extract_here(work, folder, _SPACE, cache, cores, "matching the names")
    found = dict(sorted(vectors.read(set(chosen.keys))))
    rows = np.array([np.frombuffer(packed, "<f4") for packed in found.values()]).reshape(
        -1, texts.shape[1]
    )
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)  # A clip's is a mean.
    return NameScores(list(names), list(found), (_SCALE * rows @ texts.T + _BIAS).tolist())


def representatives(features: Features, unjudged: set[str], count: int = N_JUDGED) -> list[int]:
    """The middle item of each of so many clusters or, to save time, one that was judged before."""
    from sklearn.cluster import KMeans  # Slow to import.
    from sklearn.exceptions import ConvergenceWarning

    keys = features.catalog.keys
    rows = [
        row for _, row in sorted({key: row for row, key in enumerate(keys)}.items())[:_N_CLUSTERED]
    ]
    if len(rows) <= count:
        return rows
    clusters = KMeans(count, n_init=1, max_iter=15, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Identical rows.
        distances = clusters.fit_transform(features.values[rows]).min(axis=1)
    order = np.lexsort([distances, [keys[row] in unjudged for row in rows]])
    firsts = np.unique(clusters.labels_[order], return_index=True)[1]
    return [rows[place] for place in order[firsts]]


def _text_vectors(names: Sequence[str], cache: FeatureCache) -> Array:
    texts = [f"a photo of a {re.sub('[-_/]', ' ', name)}." for name in names]
    keys = {text: hashlib.sha256(text.encode()).hexdigest()[:32] for text in texts}
    stored = PackFolder(cache.root / f"texts-{SIGLIP.revision[:12]}")
    known = dict(stored.read(set(keys.values())))
    if new := [text for text, key in keys.items() if key not in known]:
        log.info(
            "reading the names with %s; the first time, that is an 813 MB download", SIGLIP.model
        )
        with Worker() as worker:
            rows = worker.start(_ENCODER.embed_text, new)
        stored.add(
            read := {
                keys[text]: row.astype("<f4").tobytes() for text, row in zip(new, rows, strict=True)
            }
        )
        known |= read
    return np.array([np.frombuffer(known[keys[text]], "<f4") for text in texts])
