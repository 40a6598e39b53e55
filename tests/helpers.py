import csv
import json
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
from PIL import Image
from sklearn.datasets import make_blobs

from cssc.cli import SNAKEFILE
from cssc.drivers.config import Config
from cssc.drivers.project import Project
from cssc.features.matrix import Features
from cssc.research.demo import write_clip
from cssc.review.feed import Stage
from cssc.review.session import Session
from cssc.tables.places import AnswerPlaces
from cssc.tables.reading import UserTables

LOG = "cssc-answers.jsonl"


def blobs(n_items=150, n_classes=3, spread=1.0, per_class=2, seed=0):
    """X, the true classes, and labels with all but a few hidden."""
    centres = 6 * np.eye(n_classes, 8)
    X, classes = make_blobs(n_items, centers=centres, cluster_std=spread, random_state=seed)
    labels = np.full(n_items, -1)
    for number in range(n_classes):
        labels[np.flatnonzero(classes == number)[:per_class]] = number
    return X, classes, labels


def answered(classes, n_pairs, seed=0):
    pairs = np.random.default_rng(seed).integers(len(classes), size=(n_pairs, 2))
    pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)
    return pairs, classes[pairs[:, 0]] == classes[pairs[:, 1]]


def write_photo(path, kind, seed):
    """Noisy stripes: `across` are red and horizontal, `down` are blue and vertical."""
    rng = np.random.default_rng([seed, kind == "down"])
    wave = np.sin(np.arange(48) * rng.uniform(0.6, 0.8) + rng.uniform(0, 6))
    stripes = np.tile(wave, (48, 1))[..., None] * ([30, 30, 90] if kind == "down" else [90, 30, 30])
    pixels = (
        128
        + (stripes if kind == "down" else stripes.swapaxes(0, 1))
        + rng.normal(0, 6, (48, 48, 3))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return path


def write_photos(folder, n_labelled=3, n_loose=8):
    for kind in ("across", "down"):
        for number in range(n_labelled + n_loose):
            write_photo(
                (folder / kind if number < n_labelled else folder) / f"{kind}{number}.png",
                kind,
                number,
            )
    return folder


def write_recording(path, kinds, seed=0, rate=12):
    """Twelve frames for each letter, in which a patch `s`hakes, `g`lides or `r`ests."""
    rng, frames = np.random.default_rng(seed), []
    scene, patch = (
        rng.integers(256, size=(side, side, 1), dtype=np.uint8).repeat(4, 0).repeat(4, 1)
        for side in (16, 6)
    )
    for kind in kinds:
        left, top = rng.integers(4, 12), rng.integers(8, 32)
        for t in range(12):
            x = left + {"s": 5 * (t % 4 > 1) + 2 * (t % 2), "g": 2 * t, "r": 0}[kind]
            frames.append((scene // 3).repeat(3, 2))
            frames[-1][top : top + 24, x : x + 24] = patch
    path.parent.mkdir(parents=True, exist_ok=True)
    write_clip(path, frames, rate)
    return path


def dataset_at(source, root, **options):
    """As a project in `root` has it."""
    settings = {"datasets": {"set": {"path": str(source), **options}}}
    return Project(Config.of(settings, "test"), root)["set"]


def said_in(folder, catalog):
    """What the folder's tables say of a made-up catalog, with ids for rows."""
    for file in filter(lambda item: item.signature, catalog.files()):
        (folder / file.file).touch()
    places = AnswerPlaces(folder, folder / "out", folder / "known.csv", {}, catalog.files)
    found, ids = UserTables(catalog, places, None).read(), catalog.ids
    return SimpleNamespace(
        labels={ids[row]: label.name for row, label in found.labels.items()},
        pairs=[(ids[a], ids[b], relation) for a, b, relation, *_ in found.pairs],
        remarks=found.remarks,
        class_counts=found.class_counts,
    )


def logged(folder):
    """The steps that are not undone, read as any other program would."""
    lines = (folder / LOG).read_bytes().splitlines()[1:] if (folder / LOG).exists() else []
    steps = list(map(json.loads, lines))
    undone = {step["of"] for step in steps if step["kind"] == "undo"}
    return [step for step in steps if step["kind"] != "undo" and step["id"] not in undone]


def stated(folder, answer="yes"):
    """By path, the last name with that answer in the log."""
    return {
        step["items"][number][0]: name
        for step in logged(folder)
        for name, numbers in step.get(answer, {}).items()
        for number in numbers
    }


def review_session(dataset, stage=None):
    """With its first result."""
    session = Session(dataset)
    session.offer(stage or Stage(Features.load(*dataset.work.features)))
    with session.changed:
        session.changed.wait_for(lambda: not session.is_solving)
    return session


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def predictions(folder):
    return {row["path"]: row for row in read_rows(folder / "predictions.csv")}


def assert_no_noise(output):
    noise = re.search(r"--- Logging error ---|Exception in thread|:\d+: \w*Warning: ", output)
    assert not noise, output[max(noise.start() - 500, 0) :][:5000]


def run(*command, cwd=None, ok=True, env=None):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=900,
    )
    assert (done.returncode == 0) == ok, done.stdout[-5000:]
    assert_no_noise(done.stdout)
    return done.stdout


def cssc(*arguments, **options):
    return run(sys.executable, "-m", "cssc", *arguments, **options)


def snakemake(folder, *arguments, cores=2, python=sys.executable, **options):
    command = python, "-m", "snakemake", "--snakefile", SNAKEFILE, "--cores", cores
    return run(*command, *arguments, cwd=folder, **options)


def write_examples(folder, files_by_class, n_labelled=3):
    """The rest lie loose, under names that start with their class."""
    for name, files in files_by_class.items():
        (folder / name).mkdir(parents=True)
        for number, file in enumerate(files):
            place = folder / name if number < n_labelled else folder
            shutil.copy(file, place / f"{name}{number}{file.suffix}")
    return folder
