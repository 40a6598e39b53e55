"""A photo library: groups from no labels, naming them, tags, and the cost of RAW files."""

import csv
import tempfile
from collections.abc import Callable
from pathlib import Path
from timeit import repeat

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score, f1_score

from benchmarks import everyday_cases as cases
from benchmarks.measure import results_table, verdict
from benchmarks.raw_files import write_dng
from benchmarks.video_sets import N_TRIALS, extracted
from cssc import BeliefCSSC
from cssc.catalog.names import tags_in
from cssc.descriptors import PATCHES
from cssc.media.images import read_image
from cssc.options import Options
from cssc.research.experiments.person import Person
from cssc.solvers.clusters import find_clusters
from cssc.solvers.tags import Tagging
from cssc.support.arrays import UNLABELLED, Array, Indices, Mask

SEED = 26
"""No default was chosen with it."""
ALL_OF_CALTECH = cases.Folder("caltech101", "caltech101", 100, 100, has_strangers=True)
_N_SHARES, _SHARE = 5, 0.9


def unlabelled_model(X: Array) -> BeliefCSSC:
    return BeliefCSSC(True).fit(X, np.full(len(X), UNLABELLED))


def from_nothing(X: Array, truth: Indices, on_overview: bool) -> float:
    model, person = unlabelled_model(X), Person(truth, np.full(len(X), UNLABELLED))
    found = (
        person.name_groups(model, 300)
        if on_overview
        else next(person.check_groups(model, [300]))[1]
    )
    return float(np.mean(found == truth))


def groups_table(data: Path) -> str:
    rows = []
    for folder, goal in (cases.NINE_ANIMALS, 0), (ALL_OF_CALTECH, 0.55), (cases.GROCERIES, 0.72):
        cases.extract(folder.source, data)
        X, classes = folder.rows(data)
        model, n_classes = unlabelled_model(X), len(set(classes))
        found = find_clusters(model.geometry, np.arange(len(X)), model.tuning)[0]
        told = (KMeans(n_classes, n_init=10, random_state=n).fit_predict(X) for n in range(5))
        ours, theirs = (
            adjusted_rand_score(classes, found),
            np.mean([adjusted_rand_score(classes, clusters) for clusters in told]),
        )
        truth = np.where(classes < folder.n_named, classes, UNLABELLED)
        shares = np.random.default_rng(SEED).random((_N_SHARES, len(X))) < _SHARE
        named = [from_nothing(X[share], truth[share], True) for share in shares]
        whole, one_by_one = (from_nothing(X, truth, on_overview) for on_overview in (True, False))
        shown = (
            f"{figure:.3f}"
            for figure in (ours, theirs, one_by_one, whole, np.mean(named), min(named))
        )
        met = ours >= theirs - 0.005 and min(whole, float(np.mean(named))) >= goal
        rows.append(
            [folder.name, f"{len(set(found))} for {n_classes}", *shown, goal or "", verdict(met)]
        )
    header = ["Set", "Groups for classes", "ARI", "k-means", "300 s on Groups", "On the overview"]
    return results_table([*header, "Nine tenths: mean", "Worst", "Target", ""], rows)


def tagged_rows(folder: Path) -> tuple[Array, list[int] | None, Mask]:
    """The classes of a set without a table are its tags, the largest first."""
    items, X, space = extracted(folder, descriptors=[PATCHES])
    said = {item.id: [item.label] for item in items}
    if (table := folder.with_suffix(".csv")).exists():
        with table.open(encoding="utf-8", newline="") as file:
            said = {row["path"]: tags_in(row["tags"]) for row in csv.DictReader(file)}
    names = sorted({tag for tags in said.values() for tag in tags})
    truth = np.array([[name in said[path] for name in names] for path in items.ids])
    return X, space.blocks, truth[:, np.argsort(-truth.sum(axis=0), kind="stable")]


def drawn_answers(truth: Mask, per_tag: int, are_whole: bool, rng: np.random.Generator) -> Array:
    """If they are not whole, they are like keywords: no tag is ever denied."""
    rows = np.concatenate(
        [rng.permutation(np.flatnonzero(members))[:per_tag] for members in truth.T]
    )
    answers = np.full(truth.shape, UNLABELLED)
    answers[rows] = np.where(truth[rows], 1, 0 if are_whole else UNLABELLED)
    return answers


