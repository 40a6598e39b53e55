"""Sorting by class names, beside SigLIP on every photo and beside three labels a class."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import everyday_cases as cases
from benchmarks.decoding import CORES
from benchmarks.measure import results_table, verdict
from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import Label, Origin
from cssc.drivers.folder import make_features
from cssc.features.matrix import Features
from cssc.features.names import representatives, score_names
from cssc.features.space import FeatureSpace
from cssc.run.classifier import Classifier

_N_TRIALS = 10
_FLOORS = {cases.NINE_ANIMALS: 0.96, cases.CALTECH_12: None, cases.GROCERIES: None}


def compare(folder: cases.Folder, data: Path) -> list[object]:
    """The names are the folders' own, without their numbers."""
    dataset = cases.dataset(folder.source, data)
    make_features(dataset, CORES)
    (X, classes), items = folder.rows(data), folder.items(data)
    folder_names = np.array([re.sub(r"^\d+\.|-101$", "", item.label) for item in items])
    features, found = Features(items, range(len(items)), X, FeatureSpace({}, {}, None)), []
    chosen = {items.keys[row] for row in representatives(features, set(items.keys))}
    for number in range(_N_TRIALS):
        truth, labels, _ = folder.trial(classes, number)
        right = np.where(truth < 0, "", folder_names)
        names = sorted(set(right.tolist()) - {""})
        every = score_names(names, features, dataset.source, dataset.cache, CORES, len(items))
        by_key = dict(zip(every.keys, every.log_odds, strict=True))
        few = replace(every, keys=sorted(chosen), log_odds=[by_key[key] for key in sorted(chosen)])
        given = {
            int(r): Label.of(str(right[r]), Origin("table")) for r in np.flatnonzero(labels >= 0)
        }
        predictions = [[names[np.argmax(by_key[item.key])] for item in items]]
        for scores, answers in ((few, {}), (None, given), (few, given)):
            result = Classifier(dataset, features, scores).solve(Evidence(answers), {})
            predictions.append(list(result.labels().values()))
        found.append((np.array(predictions) == right)[:, labels < 0].mean(axis=1))
    siglip, alone, labelled, both = means = np.mean(found, axis=0)
    floor = verdict(alone >= (_FLOORS[folder] or siglip)) if folder in _FLOORS else ""
    better = verdict(both > max(alone, labelled) or both == 1)
    return [folder.name, *(f"{mean:.3f}" for mean in means), floor, better]


def run(data: Path) -> str:
    header = ["Case", "SigLIP on all", "Names", "Labels", "Both", "Names' target", "Both is best"]
    folders = *_FLOORS, cases.ANIMALS_5, cases.GROCERIES_8
    return results_table(header, [compare(folder, data) for folder in folders])
