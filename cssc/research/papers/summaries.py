"""The steps that make the studies' tables and figures."""

from pathlib import Path

from cssc.research.curves import join_trials
from cssc.research.papers.goldberg import as_errors, draw_errors, error_tables
from cssc.research.papers.studies import StudySettings
from cssc.research.papers.table2 import table2_texts
from cssc.research.papers.toy_figure import draw_toys
from cssc.research.style import drawing
from cssc.support.delivery import deliver
from cssc.support.files import csv_text


def table2(
    studies: StudySettings,
    scores: list[Path],
    statuses: list[Path],
    accuracy: Path,
    tables: list[Path],
) -> None:
    trials = join_trials(scores)
    deliver(accuracy, trials.to_csv(index=False))
    texts = table2_texts(trials, list(studies.methods["table2"]), _missing(statuses))
    for path, text in zip(tables, texts, strict=True):
        deliver(path, text)


def goldberg(
    scores: list[Path], statuses: list[Path], accuracy: Path, tables: Path, figure: list[Path]
) -> None:
    trials = join_trials(scores)
    deliver(accuracy, trials.to_csv(index=False))
    deliver(tables, error_tables(as_errors(trials), _missing(statuses)))
    with drawing(figure, (9.5, 8)) as canvas:
        draw_errors(canvas, as_errors(trials))


def toy(studies: StudySettings, figure: list[Path], accuracy: Path) -> None:
    with drawing(figure, (11, 4.7)) as canvas:
        rows = draw_toys(canvas, studies.seed)
    deliver(accuracy, csv_text(("dataset", "gamma", "cannot_links", "accuracy"), rows))


def _missing(statuses: list[Path]) -> dict[str, str]:
    problems = {status.stem: status.read_text(encoding="utf-8") for status in statuses}
    return {table: problem for table, problem in problems.items() if problem}
