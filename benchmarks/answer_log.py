"""What a long log of answers costs: to open it, to save one more step, and to undo that."""

import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.measure import results_table, verdict
from cssc.answers.book import AnswerBook
from cssc.catalog.digests import with_digests
from cssc.drivers.folder import opened

N_FILES, N_CLASSES, N_SAVES = 30_000, 10, 200
CASES = [(10, 1), (100_000, 1), (5_000, 24)]
"""The steps, and the items of each."""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(scratch: Path, n_steps: int, n_items: int) -> tuple[float, float, float]:
    with opened(scratch / "photos", scratch / "out") as dataset:
        dataset.places.prepare()
    dataset.places.log_to_write.unlink(missing_ok=True)
    catalog = with_digests(dataset.catalog, dataset.source, dataset.work.known_digests)
    book, rng = dataset.answer_book(catalog), random.Random(0)

    def page() -> tuple[list[str], dict[str, list[str]], dict[str, list[str]]]:
        paths, name = rng.sample(catalog.ids, n_items), f"class {rng.randrange(N_CLASSES)}"
        return paths, {name: paths[n_items // 2 :]}, {name: paths[: n_items // 2]}

    book.save([book.drafted("group", "a page", *page()) for _ in range(n_steps)])

    def save(book: AnswerBook) -> None:
        book.say("group", "a page", *page())

    opening = median(seconds(lambda: dataset.answer_book(catalog).evidence()) for _ in range(3))
    saving = median(seconds(partial(save, book)) for _ in range(N_SAVES))
    return opening, saving, seconds(lambda: (book.undo(), book.evidence()))


def run(_: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "photos")).mkdir()
        for number in range(N_FILES):
            (folder / f"IMG_{number}.jpg").write_text(str(number))
        times = [measure(Path(scratch), *case) for case in CASES]
    rows = [
        [
            f"{n_steps:,} steps of {n_items}",
            f"{opening:.2f} s",
            verdict(opening < 2),
            f"{1000 * saving:.2f} ms, {saving / times[0][1]:.1f}x",
            verdict(n_items > 1 or saving < 1.25 * times[0][1]),
            f"{undoing:.2f} s",
        ]
        for (n_steps, n_items), (opening, saving, undoing) in zip(CASES, times, strict=True)
    ]
    return results_table(["Log", "Opening", "", "Saving a step", "", "Undoing it"], rows)
