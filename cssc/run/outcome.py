"""What a run has found, and the writer of each result file, which has that file's name."""

import platform
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from cssc import __version__
from cssc.answers.book import AnswerBook
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import ROW
from cssc.encoders.hub import SIGLIP
from cssc.features.matrix import Features
from cssc.features.sorter import StoredSorter
from cssc.features.sorter_file import sorter_bytes
from cssc.measures.by_class import measured_by_class
from cssc.measures.measurement import describe_latest
from cssc.measures.records import measurements_in, sentences
from cssc.outputs import events, findings
from cssc.outputs.answers_table import answers_csv
from cssc.outputs.given_labels import GivenLabels
from cssc.outputs.originals import ORIGINALS
from cssc.outputs.report import Report
from cssc.outputs.visits import Visits, sequences_csv
from cssc.outputs.workbook import workbook
from cssc.run.dataset import Dataset
from cssc.run.results import wanted_files
from cssc.support.arrays import Array
from cssc.support.delivery import deliver, withdraw_others
from cssc.support.files import csv_text, write_text
from cssc.verdicts.predictions import COLUMNS, Predictions
from cssc.verdicts.rows import Rows

_PACKAGES = ("snakemake", "numpy", "scipy", "scikit-learn", "pillow", "av")
_LABELLING = {"folder_labels", "label_pattern", "classes", "max_per_class"}


