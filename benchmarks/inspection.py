"""A sorter taught by good pictures alone: beside anomalib, and one picture after another."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import psutil
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

import cssc
from benchmarks import fixed_scenes
from benchmarks.fixed_scenes import GOOD, N_GOOD, SEED
from benchmarks.measure import results_table, verdict
from benchmarks.video_sets import extracted
from cssc.encoders.hub import DINOV2
from cssc.encoders.pixels import squeezed
from cssc.features.encoder import Encoder
from cssc.media.images import read_image
from cssc.support.arrays import Array
from cssc.support.errors import UserError

PEERS = "Patchcore", "AnomalyDINO"
N_DRAWS, N_GOOD_TESTED, N_BAD_TESTED, N_CALLS = 2, 60, 40, 4000
Draw = tuple[list[str], list[str]]
"""The examples, and the pictures to judge: first good ones, and then faulty ones."""


def draws(name: str, data: Path) -> list[Draw]:
    folder, rng = data.parent / "everyday" / name, np.random.default_rng(SEED)
    paths = np.array([str(folder / path) for path in extracted(folder)[0].ids])
    is_good, found = fixed_scenes.load(name, data).names == GOOD[name][0], []
    for _ in range(N_DRAWS):
        good, bad = (rng.permutation(paths[side]).tolist() for side in (is_good, ~is_good))
        found.append((good[:N_GOOD], good[N_GOOD:][:N_GOOD_TESTED] + bad[:N_BAD_TESTED]))
    return found


def taught(classes: dict[str, Sequence[str | Path]], **options: object) -> cssc.Sorter:
    with tempfile.TemporaryDirectory() as scratch:
        for name, paths in classes.items():
            (folder := Path(scratch, "parts", name)).mkdir(parents=True)
            for number, path in enumerate(paths):  # Far apart, or they would pass for a burst.
                shutil.copy(path, folder / f"{10 * number}{Path(path).suffix}")
        cssc.classify(Path(scratch, "parts"), Path(scratch, "out"), **options)  # type: ignore[arg-type]
        return cssc.Sorter.load(Path(scratch, "out/sorter.npz"))


def by_cssc(examples: list[str], pictures: list[str]) -> list[tuple[float, float, bool]]:
    """Each picture's score and seconds, and whether it is set apart."""
    sorter, found = taught({"good": examples}), []
    with threadpool_limits(1):
        for path in pictures:
            start = time.perf_counter()
            row = sorter.predict(path).iloc[0]
            found.append((row.score, time.perf_counter() - start, not row.label))
    return found


def by_peer(name: str, drawn: list[Draw]) -> Array:
    line = [os.environ.get("ANOMALIB_PYTHON", sys.executable), "-P"]
    line += [str(Path(__file__).with_name("anomalib_peer.py")), name]
    # Or the choice of PatchCore's patches scatters glibc's heap until the memory is full.
    env = os.environ | {"MALLOC_MMAP_THRESHOLD_": "16000000"}
    done = subprocess.run(line, input=json.dumps(drawn), capture_output=True, text=True, env=env)
    if done.returncode:
        raise UserError(f"name a Python with anomalib in ANOMALIB_PYTHON: {done.stderr[-500:]}")
    return np.array(json.loads(done.stdout.splitlines()[-1]))


def found_at_one_in_ten(scores: Array) -> float:
    good, bad = np.hsplit(scores, [N_GOOD_TESTED])
    return float(np.mean(bad > np.quantile(good, 0.9, axis=1, keepdims=True)))


def found_table(data: Path) -> str:
    drawn = {name: draws(name, data) for name in GOOD}
    jobs = (delayed(by_peer)(peer, drawn[name]) for name in GOOD for peer in PEERS)
    theirs, rows = iter(Parallel(2, backend="threading")(jobs)), []
    for name in GOOD:
        ours = np.array([by_cssc(*draw) for draw in drawn[name]])
        results = [ours, *(next(theirs) for _ in PEERS)]
        good, bad = np.hsplit(ours[..., 2], [N_GOOD_TESTED])
        shares = (f"{found_at_one_in_ten(result[..., 0]):.2f}" for result in results)
        rows.append([name, *shares, f"{bad.mean():.2f} at {good.mean():.2f}"])
    return results_table(["Found in", "cssc", *PEERS, "cssc at its own line"], rows)


def times_table(data: Path) -> str:
    examples, pictures = draws("tiles", data)[0]
    ours = np.median(np.array(by_cssc(examples, pictures))[:, 1])
    theirs = (np.median(by_peer(peer, [(examples, pictures)])[..., 1]) for peer in PEERS)
    cells = (f"{1000 * other:.0f} ms, {other / ours:.1f}x" for other in theirs)
    return results_table(["", "cssc", *PEERS], [["A tile", f"{1000 * ours:.0f} ms", *cells]])


def calls(
    title: str, sorter: cssc.Sorter, paths: list[Path], n_passes: int, count: int
) -> list[str]:
    """The model's own pass takes turns with the calls, so that a slow minute slows both."""
    model, pixels = Encoder(*DINOV2).load(), squeezed(read_image(paths[0]))
    seconds, passes, megabytes = [], [], []
    for number in range(count):
        start = time.perf_counter()
        sorter.predict(paths[number % len(paths)])
        seconds.append(time.perf_counter() - start)
        if number % (count // 100) == 0:
            start = time.perf_counter()
            model.encode([pixels])
            passes.append(time.perf_counter() - start)
            megabytes.append(psutil.Process().memory_info().rss / 1e6)
    ratio = np.median(seconds) / (n_passes * np.median(passes))
    times = (f"{1000 * figure(seconds):.0f} ms" for figure in (np.median, np.max))
    memory = f"{megabytes[10]:.0f} MB, then {megabytes[-1]:.0f} MB"
    return [title, f"{count:,}", *times, f"{ratio:.2f}x", memory, verdict(ratio <= 1.3)]


def calls_table(data: Path) -> str:
    animals = [sorted(folder.glob("*.jpg")) for folder in sorted(data.glob("caltech256/*/"))]
    tiles = {
        kind.name: sorted(kind.iterdir()) for kind in (data.parent / "everyday/tiles").iterdir()
    }
    by_objects = taught(
        {f"kind {n}": paths[:40] for n, paths in enumerate(animals)}, model=DINOV2.model
    )
    by_good = taught({"good": tiles["good"][:100]})
    by_defects = taught({name: paths[:8] for name, paths in tiles.items()})
    others = [path for paths in animals for path in paths[40:]]
    with threadpool_limits(1):
        rows = [
            calls("Nine animals", by_objects, others, 1, N_CALLS),
            calls("100 good tiles", by_good, tiles["good"][100:], 2, N_CALLS // 20),
            calls("Six classes of tiles", by_defects, tiles["good"][100:], 2, N_CALLS // 20),
        ]
    header = ["Sorter", "Calls", "Median", "Slowest", "Against its passes"]
    return results_table([*header, "Memory after a tenth, and at the end", ""], rows)


def run(data: Path) -> str:
    return "\n\n".join([found_table(data), times_table(data), calls_table(data)])
