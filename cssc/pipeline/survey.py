"""What a run must know before its first job: which files to make, and what they depend on.

Snakemake sees neither a file added to a folder nor one replaced by an older one. So the rules
carry the fingerprints made here as parameters. A user's mistake surfaces here too, in one line.
"""

import hashlib
import inspect
import pkgutil
from functools import cached_property
from pathlib import Path

from cssc import __version__
from cssc.datasets.answers import Answers
from cssc.datasets.inventory import take_inventory
from cssc.datasets.listing import Item
from cssc.descriptors import DESCRIPTORS
from cssc.errors import UserError
from cssc.experiments.methods import METHODS, Method
from cssc.features.recipe import DECODING_VERSION, model_identity
from cssc.files import digest
from cssc.pipeline.dataset import Dataset
from cssc.progress import log

_FIGURES = ("accuracy_vs_labels", "accuracy_vs_pairs", "accuracy_kept_out")
_MAX_CLASSES_PRINTED = 30


class Survey:
    """Until a missing source has been made, its fingerprints are empty and are not remembered."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset

    @property
    def waiting(self) -> bool:
        return self.dataset.origin != "user" and not self.dataset.source.exists()

    @cached_property
    def items(self) -> list[Item]:
        return take_inventory(self.dataset.source, self.dataset.selection)

    @cached_property
    def answers(self) -> Answers:
        return self.dataset.answers(self.items)

    @cached_property
    def descriptors(self) -> tuple[str, ...]:
        return self.dataset.descriptors_for(self.items)

    @property
    def n_items(self) -> int:
        return self.dataset.expected_items if self.waiting else len(self.items)

    def features_digest(self) -> str:
        return "" if self.waiting else self._features_digest

    def labels_digest(self) -> str:
        return "" if self.waiting else self._labels_digest

    def answers_digest(self) -> str:
        return "" if self.waiting else digest(self._labels_digest, self.answers.pairs)

    def curves_digest(self) -> str:
        d = self.dataset
        grids = d.labels, d.pairs, d.max_curve_items, d.n_neighbors, d.sigma, d.trials, d.seed
        return digest(self.labels_digest(), grids)

    def curve_files(self) -> list[str]:
        dataset = self.dataset
        if not (dataset.curves if self.waiting else dataset.has_curves(self.answers)):
            return []
        figures = [*_FIGURES, *["accuracy_vs_questions"] * bool(dataset.questions)]
        figures += ["samples"] * (self.waiting or bool(self.descriptors))
        tables = [
            "accuracy.csv",
            "accuracy_kept_out.csv",
            *["accuracy_questions.csv"] * bool(dataset.questions),
        ]
        return [*tables, *(f"{figure}.{ending}" for figure in figures for ending in ("png", "pdf"))]

    def result_files(self) -> list[str]:
        """The names of all that the run makes in the data set's results folder."""
        dataset = self.dataset
        if self.waiting:
            unlabelled = dataset.origin == "demo"
        else:
            unlabelled = len(self.answers.labels) < sum(item.usable for item in self.items)
        # Predictions from before the last items were labelled must not stay behind, outdated.
        stale = (dataset.results / "predictions.csv").exists()
        predicts = unlabelled or stale or dataset.predictions == "always" or dataset.sort != "none"
        return [
            "report.html",
            "skipped.csv",
            *["predictions.csv", "predictions.xlsx"] * predicts,
            *self.curve_files(),
        ]

    def announce(self, needs_labels: bool = True) -> None:
        """Check what can be checked before any work, and print the classes."""
        if self.waiting:
            return
        dataset, counts = self.dataset, self.answers.class_counts
        if needs_labels:
            dataset.require_two_classes(self.answers)
        if dataset.origin == "user":
            for name in sorted(set(dataset.selection.classes) - counts.keys()):
                raise UserError(f"{dataset.name} has no class {name!r}, which config.yaml names")
        shown = [f"{name} ({count})" for name, count in counts.items()][:_MAX_CLASSES_PRINTED]
        log.info(
            "%s: %d items, %d labelled, %d pairs; features: %s; %d classes: %s",
            dataset.name,
            sum(item.usable for item in self.items),
            len(self.answers.labels),
            len(self.answers.pairs),
            ", ".join(self.descriptors) or "from the table",
            len(counts),
            ", ".join(shown + ["..."] * (len(counts) > len(shown))) or "none yet",
        )
        if len({name.casefold() for name in counts}) < len(counts):
            log.warning(
                "%s: some classes differ only in letter case, and are kept apart", dataset.name
            )

    @cached_property
    def _features_digest(self) -> str:
        dataset = self.dataset
        descriptors = [DESCRIPTORS[name] for name in dataset.extracted_descriptors(self.items)]
        uses_model = any(descriptor.uses_model for descriptor in descriptors)
        model = model_identity(dataset.model) if uses_model else ""
        own_versions = [(d.name, d.version, d.words) for d in descriptors]
        versions = DECODING_VERSION, own_versions, self.descriptors
        return digest(self.items, versions, model, dataset.refit_vocabulary)

    @cached_property
    def _labels_digest(self) -> str:
        return digest(self.answers.labels, __version__)


def method_digest(method: Method) -> str:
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
    return digest(method, hashlib.sha256(Path(inspect.getfile(estimator)).read_bytes()).hexdigest())
