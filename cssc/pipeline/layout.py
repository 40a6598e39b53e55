"""The name of every file that the steps make for a data set."""

from pathlib import Path


class Layout:
    def __init__(self, work: Path, results: Path) -> None:
        self.work, self.results = work, results
        # Kept from run to run, and so never a rule's output.
        self.known_keys = work / "known.csv"
        self.known_lengths = work / "lengths.json"
        self.vocabulary_samples = work / "vocabularies.json"
        self.comparisons = work / "comparisons.npz"
        self.last_run = work / "last_run.json"
        # From one step to the next.
        self.manifest = work / "manifest.csv"
        self.plan = work / "plan.json"
        self.shards = work / "shards"
        self.matrix = work / "features.npy"
        self.listing = work / "items.csv"
        self.space = work / "space.json"
        self.retry = work / "retry.json"
        self.name_scores = work / "names.json"
        self.result = work / "result.json"
        self.copies = work / "copies.json"
        self.short_report = work / "report.html"
        self.question_scores = work / "questions.csv"
        self.timed_scores = work / "seconds.csv"
        # For people.
        self.skipped = results / "skipped.csv"
        self.predictions_csv = results / "predictions.csv"
        self.predictions_xlsx = results / "predictions.xlsx"
        self.probabilities = results / "probabilities.csv"
        self.events = results / "events.csv"
        self.suspects = results / "suspects.csv"
        self.duplicates = results / "duplicates.csv"
        self.near_duplicates = results / "near_duplicates.csv"
        self.findings = self.suspects, self.duplicates, self.near_duplicates
        self.sorter = results / "sorter.npz"
        self.report = results / "report.html"
        self.accuracy = results / "accuracy.csv"
        self.accuracy_kept_out = results / "accuracy_kept_out.csv"
        self.accuracy_questions = results / "accuracy_questions.csv"
        self.accuracy_seconds = results / "accuracy_seconds.csv"
        self.means = table_files(results / "accuracy_means")
        self.labels_figure = figure_files(results / "accuracy_vs_labels")
        self.pairs_figure = figure_files(results / "accuracy_vs_pairs")
        self.kept_out_figure = figure_files(results / "accuracy_kept_out")
        self.questions_figure = figure_files(results / "accuracy_vs_questions")
        self.seconds_figure = figure_files(results / "accuracy_vs_seconds")
        self.samples = figure_files(results / "samples")
        self.figure2 = figure_files(results / "figure2")

    def failures(self, shard: str) -> Path:
        return self.work / "failures" / f"{shard}.json"

    def scores(self, method: str) -> Path:
        return self.work / "trials" / f"{method}.csv"

    def kept_out_scores(self, method: str) -> Path:
        return self.work / "trials_kept_out" / f"{method}.csv"


def figure_files(stem: Path) -> list[Path]:
    return [stem.with_suffix(ending) for ending in (".png", ".pdf")]


def table_files(stem: Path) -> list[Path]:
    return [stem.with_suffix(ending) for ending in (".csv", ".md", ".tex")]
