"""The files that a run writes for people. A new one is a line here, and its writer in `Outcome`."""

from collections.abc import Callable
from typing import NamedTuple

from cssc.features.sorter_file import SORTER_FILE
from cssc.outputs.findings import SKIPPED_FILE
from cssc.run.dataset import Dataset

REPORT = "report.html"


def _has_predictions(dataset: Dataset) -> bool:
    # Predictions from before the last items were labelled must not stay behind, outdated.
    is_asked_for = dataset.options.predictions == "always" or dataset.options.sort != "none"
    if is_asked_for or (dataset.results / "predictions.csv").exists():
        return True
    if dataset.has_tags:
        return True
    if dataset.is_fetched_later:
        return dataset.origin == "demo"
    return len(dataset.evidence.names) < len(dataset.catalog.usable_rows)


def _has_events(dataset: Dataset) -> bool:
    return bool(dataset.window) or dataset.catalog.has_windows


class ResultFile(NamedTuple):
    name: str
    is_wanted: Callable[[Dataset], bool] = lambda _: True
    is_offered: bool = False
    """Whether the report and the review page link to it."""
    is_certain: bool = True
    """If not, only the features show whether it is due, and its writer may return None."""

    @property
    def writer(self) -> str:
        return self.name.replace(".", "_")


RESULT_FILES = (
    ResultFile("predictions.csv", _has_predictions, is_offered=True),
    ResultFile("predictions.xlsx", _has_predictions, is_offered=True),
    ResultFile("tags.csv", lambda dataset: dataset.has_tags, is_offered=True),
    ResultFile("answers.csv", is_offered=True, is_certain=False),
    ResultFile("groups.csv", is_offered=True, is_certain=False),
    ResultFile("events.csv", _has_events, is_offered=True),
    ResultFile("sequences.csv", is_offered=True, is_certain=False),
    ResultFile("probabilities.csv"),
    ResultFile("unusual.csv"),
    ResultFile("suspects.csv"),
    ResultFile("duplicates.csv"),
    ResultFile("near_duplicates.csv"),
    ResultFile(SKIPPED_FILE),
    ResultFile(SORTER_FILE, is_certain=False),
    ResultFile(REPORT),
)


def wanted_files(dataset: Dataset) -> list[ResultFile]:
    return [file for file in RESULT_FILES if file.is_wanted(dataset)]
