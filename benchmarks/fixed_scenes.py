"""Defects and animals before a fixed camera, with the default features and with `dinov2` alone."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks import everyday_cases as cases
from benchmarks.measure import results_table, verdict
from benchmarks.video_sets import prepared
from cssc import BeliefCSSC
from cssc.catalog.names import background_by_name
from cssc.encoders.hub import DINOV2
from cssc.options import Options
from cssc.research.experiments.person import Person
from cssc.research.experiments.splits import Trial
from cssc.run.classifier import links_in
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask

SEED = 33
"""No default was chosen with it."""
N_TRIALS, N_GROUP_TRIALS, N_GOOD, SECONDS = 20, 10, 20, 60
GOOD = {
    "solar": ("good", 0.77),
    "tiles": ("good", 0.64),
    "ranch": ("empty", 0.93),
    "commutators": ("good", 0.85),
}
"""The plain class, and the share of the rest that twenty of its examples are to find."""
_LOW_RATE, _N_FOR_LOW_RATE = 0.02, 100
_N_STRANGERS = 80
_HEADLINES = "found", "false alarms"


@dataclass(frozen=True)
class SceneFolder:
    X: Array
    names: Array
    """Each item's true class."""
    blocks: list[int] | None = None
    close_up: int | None = None
    patches: Array | None = None
    links: Sequence[tuple[int, int]] = ()

    def model(self, named: Sequence[str] = (), false_alarms: float | None = None) -> BeliefCSSC:
        """As `cssc.classify` makes it, for these classes."""
        model = BeliefCSSC(True, self.blocks, self.close_up, false_alarms)
        model.patches = self.patches
        model.plain_class = named.index(plain) if (plain := background_by_name(named)) else None
        return model.fit(self.X, self.names.size * [-1], soft_link=self.links)

    def truth(self, named: list[str]) -> Indices:
        return np.array([named.index(name) if name in named else UNLABELLED for name in self.names])

    def commonest(self, count: int = 0, smallest: int = 0) -> list[str]:
        names, sizes = np.unique(self.names, return_counts=True)
        order = np.argsort(-sizes, kind="stable")[: count or None]
        return [names[number].item() for number in order if sizes[number] >= smallest]


@cache
def load(name: str, data: Path, with_details: bool = True) -> SceneFolder:
    folder = data.parent / "everyday" / name
    features, patches = (
        prepared(folder) if with_details else prepared(folder, 0, ["dinov2"], DINOV2.model)
    )
    items, space = features.catalog, features.space
    names = list(items.columns["label"])
    if (table := folder.with_suffix(".csv")).exists():
        with table.open(encoding="utf-8", newline="") as file:
            names = list(map(dict(csv.reader(file)).__getitem__, items.ids))
    return SceneFolder(
        features.values, np.array(names), space.blocks, space.close_up, patches, links_in(items)
    )


def taught(
    model: BeliefCSSC, truth: Indices, per_class: int, n_trials: int = N_TRIALS
) -> Iterator[Indices]:
    """The labels of each trial, to which the model has just been fitted."""
    for number in range(n_trials):
        labels = np.full(len(truth), UNLABELLED)
        drawn = Trial(truth + 1, SEED, number).labelled_per_class(per_class)
        labels[drawn] = truth[drawn]
        model.refit(labels)
        yield labels


def is_sure(model: BeliefCSSC) -> Mask:
    confidence = (1 - model.other_probability_) * model.label_distributions_.max(axis=1)
    return np.asarray(confidence >= Options().doubt_below)


def good_examples(
    folder: SceneFolder, good: str, count: int = N_GOOD, rate: float | None = None
) -> Array:
    """A row a trial: the share found, the false alarms, the real error and the expected one."""
    model, truth, rows = folder.model([good], rate), folder.truth([good]), []
    for labels in taught(model, truth, count):
        apart, bad = (classes[labels < 0] < 0 for classes in (model.transduction_, truth))
        wrong = np.mean(apart != bad)
        rows.append((apart[bad].mean(), apart[~bad].mean(), wrong, model.expected_error_))
    return np.array(rows)


def three_labels(folder: SceneFolder, named: list[str]) -> Array:
    """A row a trial: the mean F1, and the shares that surely get a wrong name and the right one."""
    model, truth, rows = folder.model(named), folder.truth(named), []
    for labels in taught(model, truth, 3):
        found, sure, hidden = model.transduction_, is_sure(model), labels < 0
        strangers = sure[truth < 0].sum() / max(np.sum(truth < 0), 1)
        surely_right = (sure & (found == truth))[hidden & (truth >= 0)].mean()
        rows.append((cases.score(found, truth, hidden)[1], strangers, surely_right))
    return np.array(rows)


def groups(folder: SceneFolder) -> Array:
    """The mean F1 over all items, in each trial."""
    named = folder.commonest(smallest=20)
    model, truth, scores = folder.model(named), folder.truth(named), []
    for labels in taught(model, truth, 3, N_GROUP_TRIALS):
        ((_, found),) = Person(truth, labels).check_groups(model, [SECONDS])
        scores.append(cases.score(found, truth, np.full(len(truth), True))[1])
    return np.array(scores)


