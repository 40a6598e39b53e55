"""`cssc score`: the results as they were written, beside a table that the user has checked."""

from pathlib import Path

from cssc import migrate
from cssc.catalog.contents import Contents
from cssc.catalog.listing import list_folder
from cssc.catalog.table import ROW, SKIPPED, Catalog
from cssc.measures.score import SCORE_COLUMNS, TruthScore
from cssc.measures.tallies import Share
from cssc.research.confusion_figure import draw_confusion
from cssc.run.last_run import are_outdated, no_results
from cssc.support.delivery import deliver
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER, csv_text
from cssc.support.lock import locked
from cssc.support.progress import log
from cssc.tables.annotations import read_labels
from cssc.tables.history import History
from cssc.tables.merging import RowsByTable, merge
from cssc.tables.moved_files import Follower
from cssc.tables.rows import label_table
from cssc.verdicts.editions import Edition, latest_edition

_FILES = "score.csv", "confusion.csv", "confusion.png"
_MOST_PRINTED, _N_NAMED = 30, 5


def score_results(results: Path, truth_file: Path) -> str:
    """Writes its files into the results, and returns a summary."""
    if not (results / OWN_FOLDER).is_dir():
        raise no_results(results)
    if not truth_file.is_file():
        raise UserError(
            f"{truth_file} does not exist"
            if not truth_file.exists()
            else f"{truth_file} is no table"
        )
    with locked(results / OWN_FOLDER):
        migrate.results_folder(results)
        if not (edition := latest_edition(results)):
            raise no_results(results)
        if not edition.predictions.has_classes:
            raise UserError(f"the results in {results} have no classes yet, so none can be scored")
        if are_outdated(results, edition):
            log.warning("this scores the results as they were written, without your later answers")
        score = TruthScore.of(edition, _read_truth(truth_file, edition))
        _require_overlap(score, truth_file)
        table, matrix, picture = (results / name for name in _FILES)
        true_names, predicted_names = names = score.confusion.names(score.classes)
        deliver(table, csv_text(SCORE_COLUMNS, score.rows()))
        deliver(matrix, csv_text(["true", *predicted_names], score.confusion.rows(*names)))
        title = f"{edition.source.name}: {sum(score.accuracy):,} items that taught nothing"
        draw_confusion([picture], score.confusion, score.classes, title)
    if strangers := [name for name in true_names if name not in score.scored_names]:
        log.info(
            "%d of the table's classes are not in the results, such as %s. Their items are right "
            "when they get no class",
            *(len(strangers), ", ".join(map(repr, strangers[:_N_NAMED]))),
        )
    return _summary(score, edition.predictions.tags is not None, results)


def _read_truth(path: Path, edition: Edition) -> dict[int, list[str]]:
    """As labels.csv is read, but nothing is remembered of it."""
    scored, has_tags = edition.catalog, edition.predictions.tags is not None
    known = set(scored.columns["file"])
    listed = (
        list_folder(edition.source) if edition.source.is_dir() and ROW not in scored.kinds else ()
    )
    unscored = (item._replace(kind=SKIPPED) for item in listed if item.file not in known)
    items = Catalog.of(item._replace(label="") for item in (*scored, *unscored))
    items = Catalog(items.columns, scored.window)
    follower = Follower(items, Contents(items, edition.source), History(path), lambda *_: None)
    rows = label_table(read_labels(path), follower, has_tags)
    labels = merge(items, RowsByTable([rows], [], []), has_tags).labels
    if n_unscored := sum(row >= len(scored) for row in labels):
        log.warning("%d of the table's files have no result, and are left out", n_unscored)
    return {row: label.tags for row, label in labels.items() if row < len(scored)}


def _require_overlap(score: TruthScore, truth_file: Path) -> None:
    if not sum(score.accuracy):
        cause = f"all {score.n_taught} of its items taught" if score.n_taught else "it has no label"
        raise UserError(f"{truth_file} leaves nothing to score: {cause}. Check other items")
    true_names = sorted({name for name, _ in score.confusion})
    if {*true_names}.isdisjoint([*score.classes, "other"]):
        raise UserError(
            f"{truth_file} has none of the results' classes: it has {true_names[0]!r}, and they "
            f"have {score.classes[0]!r}. Spell them alike"
        )


def _summary(score: TruthScore, has_tags: bool, results: Path) -> str:
    wrong_among_sure = Share(score.sure.n_wrong, score.sure.n_right)
    left_out = f" {score.n_taught:,} that taught, or are copies of those, are left out." * bool(
        score.n_taught
    )
    table = [("Tag" if has_tags else "Class", "Precision", "Recall")] + [
        (name, _in_words(score.tally.precision(name)), _in_words(score.tally.recall(name)))
        for name in score.scored_names
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    return "\n".join(
        [
            f"{sum(score.accuracy):,} items were compared.{left_out}",
            f"{'With every tag right' if has_tags else 'Right'}: {_in_words(score.accuracy)}",
            f"Wrong among the sure: {_in_words(wrong_among_sure)}",
            *(["", *lines] if len(lines) <= _MOST_PRINTED else []),
            "",
            "If you chose these items at random, the ranges hold for others with 95% confidence.",
            f"{', '.join(_FILES[:2])} and {_FILES[2]} are in {results}.",
        ]
    )


def _in_words(share: Share) -> str:
    return "none" if share.value is None else f"{share.value:.1%}, {share.in_words()}"
