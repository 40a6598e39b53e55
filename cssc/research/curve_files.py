"""Which curves a data set gets, their files, and what they depend on."""

import inspect
import pkgutil
from pathlib import Path

from cssc import __version__
from cssc.catalog.table import ROW
from cssc.options import TrialOptions
from cssc.research.experiments.methods import METHODS, Method, methods_of
from cssc.run.dataset import Dataset
from cssc.run.fingerprints import of_labels
from cssc.support.errors import UserError
from cssc.support.files import digest, file_digest
from cssc.support.progress import log

CONFUSION_COLUMNS = "method", "labels", "pairs", "true", "predicted", "count"
_LABELS_A_CLASS = 4


class CurveFiles:
    def __init__(self, work: Path, figures: Path) -> None:
        self._work = work
        self.question_scores = work / "questions.csv"
        self.timed_scores = work / "seconds.csv"
        self.accuracy = figures / "accuracy.csv"
        self.accuracy_kept_out = figures / "accuracy_kept_out.csv"
        self.accuracy_questions = figures / "accuracy_questions.csv"
        self.accuracy_seconds = figures / "accuracy_seconds.csv"
        self.confusion = figures / "accuracy_confusion.csv"
        self.confusion_figure = figure_files(figures / "accuracy_confusion")
        self.means = table_files(figures / "accuracy_means")
        self.labels_figure = figure_files(figures / "accuracy_vs_labels")
        self.pairs_figure = figure_files(figures / "accuracy_vs_pairs")
        self.kept_out_figure = figure_files(figures / "accuracy_kept_out")
        self.questions_figure = figure_files(figures / "accuracy_vs_questions")
        self.seconds_figure = figure_files(figures / "accuracy_vs_seconds")
        self.samples = figure_files(figures / "samples")
        self.figure2 = figure_files(figures / "figure2")

    @classmethod
    def of(cls, dataset: Dataset) -> "CurveFiles":
        return cls(dataset.work.folder, dataset.figures)

    def scores(self, method: str) -> Path:
        return self._work / "trials" / f"{method}.csv"

    def kept_out_scores(self, method: str) -> Path:
        return self._work / "trials_kept_out" / f"{method}.csv"

    def confusions(self, method: str) -> Path:
        return self._work / "trials_confusion" / f"{method}.csv"


def figure_files(stem: Path) -> list[Path]:
    return [stem.with_suffix(ending) for ending in (".png", ".pdf")]


def table_files(stem: Path) -> list[Path]:
    return [stem.with_suffix(ending) for ending in (".csv", ".md", ".tex")]


def methods(dataset: Dataset) -> dict[str, Method]:
    return methods_of(dataset.options.model_dump()["methods"])


def wanted_curves(dataset: Dataset) -> list[Path]:
    """All their files for people."""
    if not dataset.options.curves or (not dataset.is_fetched_later and _obstacle(dataset)):
        return []
    files = CurveFiles.of(dataset)
    wanted = [files.accuracy, files.accuracy_kept_out, *files.means]
    wanted += [*files.labels_figure, *files.pairs_figure, *files.kept_out_figure]
    wanted += [files.confusion, *files.confusion_figure]
    if dataset.options.questions:
        wanted += [files.accuracy_questions, *files.questions_figure]
        wanted += [files.accuracy_seconds, *files.seconds_figure]
    if dataset.is_fetched_later or ROW not in dataset.catalog.kinds:
        wanted += files.samples
        if dataset.origin == "paper" and dataset.source.name == "caltech256":
            wanted += files.figure2
    return wanted


def warn_of_no_curves(dataset: Dataset) -> None:
    if dataset.options.curves and (obstacle := _obstacle(dataset)):
        log.warning("%s: no curves, since they need %s", dataset.name, obstacle)


def of_trials(dataset: Dataset) -> str:
    return digest(of_labels(dataset), dataset.options.part(TrialOptions))


def of_questions(dataset: Dataset) -> str:
    options = dataset.options
    return digest(
        of_labels(dataset), options.questions, options.max_curve_items, options.trials, options.seed
    )


def of_look(dataset: Dataset) -> str:
    return digest(dataset.title, dataset.options.figure_size, list(methods(dataset)))


def of_method(method: Method) -> str:
    """A user's own estimator is checked, and reruns when its file changes."""
    if method == METHODS.get(method.name):
        return digest(method, __version__)
    try:
        estimator = pkgutil.resolve_name(method.estimator)
        estimator(**method.params).fit  # noqa: B018
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise UserError(
            f"config.yaml: cannot make the method {method.estimator}: {error}"
        ) from error
    return digest(method, file_digest(Path(inspect.getfile(estimator))))


def _obstacle(dataset: Dataset) -> str:
    n_labels, n_classes = len(dataset.evidence.names), len(dataset.evidence.class_counts)
    if dataset.has_tags:
        return "classes and not tags"
    if n_classes < 2:
        return "two classes"
    if n_labels < (needed := _LABELS_A_CLASS * n_classes):
        return f"{needed} labelled items ({_LABELS_A_CLASS} a class) and there are {n_labels}"
    return ""
