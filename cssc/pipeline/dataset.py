"""One data set of a run: its settings, where its files are, and what it holds."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from cssc.datasets.answer_book import AnswerBook
from cssc.datasets.answer_files import COLUMNS, AnswerFiles
from cssc.datasets.answers import Answers, find_file, is_other, read_answers
from cssc.datasets.contents import Contents
from cssc.datasets.following import Follower
from cssc.datasets.history import History
from cssc.datasets.items import PHOTO, ROW, Item, Selection, list_items, select
from cssc.datasets.keys import files_of
from cssc.datasets.lengths import Lengths
from cssc.datasets.lookup import as_it_looks, spelt_as
from cssc.datasets.ownership import answers_folder
from cssc.datasets.sheets import LABELS_FILE, PAIRS_FILE
from cssc.datasets.subfolders import are_classes, contradicted, refuse_rival_classes, stated_labels
from cssc.datasets.windows import MIN_WINDOW, Windows, cut, is_window_setting
from cssc.descriptors import CHOICES, DESCRIPTORS, Descriptor, find_descriptor
from cssc.errors import GoneError, UserError
from cssc.experiments.methods import Method, methods_of
from cssc.features.cache import FeatureCache
from cssc.features.encoder import Encoder
from cssc.features.sorter import Sorter
from cssc.features.sorter_file import read_sorter
from cssc.features.space import choose_descriptors
from cssc.files import digest
from cssc.papers.studies import STUDIES
from cssc.pipeline.layout import Layout

MAX_NAMES = 250
RESERVED = (*STUDIES, "toy")


@dataclass(frozen=True)
class Dataset:
    """The fields from `title` on are the keys of workflow/schemas/config.schema.yaml."""

    name: str
    source: Path
    origin: str
    """`user`, `paper` or `demo`: who makes the source if it is missing."""
    cache: FeatureCache
    files: Layout
    destination: Path
    """Where the user finds the results; they are copied there if the steps write elsewhere."""
    selection: Selection
    title: str
    descriptors: list[str]
    model: str
    refit_vocabulary: bool
    window: float
    predictions: str
    closed: bool
    names: list[str]
    sort: str
    doubt_below: float
    curves: bool
    methods: dict[str, Method]
    labels: list[int]
    pairs: list[int]
    pairs_at: int
    figure_size: list[float]
    questions: list[int]
    max_curve_items: int
    n_neighbors: int
    sigma: float
    trials: int
    seed: int
    labels_file: str = ""
    pairs_file: str = ""
    sorter: str = ""

    @classmethod
    def configured(
        cls,
        name: str,
        source: Path,
        settings: Mapping[str, Any],
        features: Path,
        results: Path,
        origin: str = "user",
    ) -> "Dataset":
        """From settings that fit the schema, and the roots of the cache and of the results."""
        values = {
            k: v for k, v in settings.items() if k not in ("data_dir", "archives", "datasets")
        }
        for descriptor in set(values["descriptors"]) - set(CHOICES):
            find_descriptor(descriptor)
        try:
            re.compile(values["label_pattern"])
        except re.error as error:
            raise UserError(f"label_pattern is not a regular expression: {error}") from error
        if len(values["figure_size"]) == 1:
            raise UserError("figure_size needs a width and a height, such as [6.4, 3.7]")
        if not is_window_setting(values["window"]):
            raise UserError(
                f"a window must be a number from {MIN_WINDOW} s on, not {values['window']}"
            )
        names = {as_it_looks(name).casefold(): name.strip() for name in reversed(values["names"])}
        values["names"] = sorted(name for name in names.values() if name and not is_other(name))
        if len(names) > MAX_NAMES:
            raise UserError(f"there are {len(names)} names, and the limit is {MAX_NAMES}")
        selection = Selection(
            values.pop("folder_labels"),
            values.pop("label_pattern"),
            tuple(values.pop("classes")),
            values.pop("max_per_class"),
        )
        values |= {"methods": methods_of(values["methods"]), "title": values["title"] or name}
        cache, files = (
            FeatureCache(features / "store"),
            Layout(features / "sets" / id_of(name), results),
        )
        destination = Path(values.pop("results_dir", results))
        return cls(name, source, origin, cache, files, destination, selection, **values)

    @property
    def id(self) -> str:
        return id_of(self.name)

    @property
    def sorted_tree(self) -> Path:
        return self.destination / "sorted"

    @property
    def is_fetched_later(self) -> bool:
        return self.origin != "user" and not self.source.exists()

    @cached_property
    def items(self) -> list[Item]:
        """As the folder was when first asked."""
        files = self._listed
        if self.guesses_folder_labels and not self._subfolders_are_classes():
            files = [file._replace(label="") for file in files]
        files = select(files, self.selection)
        return cut(files, self.window_seconds, self.lengths) if self.window_seconds else files

    @property
    def guesses_folder_labels(self) -> bool:
        """Asking for some of the classes says that there are classes."""
        own = self.selection
        is_settled = own.label_pattern or own.classes or own.max_per_class
        return own.folder_labels == "auto" and not is_settled

    @property
    def window_seconds(self) -> float:
        """0 if clips stay whole."""
        return self.window or (self.taught.window if self.taught else 0)

    @cached_property
    def lengths(self) -> Lengths:
        return Lengths(self.source, self.files.known_lengths)

    @cached_property
    def taught(self) -> Sorter | None:
        """What the file `sorter` holds."""
        if self.sorter and Path(self.sorter).resolve() in {
            (folder / self.files.sorter.name).resolve()
            for folder in (self.destination, self.files.results)
        }:
            raise UserError(f"this run would replace {self.sorter}: put its results elsewhere")
        return read_sorter(Path(self.sorter)) if self.sorter else None

    @cached_property
    def follower(self) -> Follower:
        """For `items`, and so as the folder was when first asked."""
        return self.follow(self.items)

    @cached_property
    def answers(self) -> Answers:
        """Likewise."""
        return self.read_answers(self.follower)

    @cached_property
    def answers_folder(self) -> Path:
        """For the answers that cannot go into the data set itself, and for the undo list."""
        contents = cache(lambda: self._contents([] if self.is_fetched_later else self._listed))
        return answers_folder(self.destination, contents)

    def make_results_folder(self) -> None:
        if not self.source.exists():  # It may be inside the data set.
            raise GoneError(self.source)
        self.destination.mkdir(parents=True, exist_ok=True)

    def listed_anew(self) -> "Dataset":
        return replace(self)

    def follow(self, items: Sequence[Item]) -> Follower:
        contents = self._contents(items)
        windows = Windows(items, self.lengths if self.window_seconds else None)
        return Follower(contents, windows, History.of(self.destination, contents), self._is_edit)

    def read_answers(self, follower: Follower) -> Answers:
        answers = read_answers(follower, *map(self.answer_files, (LABELS_FILE, PAIRS_FILE)))
        follower.contents.require_present()  # Or a labels.csv that went with them passes for none.
        return answers

    def answer_files(self, name: str) -> list[Path]:
        """The data set's own file, then the one that review writes when that one is read-only."""
        given = {LABELS_FILE: self.labels_file, PAIRS_FILE: self.pairs_file}[name]
        if given and not Path(given).is_file():
            raise UserError(f"{given} does not exist")
        reviewed = find_file(self.answers_folder, name)
        if given:
            return [Path(given), reviewed]
        return [find_file(self.source, name), reviewed] if self.source.is_dir() else [reviewed]

    def writable_answers(self) -> AnswerFiles:
        return AnswerFiles({name: self.answer_files(name) for name in COLUMNS})

    def answer_book(self, follower: Follower) -> AnswerBook:
        self.make_results_folder()
        self.answers_folder.mkdir(parents=True, exist_ok=True)
        return AnswerBook(self.writable_answers(), follower)

    def class_counts(self, answers: Answers) -> dict[str, int]:
        """With the sorter's labels, and the names that have none."""
        brought = filter(None, self.taught.labels if self.taught else ())
        counts = Counter(brought) + Counter(answers.labels.values())
        return dict(sorted((dict.fromkeys(spelt_as(list(counts), self.names), 0) | counts).items()))

    def can_solve(self, classes: Collection[str]) -> bool:
        return len(classes) > 1 if self.closed else not all(map(is_other, classes))

    def require_classes(self, answers: Answers, n_items: int) -> None:
        """One class will do in an open set, if there is anything to tell from it."""
        classes = list(self.class_counts(answers))
        all_alike = len(classes) == 1 and len(answers.labels) == n_items and not self.taught
        if not self.can_solve(classes) or all_alike:
            cause = f"only one class, {classes[0]!r}" if classes else "no labels"
            cause += f" ({answers.remarks[0]})" if answers.remarks else ""
            raise UserError(
                f"{self.name} has {cause}. Put a few examples into a subfolder for each class, "
                "list them in labels.csv, give --names, or use `cssc review`."
            )

    def matrix_descriptors(self, items: Sequence[Item]) -> list[Descriptor]:
        choose = self.taught.descriptors_for if self.taught else choose_descriptors
        return choose(self.descriptors, {item.kind for item in items})

    def encoder(self) -> Encoder:
        if not self.taught:
            return Encoder.named(self.model)
        return self.taught.encoder_for(self.model)

    def extracted_descriptors(self, items: Sequence[Item]) -> list[Descriptor]:
        """Also the one that the thumbnail baseline runs on."""
        chosen, thumbnail = self.matrix_descriptors(items), DESCRIPTORS["thumbnail"]
        if "thumbnail" not in self.methods or thumbnail in chosen:
            return chosen
        if any(item.kind in (PHOTO, ROW) for item in items):
            raise UserError(f"{self.name}: the method thumbnail is for clips only")
        return [*chosen, thumbnail]

    @cached_property
    def _listed(self) -> list[Item]:
        return list_items(self.source, self.selection)

    def _subfolders_are_classes(self) -> bool:
        files = self._listed
        if not any(file.label and file.kind != ROW for file in files):
            return True
        stated = stated_labels(files, self.source, self.answer_files(LABELS_FILE))
        if foreign := contradicted(files, stated):
            corrected = History.of(self.destination, self._contents(files)).corrected_folders
            foreign = {folder: own for folder, own in foreign.items() if folder not in corrected}
            return are_classes(files, stated, foreign)
        refuse_rival_classes(files, [*self.names, *(self.taught.labels if self.taught else ())])
        return True

    def _contents(self, items: Sequence[Item]) -> Contents:
        return Contents(files_of(items), self.source, self.files.known_keys)

    def _is_edit(self, old_key: str, new_key: str) -> bool:
        from cssc.features.copies import is_edit  # It loads OpenCV.

        return is_edit(old_key, new_key, self.cache.previews_of_any_revision)


def id_of(name: str) -> str:
    """The name, unless Snakemake or a shell would misread it."""
    plain = re.fullmatch(r"\w[\w .,()+-]*", name) and name not in RESERVED
    return name if plain else f".{digest(name)}"
