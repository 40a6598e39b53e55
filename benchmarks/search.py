"""Finding all of a kind, meeting new kinds, classes of several clusters, and the proof's bound."""

import math
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from benchmarks import everyday_cases as cases
from benchmarks import fixed_scenes
from benchmarks.fixed_scenes import SEED, SceneFolder, taught
from benchmarks.measure import results_table, verdict
from cssc import BeliefCSSC
from cssc.research.experiments.learner import Learner
from cssc.research.experiments.person import GROUP_SIZE, Person
from cssc.research.experiments.questions import chosen_scores, random_scores
from cssc.research.experiments.splits import Trial
from cssc.solvers.recall import Checks, n_likely
from cssc.support.arrays import Array, Mask

N_TRIALS, N_PROOFS = 10, 400
SOUGHT = {("ranch", "wild pig"): 0.03, ("ranch", "puma"): 0.06}
SOUGHT |= {("tiles", "crack"): 0.15, ("tiles", "blowhole"): 0.20}
DEFECTS = [*(("tiles", kind) for kind in ("crack", "blowhole", "break", "uneven"))]
DEFECTS += [("commutators", "crack"), ("solar", "defect")]
_WORST_SEARCH = 0.4
MODELS = ("good", "useless", "blind to a fifth")
_N_ITEMS, _N_MEMBERS, _RECALL = 2000, 100, 0.9


def share_seen(folder: SceneFolder, kind: str) -> Array:
    """In each trial from two examples, when 90% of the kind is found."""
    model, truth, shares = folder.model([kind]), folder.truth([kind]), []
    needed = math.ceil(0.9 * np.sum(truth == 0))
    for labels in taught(model, truth, 2, N_TRIALS):
        person, seen = Person(truth, labels), np.flatnonzero(labels == 0)
        while np.sum(truth[seen] == 0) < needed:
            label, rows = person.teach(model).suggest_group(GROUP_SIZE, find=0)
            person.check(label, rows)
            seen = np.append(seen, rows)
        shares.append((np.searchsorted(np.cumsum(truth[seen] == 0), needed) + 1) / len(truth))
    return np.array(shares)


def tiles_to_meet_all(folder: SceneFolder) -> Array:
    """In each trial, from three labels for each class of twenty or more."""
    named = folder.commonest(smallest=20)
    model, truth, counts = folder.model(named), folder.truth(named), []
    for _ in taught(model, truth, 3, N_TRIALS):
        seen = np.empty(0, int)
        while not set(folder.names[truth < 0]) <= set(folder.names[seen]):
            unseen = np.setdiff1d(np.arange(len(truth)), seen)
            seen = np.append(seen, model.suggest_group(GROUP_SIZE, unseen, new=True)[1])
        counts.append(
            1 + max(np.argmax(folder.names[seen] == kind) for kind in folder.names[truth < 0])
        )
    return np.array(counts)


def merged_classes(data: Path, n_kinds: int) -> Array:
    """A row a trial: the accuracy after 50 chosen questions, and after 300 random pairs."""
    X, kinds = cases.CALTECH.rows(data)
    learner, found = Learner(BeliefCSSC(), X[kinds < n_kinds]), []
    for number in range(N_TRIALS):
        merged = np.random.default_rng([SEED, number]).permutation(n_kinds) // 4
        trial = Trial(merged[kinds[kinds < n_kinds]], SEED, number)
        both = *chosen_scores(learner, trial, [50]), *random_scores(learner, trial, [300])
        found.append([result.overall for _, result in both])
    return np.array(found)


