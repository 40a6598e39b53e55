"""One data set of a run: where it is, its options, and which items and tables it holds."""

from collections.abc import Collection, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from cssc import migrate
from cssc.catalog.companions import with_companions
from cssc.catalog.lengths import Lengths
from cssc.catalog.listing import list_chosen, list_items, select
from cssc.catalog.names import background_by_name
from cssc.catalog.table import ROW, Catalog
from cssc.catalog.windows import cut
from cssc.descriptors import PATCHES, RECOMMENDED, Descriptor
from cssc.features.cache import FeatureCache
from cssc.features.sorter import StoredSorter
from cssc.features.sorter_file import SORTER_FILE, read_sorter
from cssc.features.space import choose_descriptors
from cssc.options import Options
from cssc.run.keywords import Keywords
from cssc.run.layout import Layout
from cssc.support.errors import UserError
from cssc.support.sheets import LABELS_FILE, PAIRS_FILE
from cssc.tables.places import AnswerPlaces
from cssc.tables.reading import UserTables
from cssc.tables.subfolders import are_classes


@dataclass(frozen=True)
class Inventory:
    """What it holds is read when first asked for, and then kept."""

    name: str
    source: Path
    options: Options
    cache: FeatureCache
    work: Layout
    results: Path
    figures: Path
    """Where its curves are drawn. Snakemake can name only some folders as outputs."""
    origin: str = "user"
    """Or `paper` or `demo`: who makes the source if it is missing."""
    chosen: tuple[str, ...] = ()
    """If any, only these files and subfolders count, and nothing in the source labels them."""

    @property
    def title(self) -> str:
        return self.options.title or self.name

    @property
    def is_fetched_later(self) -> bool:
        return self.origin != "user" and not self.source.exists()

    @property
    def window(self) -> float:
        """0 if none is asked for."""
        return self.options.window or (self.sorter.window if self.sorter else 0)

    @property
    def has_tags(self) -> bool:
        return self.options.tags or bool(self.sorter and self.sorter.has_tags)

    @property
    def guesses_folder_labels(self) -> bool:
        """Asking for some of the classes says that there are classes."""
        options = self.options
        return options.folder_labels == "auto" and not (
            self.chosen
            or options.label_pattern
            or options.classes
            or options.max_per_class
            or options.takes_keywords
        )

    @cached_property
    def keywords(self) -> Keywords | None:
        if not self.options.takes_keywords:
            return None
        if ROW in self._listing.kinds:
            raise UserError(f"{self.name} is a feature table, and only files have keywords")
        return Keywords(self._listing, self.source, self.work.known_keywords)

    @cached_property
    def sorter(self) -> StoredSorter | None:
        if not (file := self.options.sorter):
            return None
        if Path(file).resolve() == (self.results / SORTER_FILE).resolve():
            raise UserError(f"this run would replace {file}: put its results elsewhere")
        sorter = read_sorter(Path(file))
        return sorter.as_tags() if self.options.tags else sorter

    @cached_property
    def catalog(self) -> Catalog:
        """Without the digests of its files."""
        files, options = self._listing, self.options
        brought = [*options.names, *(self.sorter.evidence.class_counts if self.sorter else ())]
        if self.guesses_folder_labels and not are_classes(files, self.places, brought):
            files = files.with_columns(label=[""] * len(files))
        if self.keywords:
            files = files.with_columns(label=self.keywords.labels())
        if options.classes or options.max_per_class:
            files = select(files, options.classes, options.max_per_class)
        return with_companions(cut(files, self.window, self.lengths.of))

    @cached_property
    def lengths(self) -> Lengths:
        return Lengths(self.source, self.work.known_lengths)

    @cached_property
    def places(self) -> AnswerPlaces:
        options = self.options
        given = {
            LABELS_FILE: "" if options.takes_keywords else options.labels_file,
            PAIRS_FILE: options.pairs_file,
        }
        folders = self.source, self.results, self.work.known_digests
        return AnswerPlaces(*folders, given, lambda: self._listing, bool(self.chosen))

    @cached_property
    def tables(self) -> UserTables:
        return self.tables_for(self.catalog)

    def tables_for(self, catalog: Catalog) -> UserTables:
        return UserTables(catalog, self.places, self._is_edit, self.has_tags)

    def background(self, classes: Collection[str]) -> str:
        """The one that the options or the sorter name, or whose name tells. Empty if none."""
        return background_by_name(classes, self.named_background)

    @property
    def named_background(self) -> str:
        return self.options.background or (self.sorter.background if self.sorter else "")

    @property
    def false_alarms(self) -> float | None:
        """None if no rate was asked for."""
        return self.options.false_alarms or (self.sorter.false_alarms if self.sorter else None)

    def descriptors(self, media: Set[str]) -> list[Descriptor]:
        """Those of its matrix, if it holds these `Catalog.media`."""
        asked = self.options.descriptors
        if self.sorter:
            return self.sorter.descriptors_for(asked, media)
        return choose_descriptors(
            asked + [PATCHES] * (self.has_tags and RECOMMENDED in asked), media
        )

    def for_close_ups(self) -> Self:
        return replace(self, work=self.work.close_ups)

    def listed_anew(self) -> Self:
        return replace(self)

    @cached_property
    def _listing(self) -> Catalog:
        if self.is_fetched_later:
            return Catalog.of([])
        if self.chosen:
            return list_chosen(self.source, self.chosen)
        options = self.options  # A library's subfolders are albums.
        by_folder = (
            options.folder_labels is True if options.takes_keywords else options.folder_labels
        )
        return list_items(self.source, by_folder, options.label_pattern)

    def _is_edit(self, old_key: str, new_key: str) -> bool | None:
        from cssc.features.copies import is_edit  # It loads OpenCV.

        earlier = tuple(migrate.earlier_previews(self.cache.previews))
        previews = replace(self.cache.previews, also=earlier)
        return None if previews.lacking({old_key}) else is_edit(old_key, new_key, previews)