@dataclass(frozen=True)
class Outcome:
    dataset: Dataset
    features: Features
    rows: Rows
    listed: Rows
    """With the companions."""
    probabilities: Callable[[Predictions], tuple[list[str], Array]]
    sorter: StoredSorter | None
    book: AnswerBook
    evidence: Evidence
    curves: Sequence[Path]
    copies: Sequence[Sequence[str]]
    """As in an `Edition`."""

    @property
    def predictions(self) -> Predictions:
        """By the solver's rows."""
        return self.rows.windows.predictions

    def write(self, short_report: Path | None) -> list[Path]:
        """Returns the files, and takes away those that only earlier runs made."""
        folder, written = self.dataset.results, []
        for file in wanted_files(self.dataset):
            if (content := getattr(self, file.writer)()) is not None:
                written.append(folder / file.name)
                deliver(written[-1], content)
        for curve in self.curves:
            written.append(folder / curve.name)
            if curve != written[-1]:
                deliver(written[-1], curve.read_bytes())
        withdraw_others(folder, written)
        subtitles = events.subtitle_files(self.features.catalog, folder)
        events.deliver_subtitles(self._stretches, subtitles, self.predictions.doubt_below)
        events.withdraw_subtitles(folder, subtitles.values())
        if short_report:
            write_text(short_report, self._report.short(self.dataset.cache))
        return [*written, *subtitles.values(), *filter(Path.exists, [folder / ORIGINALS])]

    def predictions_csv(self) -> str:
        return csv_text(COLUMNS, self.listed.predictions.rows())

    def predictions_xlsx(self) -> bytes:
        table = findings.Table(COLUMNS, self.listed.predictions.rows())
        tags = findings.tags_table(self.listed.predictions)
        return workbook({"predictions": table, "tags": tags} | self._findings)

    def tags_csv(self) -> str:
        return csv_text(*findings.tags_table(self.listed.predictions))

    def answers_csv(self) -> str | None:
        return self._answers

    def groups_csv(self) -> str | None:
        table = findings.look_alikes_table(self.listed.predictions)
        return csv_text(*table) if table.rows else None

    def events_csv(self) -> str:
        return events.events_csv(events.find_events(self.predictions, self.features.catalog))

    def sequences_csv(self) -> str | None:
        return None if self._visits is None else sequences_csv(self._visits.rows)

    def probabilities_csv(self) -> Iterator[bytes]:
        (names, table), listed = self.probabilities(self.predictions), self.listed
        return findings.probabilities_csv(
            listed.predictions.paths, names, listed.probabilities(table)
        )

    def unusual_csv(self) -> str:
        return findings.unusual_csv(self.listed.predictions, self.listed.items)

    def suspects_csv(self) -> str:
        return csv_text(*self._findings["suspects"])

    def duplicates_csv(self) -> str:
        return csv_text(*self._findings["duplicates"])

    def near_duplicates_csv(self) -> str:
        return csv_text(*self._findings["near duplicates"])

    def skipped_csv(self) -> str:
        return csv_text(*findings.skipped_table(self.features.listed))

    def sorter_npz(self) -> bytes | None:
        return sorter_bytes(self.sorter) if self.sorter else None

    def report_html(self) -> str:
        dataset = self.dataset
        shown = [curve for curve in self.curves if curve.match("accuracy_*.png")]
        offered = (file for file in wanted_files(dataset) if file.is_offered)
        tables = [
            Path(file.name) for file in offered if file.is_certain or getattr(self, file.writer)()
        ]
        return self._report.whole(dataset.cache, dataset.source, dataset.results, shown, tables)

    @cached_property
    def _answers(self) -> str | None:
        options, listed = self.dataset.options, self.features.listed
        places = {
            "feature table": ROW in listed.kinds,
            "keywords": options.takes_keywords,
            "file name": options.label_pattern,
        }
        place = next(filter(places.get, places), "subfolder")
        return answers_csv(self.evidence, listed, self.dataset.source, place)

    @cached_property
    def _stretches(self) -> list[events.Event]:
        return events.find_stretches(self.predictions, self.features.catalog)

    @cached_property
    def _visits(self) -> Visits | None:
        return Visits.of(self.predictions, self.features.catalog, self.dataset.options.visit_gap)

    @cached_property
    def _copies(self) -> findings.Copies:
        keys, starts = self.listed.catalog.keys, self.listed.catalog.columns["start"]
        # The first window stands for its recording.
        firsts = ["" if start else key for key, start in zip(keys, starts, strict=True)]
        return findings.Copies.of(firsts, self.copies)

    @cached_property
    def _findings(self) -> dict[str, findings.Table]:
        return {
            "suspects": findings.suspects_table(self.predictions),
            "duplicates": findings.groups_table(self._copies.identical, self.listed.predictions),
            "near duplicates": findings.groups_table(self._copies.alike, self.listed.predictions),
        }

    @cached_property
    def _report(self) -> Report:
        found = self.predictions
        measurements = measurements_in(self.book)
        proofs = sentences(self.book.journal.of_measures, self.evidence, self.features.listed)
        shown = self.listed.predictions, self.listed.items, self.features.listed, self._copies
        labels = GivenLabels.of(self.listed.predictions, found, self.features.catalog)
        measured = (
            describe_latest(measurements, self.rows),
            measured_by_class(measurements, self.rows),
        )
        timed = self._stretches, self._visits
        title, facts = self.dataset.title, self._facts()
        return Report(title, *shown, labels, facts, *measured, proofs, *timed)

    def _facts(self) -> dict[str, str]:
        """For the report's list of settings. Files and folders go by their names alone."""
        dataset, options, space = self.dataset, self.dataset.options, self.features.space
        features = (
            f"{descriptor.name} (version {descriptor.version})"
            for descriptor in space.descriptors.values()
        )
        trust = zip(space.scalings if space.blocks else (), self.predictions.weights, strict=False)
        labelling = options.model_dump(include=_LABELLING).items()
        model, packages = space.encoder, list(_PACKAGES)
        if model:
            packages += ["onnxruntime"] if model.is_built_in else ["torch", "transformers"]
        versions = ", ".join(f"{name} {version(name)}" for name in packages)
        methods = (m if isinstance(m, str) else m.name or m.estimator for m in options.methods)
        curves = (
            f"{', '.join(dict.fromkeys(methods))}; {options.trials} trials, seed {options.seed}, "
            f"K = {options.n_neighbors}, σ = {options.sigma or 'from the data'}"
        )
        facts = {
            "Data": dataset.source.name,
            "Solver": "tags"
            if dataset.has_tags
            else f"BeliefCSSC, {'closed' if options.closed else 'open'} set",
            "Features": ", ".join(features) or "the data set's own table",
            "Trust": ", ".join(f"{name} {weight:.0%}" for name, weight in trust),
            "Windows": self.features.catalog.has_windows and f"{self.features.catalog.window:g} s",
            "Sorter": Path(options.sorter).name,
            "Names": options.names and f"{', '.join(options.names)}; matched by {SIGLIP.model}",
            "Model": model and f"{_model_name(model.model)}, revision {model.revision[:12]}",
            "Vocabularies": ", ".join(space.vocabularies.values()),
            "Labels": ", ".join(
                f"{key}: {value}" for key, value in labelling if value not in ([], "")
            ),
            "Curves": self.curves and curves,
            "Versions": f"cssc {__version__}, Python {platform.python_version()}, {versions}",
        }
        return {heading: str(fact) for heading, fact in facts.items() if fact}


def _model_name(model: str) -> str:
    """One on the hub keeps its maker."""
    return Path(model).name if Path(model).is_absolute() else model