def simulated_proof(model: str, seed: int, n_items: int = _N_ITEMS) -> tuple[bool, int]:
    """Whether the bound held after every page, and the checks after which it showed the recall.

    With the model `none`, every check is random.
    """
    rng, is_member = (
        np.random.default_rng(seed),
        np.arange(n_items) < n_items * _N_MEMBERS / _N_ITEMS,
    )
    visible = np.arange(n_items) % 5 > 0 if model == MODELS[2] else model == MODELS[0]
    ranking = np.argsort(-rng.normal(size=n_items) - 5 * (is_member & visible))
    order, checked = rng.permutation(n_items), np.zeros(n_items, bool)
    shown, is_random, recent = np.empty(0, int), np.empty(0, bool), GROUP_SIZE
    has_held, n_needed = True, 0
    while not checked.all():
        likely = _unchecked(ranking, checked, n_likely(GROUP_SIZE, recent) * (model != "none"))
        drawn = _unchecked(order, checked, GROUP_SIZE - len(likely))
        shown = np.concatenate([shown, likely, drawn])
        is_random = np.append(is_random, np.arange(len(likely) + len(drawn)) >= len(likely))
        recent, n_found = int(is_member[shown[-2 * GROUP_SIZE :]].sum()), is_member[shown].sum()
        most_left = Checks(n_items, is_member[shown], is_random).most_left()
        has_held &= bool(is_member[~checked].sum() <= most_left)
        if not n_needed and n_found >= _RECALL * (n_found + most_left):
            n_needed = len(shown)
    return has_held, n_needed


def _unchecked(order: Array, checked: Mask, count: int) -> Array:
    """The first so many, which are then checked."""
    rows = order[~checked[order]][:count]
    checked[rows] = True
    return np.asarray(rows)


def proofs(model: str) -> Array:
    return np.array([simulated_proof(model, seed) for seed in range(N_PROOFS)], float).mean(axis=0)


def run(data: Path) -> str:
    cases.extract(cases.CALTECH.source, data)
    sets = {name: fixed_scenes.load(name, data) for name in fixed_scenes.GOOD}
    sought = list(dict.fromkeys([*SOUGHT, *DEFECTS]))
    with Parallel(-1, batch_size=1, max_nbytes=None) as parallel:
        shares = parallel(delayed(share_seen)(sets[name], kind) for name, kind in sought)
        merged = parallel(delayed(merged_classes)(data, n_kinds) for n_kinds in (24, 100))
        uniform, *proved = parallel(delayed(proofs)(model) for model in ("none", *MODELS))
    rows: list[list[object]] = []
    for (name, kind), seen in zip(sought, shares, strict=True):
        mean = SOUGHT.get((name, kind), 1)
        goals = [f"at most {mean}"] * (mean < 1)
        goals += [f"the worst at most {_WORST_SEARCH}"] * ((name, kind) in DEFECTS)
        figures = f"{seen.mean():.3g}", f"{seen.max():.3g}", "; ".join(goals)
        met = seen.mean() <= mean and seen.max() <= _WORST_SEARCH
        rows.append([f"Share seen for 90% of {kind} in {name}", *figures, verdict(met)])
    counts = tiles_to_meet_all(sets["ranch"])
    figures = f"{counts.mean():.3g}", f"{counts.max():.3g}", "at most 40"
    title = "Tiles until all four rare kinds of ranch have appeared"
    rows.append([title, *figures, verdict(counts.mean() <= 40)])
    for n_kinds, scores in zip((24, 100), merged, strict=True):
        (chosen, random), title = (
            scores.mean(axis=0),
            f"50 questions, {n_kinds} kinds merged in fours",
        )
        goal = f"above 300 random pairs: {random:.3f}"
        rows.append(
            [title, f"{chosen:.3f}", f"{scores[:, 0].min():.3f}", goal, verdict(chosen > random)]
        )
    bounds = [["None: a uniform sample", f"{uniform[0]:.3f}", f"{uniform[1]:.0f}", "", ""]]
    for model, (held, needed) in zip(MODELS, proved, strict=True):
        met = held >= 0.95 and (model != "good" or 2 * needed <= uniform[1])
        shown = f"{held:.3f}", f"{needed:.0f}", f"{needed / uniform[1]:.2f}x"
        bounds.append([model.capitalize(), *shown, verdict(met)])
    tables = (
        results_table(["Work", "Mean", "Worst draw", "Target", ""], rows),
        results_table(
            ["The model", "The bound always held", "Checks to show 90%", "Ratio", ""], bounds
        ),
    )
    return "\n\n".join(tables)