def surely_named(folder: SceneFolder, named: list[str], scored: Mask) -> Array:
    model = folder.model(named)
    return np.array([is_sure(model)[scored].mean() for _ in taught(model, folder.truth(named), 3)])


def figures(data: Path, with_details: bool) -> dict[str, Array]:
    """By the title of their row, the values of each trial."""
    found: dict[str, Array] = {}
    for name, (good, _) in GOOD.items():
        shares, alarms, wrong, expected = good_examples(load(name, data, with_details), good).T
        found |= {f"{name}: found": shares, f"{name}: false alarms": alarms}
        found[f"{name}: real error less the expected"] = wrong - expected
        folder = load(name, data, with_details)
        shares, alarms = good_examples(folder, good, _N_FOR_LOW_RATE, _LOW_RATE).T[:2]
        found |= {f"{name}: found at 2%": shares, f"{name}: false alarms at 2%": alarms}
    for name in ("solar", "commutators"):
        folder = load(name, data, with_details)
        found[f"{name}: F1"] = three_labels(folder, folder.commonest())[:, 0]
    ranch, tiles, forest = (load(name, data, with_details) for name in ("ranch", "tiles", "forest"))
    for name, folder in (("ranch", ranch), ("tiles", tiles)):
        f1, strangers, right = three_labels(folder, folder.commonest(smallest=20)).T
        found |= {f"{name}: F1": f1, f"{name}: F1 after {SECONDS} s": groups(folder)}
        found |= {f"{name}: rare kinds surely named": strangers, f"{name}: surely right": right}
    species = [name for name in ranch.commonest(4) if name != "empty"]
    empty, others = ranch.names == "empty", ~np.isin(ranch.names, [*species, "empty"])
    found["ranch, three species: F1"] = three_labels(ranch, species)[:, 0]
    found["ranch, three species: other kinds surely named"] = surely_named(ranch, species, others)
    found["ranch, three species: empty frames surely named"] = surely_named(ranch, species, empty)
    f1, strangers, right = three_labels(forest, forest.commonest(2)).T
    found |= {"forest: F1": f1, "forest: others surely named": strangers}
    return found | {"forest: surely right": right}


def varied_class(data: Path) -> Array:
    """Ordinary photos: three kinds of bird are one class, among 80 of the other animals."""
    (X, _), items = cases.NINE_ANIMALS.rows(data), cases.NINE_ANIMALS.items(data)
    birds = [any(bird in item.label for bird in ("duck", "goose", "swan")) for item in items]
    strangers = np.random.default_rng(SEED).permutation(np.flatnonzero(np.logical_not(birds)))
    rows = np.concatenate([np.flatnonzero(birds), strangers[:_N_STRANGERS]])
    names = np.where(np.array(birds)[rows], "bird", "")
    return good_examples(SceneFolder(X[rows], names), "bird")


_AT_LEAST = {f"{name}: found": goal for name, (_, goal) in GOOD.items()} | {
    "ranch: F1": 0.85,
    "tiles: F1": 0.63,
    "solar: F1": 0.80,
    "commutators: F1": 0.88,
    "forest: F1": 0.71,
    "forest: surely right": 0.60,
    "ranch: F1 after 60 s": 0.93,
    "tiles: F1 after 60 s": 0.70,
}
_AT_MOST = {
    **{f"{name}: false alarms": 0.12 for name in GOOD},
    **{f"{name}: false alarms at 2%": 0.03 for name in GOOD},
    "ranch: rare kinds surely named": 0.15,
    "forest: others surely named": 0.25,
}


def run(data: Path) -> dict[str, str]:
    for name in (*GOOD, "forest"):
        load(name, data), load(name, data, False)
    cases.extract(cases.ANIMALS, data)
    plain, ours = Parallel(2)(
        delayed(figures)(data, with_details) for with_details in (False, True)
    )
    shares, alarms = varied_class(data).T[:2]
    ours |= {"birds: found": shares, "birds: false alarms": alarms}
    rows = []
    for title, values in ours.items():
        is_bad = any(word in title for word in ("alarms", "named", "error"))
        goal, mean = _AT_LEAST.get(title) or _AT_MOST.get(title), values.mean()
        met = not goal or (mean <= goal if is_bad else mean >= goal)
        before = f"{plain[title].mean():.3f}" if title in plain else ""
        worst = f"{values.max() if is_bad else values.min():.3f}"
        rows.append([title, before, f"{mean:.3f}", worst, goal or "", verdict(met)])
    header = ["Case", "`dinov2` alone", "Default", "Worst draw", "Target", ""]
    headlines = [
        [name, *(f"{ours[f'{name}: {figure}'].mean():.3f}" for figure in _HEADLINES), goal]
        for name, (_, goal) in GOOD.items()
    ]
    return {
        "fixed_scenes": results_table(header, rows),
        "good examples": results_table(["Set", "Found", "False alarms", "To find"], headlines),
    }
