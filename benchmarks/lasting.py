"""Teaching that lasts: a sorter on a later folder, files that move, and planted copies."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import cssc
from benchmarks.everyday_cases import CLUTTER, dataset
from benchmarks.measure import results_table, verdict
from cssc.catalog.listing import list_folder
from cssc.support.files import read_columns, write_csv
from cssc.verdicts.predictions import Predictions

N_TRIALS, N_PLANTED = 3, 30
FIXED_SCENES = {
    "ranch": "one trail camera's frames",
    "forest": "two trail cameras' bursts",
    "solar": "solar cells",
    "tiles": "tiles at several exposures",
}
_STORE = Path("features/store")


def classify(folder: Path, sorter: Path | None = None) -> Predictions:
    """Into a folder beside it, with the project's cache."""
    store = folder.with_suffix(".out") / ".cssc/features/store"
    if not store.exists():
        store.parent.mkdir(parents=True)
        _STORE.mkdir(parents=True, exist_ok=True)
        store.symlink_to(_STORE.resolve())
    return cssc.classify(folder, folder.with_suffix(".out"), features="dinov2", sorter=sorter)


def shuffled_photos(source: Path, rng: np.random.Generator) -> dict[str, Path]:
    """By a new name that says nothing of the class."""
    files = [source / item.id for item in list_folder(source) if item.usable]
    return {
        f"{n}{files[row].suffix}": files[row] for n, row in enumerate(rng.permutation(len(files)))
    }


def make_folder(folder: Path, photos: dict[str, Path], labels: Sequence[tuple[str, str]]) -> Path:
    folder.mkdir(parents=True)
    for name, file in photos.items():
        shutil.copy(file, folder / name)
    write_csv(folder / "labels.csv", ("path", "label"), labels)
    return folder


def examples(photos: dict[str, Path], count: int) -> list[tuple[str, str]]:
    names = defaultdict(list)
    for name, file in photos.items():
        names[file.parent.name].append(name)
    return [(name, label) for label, paths in names.items() for name in paths[:count]]


def accuracy(result: Predictions, photos: dict[str, Path]) -> float:
    """A photo of no named class is right when it gets none."""
    labels, named = result.labels(), set(result.classes)
    truth = {name: file.parent.name * (file.parent.name in named) for name, file in photos.items()}
    return float(np.mean([labels[name] == label for name, label in truth.items()]))


def later_folder(scratch: Path, source: Path, n_named: int) -> list[object]:
    scores = []
    for trial in range(N_TRIALS):
        rng, root = np.random.default_rng(trial), scratch / f"later-{n_named}-{trial}"
        photos = shuffled_photos(source, rng)
        later = dict(list(photos.items())[::3])
        first = {name: file for name, file in photos.items() if name not in later}
        named = rng.permutation(sorted({f.parent.name for f in first.values()} - {CLUTTER}))[
            :n_named
        ]
        labels = [row for row in examples(first, 3) if row[1] in named]
        classify(make_folder(root / "first", first, labels))
        shutil.rmtree(root / "first")
        applied = classify(make_folder(root / "later", later, []), root / "first.out/sorter.npz")
        together = classify(make_folder(root / "both", photos, labels))
        scores.append([accuracy(applied, later), accuracy(together, later)])
        shutil.rmtree(root)
    ours, peer = np.mean(scores, axis=0)
    return [
        f"`cssc apply` on an unseen third of Caltech-101, {n_named} classes named",
        f"{ours:.3f}; both folders together {peer:.3f}",
        "within 2 points",
        verdict(ours >= peer - 0.02),
    ]


def planted_copies(scratch: Path, source: Path, title: str, n_needed: int) -> list[object]:
    rng = np.random.default_rng(0)
    photos = shuffled_photos(source, rng)
    # Copies are found without labels, but a run needs two classes.
    labels = list(zip(photos, ("one", "other"), strict=False))
    folder = make_folder(scratch / f"planted-{source.name}", photos, labels)
    planted = {f"copy of {name}": name for name in list(photos)[-N_PLANTED:]}
    for number, (copy, name) in enumerate(planted.items()):
        picture = Image.open(folder / name).convert("RGB")
        size, margins = np.array(picture.size), rng.uniform(0, 0.08, (2, 2))
        if number % 3 == 0:
            picture = picture.resize(tuple((size * rng.uniform(0.3, 0.7)).astype(int)))
        elif number % 3 == 1:
            picture = picture.crop((*size * margins[0], *size * (1 - margins[1])))
        picture.save(folder / copy, quality=30 if number % 3 == 2 else 85)
    cssc.classify(folder, out := folder.with_suffix(".out"), features="lbp")
    groups = defaultdict(set)
    for group, path in read_columns(out / "near_duplicates.csv", ("group", "path")):
        groups[group].add(path)
    n_found = sum({*pair} <= group for pair in planted.items() for group in groups.values())
    n_other = sum(len({planted.get(p, p) for p in group}) > 1 for group in groups.values())
    return [
        f"{N_PLANTED} resized, recompressed or cropped copies among {title}",
        f"{n_found} listed; {n_other} groups that were not planted",
        f"{n_needed}; 0",
        verdict(n_found >= n_needed and not n_other),
    ]


def moved_files(scratch: Path, source: Path) -> list[object]:
    photos = shuffled_photos(source, np.random.default_rng(0))
    labels = examples(photos, 10)
    folder, names = make_folder(scratch / "moving", photos, labels), [name for name, _ in labels]
    pairs = [
        (a, b, "same" if photos[a].parent == photos[b].parent else "different")
        for a, b in zip(names, reversed(photos), strict=False)
    ]
    write_csv(folder / "pairs.csv", ("a", "b", "relation"), pairs)
    unlabelled = {name: file for name, file in photos.items() if name not in names}
    before = classify(folder)
    places = [folder / "unlabelled", folder, scratch / "bin"]
    for number, name in enumerate(names[::10]):
        places[number % 3].mkdir(exist_ok=True)
        (folder / name).rename(places[number % 3] / f"{'renamed ' * (number % 3 == 1)}{name}")
    after = classify(folder)
    shutil.copytree(scratch / "bin", folder, dirs_exist_ok=True)
    back = classify(folder)
    counts = [sum(result.given) + result.n_pairs for result in (before, after, back)]
    scores = [accuracy(result, unlabelled) for result in (before, after)]
    return [
        "A tenth of the labelled animals moved, renamed or deleted",
        "{:.3f} before, {:.3f} after; {} answers, {} after, {} once the deleted are back".format(
            *scores, *counts
        ),
        "within 1 point; none lost",
        verdict(scores[1] >= scores[0] - 0.01 and counts[0] == counts[2]),
    ]


def run(data: Path) -> str:
    caltech, animals = dataset("caltech101", data).source, data / "caltech256"
    with tempfile.TemporaryDirectory() as name:
        rows = [later_folder(Path(name), caltech, n_named) for n_named in (100, 30)]
        rows.append(planted_copies(Path(name), animals, "the animals", 27))
        for scene, title in FIXED_SCENES.items():
            rows.append(planted_copies(Path(name), data.parent / "everyday" / scene, title, 24))
        rows.append(moved_files(Path(name), animals))
    return results_table(["Work", "Measured", "Target", ""], rows)