def tag_figures(X: Array, tagging: Tagging, truth: Mask, answers: Array) -> list[float]:
    """F1 of a logistic regression and ours, that of our rarest tag, and wrong among the sure."""
    hidden = (answers == UNLABELLED).all(axis=1)
    chances, real = tagging.fit(answers).chances[hidden], truth[hidden]
    peer = LogisticRegression(C=10, class_weight="balanced")
    theirs = [peer.fit(X[~hidden], column == 1).predict(X[hidden]) for column in answers[~hidden].T]
    by_tag, sure = f1_score(real, chances >= 0.5, average=None), chances >= Options().doubt_below
    rarest = by_tag[real.sum(axis=0).argmin()]
    return [
        f1_score(real, np.transpose(theirs), average="macro"),
        by_tag.mean(),
        rarest,
        1 - real[sure].mean(),
    ]


def tags_table(data: Path) -> str:
    rows, everyday = list[list[str]](), data.parent / "everyday"
    for title, folder, n_tags, *teaching in (
        ("scenes, five fully tagged photos a tag", everyday / "scenes", 5, 5, True),
        ("scenes, twenty", everyday / "scenes", 5, 20, True),
        ("scenes, five with keywords alone", everyday / "scenes", 5, 5, False),
        ("scenes, forty with keywords alone", everyday / "scenes", 5, 40, False),
        ("5 of the nine animals, five", data / "caltech256", 5, 5, True),
        ("10 kinds of groceries, five", everyday / "groceries", 10, 5, True),
        ("All 44 kinds, five", everyday / "groceries", 44, 5, True),
    ):
        X, blocks, truth = tagged_rows(folder)
        tagging, rng = Tagging(BeliefCSSC(True, blocks), X), np.random.default_rng(SEED)
        kinds = (truth[:, rng.permutation(truth.shape[1])[:n_tags]] for _ in range(N_TRIALS))
        found = np.mean(
            [
                tag_figures(
                    X, tagging, kind, drawn_answers(kind, teaching[0], bool(teaching[1]), rng)
                )
                for kind in kinds
            ],
            axis=0,
        )
        rows.append(
            [title, *(f"{figure:.3f}" for figure in found), verdict(rows or found[1] >= 0.87)]
        )
    header = ["Case", "Logistic: mean F1", "Ours", "Its rarest tag", "Wrong among the sure", ""]
    return results_table(header, rows)


def costs_table(data: Path) -> str:
    X, blocks, truth = tagged_rows(data.parent / "everyday" / "groceries")

    def tagging(n_tags: int) -> Callable[[], object]:
        answers = drawn_answers(truth[:, :n_tags], 5, True, np.random.default_rng(SEED))
        return lambda: Tagging(BeliefCSSC(True, blocks), X).fit(answers)

    with tempfile.TemporaryDirectory() as scratch:
        photo = (
            Image.open(min((data / "caltech256").glob("*/*.jpg")))
            .convert("RGB")
            .resize((6000, 4000))
        )
        photo.save(jpeg := Path(scratch, "a.jpg"), quality=90)
        raws = [
            write_dng(Path(scratch, f"{n}.dng"), np.asarray(photo), preview)
            for n, preview in enumerate((np.asarray(photo), None))
        ]
        works: list[tuple[str, Callable[[], object], Callable[[], object], object]] = [
            ("Twenty tags on groceries, beside one", tagging(20), tagging(1), 4),
            (
                "A RAW file of 24 megapixels, beside its JPEG",
                lambda: read_image(raws[0]),
                lambda: read_image(jpeg),
                1.5,
            ),
            (
                "The same without a preview",
                lambda: read_image(raws[1]),
                lambda: read_image(jpeg),
                "",
            ),
        ]
        rows = []
        for title, *both, most in works:
            ours, beside = (np.median(repeat(read, number=1, repeat=5)) for read in both)
            met = not isinstance(most, float | int) or ours <= most * beside
            rows.append(
                [
                    title,
                    f"{ours:.3f} s",
                    f"{beside:.3f} s",
                    f"{ours / beside:.2f}x",
                    most and f"{most}x",
                    verdict(met),
                ]
            )
    return results_table(["Work", "Measured", "Beside", "Ratio", "At most", ""], rows)


def run(data: Path) -> str:
    return "\n\n".join(table(data) for table in (groups_table, tags_table, costs_table))
