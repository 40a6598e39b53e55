"""One data set of a run: its settings, and where its files are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cssc.datasets.answers import LABELS_FILE, PAIRS_FILE, Answers, find_file, read_answers
from cssc.datasets.inventory import Selection
from cssc.datasets.listing import PHOTO, ROW, Item
from cssc.errors import UserError
from cssc.experiments.methods import Method
from cssc.experiments.studies import STUDIES
from cssc.features.recipe import choose_descriptors
from cssc.files import digest

STORE = Path("features/store")
RESERVED = (*STUDIES, "toy")
MIN_LABELS_A_CLASS_FOR_CURVES = 4


@dataclass(frozen=True)
class Dataset:
    """The fields from `descriptors` on are the keys of workflow/schemas/config.schema.yaml."""

    name: str
    title: str
    source: Path
    origin: str
    """`user`, `paper` or `demo`: who makes the source if it is missing."""
    expected_items: int
    selection: Selection
    descriptors: list[str]
    model: str
    refit_vocabulary: bool
    predictions: str
    sort: str
    doubt_below: float
    curves: bool
    methods: dict[str, Method]
    labels: list[int]
    pairs: list[int]
    questions: list[int]
    max_curve_items: int
    n_neighbors: int
    sigma: float
    trials: int
    seed: int
    labels_file: str = ""
    pairs_file: str = ""
    results_dir: str = ""

    @property
    def id(self) -> str:
        """The name, unless Snakemake or a shell would misread it."""
        plain = re.fullmatch(r"\w[\w .,()+-]*", self.name) and self.name not in RESERVED
        return self.name if plain else f".{digest(self.name)}"

    @property
    def cache(self) -> Path:
        return Path("features/sets", self.id)

    @property
    def plan_file(self) -> Path:
        return self.cache / "plan.json"

    @property
    def results(self) -> Path:
        """Where the rules write."""
        return Path("results", self.id)

    @property
    def destination(self) -> Path:
        """Where the user finds the results; they are copied there if it is another folder."""
        return (
            Path(self.results_dir).expanduser() if self.results_dir else Path("results", self.name)
        )

    def descriptors_for(self, items: Sequence[Item]) -> tuple[str, ...]:
        """Those of the feature matrix."""
        return choose_descriptors(self.descriptors, {item.kind for item in items})

    def extracted_descriptors(self, items: Sequence[Item]) -> tuple[str, ...]:
        """Also the one that the thumbnail baseline runs on."""
        names = self.descriptors_for(items)
        if "thumbnail" not in self.methods or "thumbnail" in names:
            return names
        if any(item.kind in (PHOTO, ROW) for item in items):
            raise UserError(f"{self.name}: the method thumbnail is for clips only")
        return (*names, "thumbnail")

    def answer_files(self, name: str) -> list[Path]:
        """The data set's own file, then the one that review writes when that one is read-only."""
        given = {LABELS_FILE: self.labels_file, PAIRS_FILE: self.pairs_file}[name]
        if given and not Path(given).is_file():
            raise UserError(f"{given} does not exist")
        reviewed = find_file(self.destination, name)
        if given:
            return [Path(given), reviewed]
        return [find_file(self.source, name), reviewed] if self.source.is_dir() else [reviewed]

    def answers(self, items: Sequence[Item]) -> Answers:
        return read_answers(
            items, self.source, self.answer_files(LABELS_FILE), self.answer_files(PAIRS_FILE)
        )

    def require_two_classes(self, answers: Answers) -> None:
        classes = list(answers.class_counts)
        if len(classes) < 2:
            cause = f"only one class, {classes[0]!r}" if classes else "no labels"
            raise UserError(
                f"{self.name} has {cause}. Put a few examples into a subfolder for each class, "
                "list them in labels.csv, or name them with `cssc review`."
            )

    def has_curves(self, answers: Answers) -> bool:
        enough = MIN_LABELS_A_CLASS_FOR_CURVES * len(answers.class_counts)
        return self.curves and len(answers.labels) >= enough
