"""The answers as the tables have them, and the steps by which the page has changed them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from cssc.answers.journal import Journal, Step
from cssc.answers.saving import COLUMNS, Edit
from cssc.catalog.evidence import Evidence, Label, Origin, Tick
from cssc.catalog.names import is_other
from cssc.catalog.table import Catalog
from cssc.corrections.finding import find_corrections, mark_as_taken, tables_in
from cssc.errors import UserError, one_line
from cssc.files import version_of
from cssc.run.corrections import as_answers
from cssc.run.dataset import Dataset
from cssc.run.last_run import save_last_run
from cssc.verdicts.predictions import Predictions

_PAGE = Origin("question")


class AnswerRecord:
    def __init__(self, dataset: Dataset) -> None:
        # A book of its own, since the data set's is also used by the extraction's thread.
        self._dataset, self._book = dataset, dataset.answer_book(dataset.catalog)
        dataset.places.make_folder()
        self.journal = Journal(dataset.places.folder, dataset.catalog.rows)
        self.labels: dict[str, Label] = {}
        """By path."""
        self._untelling: set[str] = set()
        """The windows of labelled clips that do not show that class. They may be asked about."""
        self.class_counts = Counter[str]()
        self._answers_problem = self._tables_problem = ""
        self._evidence, self._table_versions, self._has_steps = Evidence(), list[str](), False
        self._read()

    @property
    def problem(self) -> str:
        """Why a file that was edited by hand cannot be used."""
        return self._answers_problem or self._tables_problem

    def follow(self, catalog: Catalog) -> None:
        """More files have their digests now, or the folder has changed."""
        # The last evidence must serve for these rows too, while a table has a mistake.
        ids = enumerate(self._book.catalog.ids)
        places = {row: catalog.rows[own] for row, own in ids if own in catalog.rows}
        self._book, self._evidence = (
            self._dataset.answer_book(catalog),
            self._evidence.renumbered(places),
        )
        self._read()

    def notice_edits(self) -> bool:
        """Whether the answers were changed from outside."""
        if changed := self._file_versions() != self.versions:
            self._read()
        tables = list(map(version_of, tables_in(self._dataset.results)))
        is_due = tables != self._table_versions or (changed and self._tables_problem)
        if is_due and not self._answers_problem:
            self._table_versions = tables
            changed |= self._take_corrections()
        return changed

    def has(self, path: str, name: str) -> bool | None:
        """Whether it is of that class, or has that tag. None if nobody has said so."""
        return own.has(name) if (own := self.labels.get(path)) else None

    def is_open(self, paths: Iterable[str], name: str) -> bool:
        """Whether that is unknown for any of them."""
        return any(self.has(path, name) is None for path in paths)

    def members(self, name: str) -> Iterator[str]:
        return (path for path, own in self.labels.items() if name in own.tags)

    def add(
        self, step: Step, answers: Mapping[tuple[str, ...], str], ticks: Sequence[Tick] = ()
    ) -> None:
        """Only `labels` follows at once. The evidence is made anew when it is asked for."""
        self._book.contents.require_present()
        self._keep(
            replace(step, edits=self._book.write(answers, ticks) if answers or ticks else [])
        )
        for (path, *other), label in answers.items():
            if not other:
                self._set(path, Label(label, _PAGE))
        for path, tag, has in ticks:
            self._set(
                path, self.labels.get(path, Label("", _PAGE, frozenset())).with_tick(tag, has)
            )
        self.versions, self._is_read = self._file_versions(), False

    def answers_for(
        self, paths: Sequence[str], name: str
    ) -> tuple[dict[tuple[str, ...], str], list[Tick]]:
        """Those that give the items that class, or that tag beside their others."""
        if self._dataset.has_tags:
            return {}, [Tick(path, name, True) for path in paths]
        return {(path,): name for path in paths}, []

    def about_group(
        self, label: str, ticked: Sequence[str], unticked: Sequence[str]
    ) -> tuple[dict[tuple[str, ...], str], list[Tick]] | None:
        """An unticked item lacks the tag, or differs from an example. None if there is none."""
        answers, ticks = self.answers_for(ticked, label)
        if self._dataset.has_tags:
            return answers, ticks + [Tick(path, label, False) for path in unticked]
        example = next(iter(ticked), None) or next(self.members(label), None)
        if example and (self._dataset.options.closed or not is_other(label)):
            answers |= {(path, example): "different" for path in unticked if path != example}
        return None if unticked and not example else (answers, ticks)

    def evidence(self) -> Evidence:
        if not self._is_read:
            self._read()
        return self._evidence

    def label_span(self, span: str, label: str, summary: str) -> None:
        """It wins over all that was said of its windows."""
        book = self._book
        book.contents.require_present()
        edits = book.write(*self.answers_for(book.pieces_of(span), label))
        paths = [book.catalog.ids[row] for row in book.rows_of(span)]
        self._keep(Step("span", paths, label, edits, summary))
        self._read()

    def rename(self, step: Step, old: str, new: str) -> None:
        edits = self._book.rename_in_place(old, new)
        self._read()
        ids, files = self._book.catalog.ids, self._book.catalog.columns["file"]
        said = ((row, own) for row, own in self._evidence.labels.items() if old in own.tags)
        left = [files[row] if own.origin.is_of_file else ids[row] for row, own in said]
        labels, ticks = self.answers_for(list(dict.fromkeys(left)), new)
        ticks += [Tick(own.path, old, False) for own in ticks]
        self._keep(replace(step, edits=edits + self._book.write(labels, ticks)))
        self._read()

    def undo(self) -> tuple[Step, int]:
        """The last step, and how many of its rows stay since the user has changed them."""
        last, n_staying = self.journal.steps[-1], 0
        for step in self.journal.next_to_undo():
            n_staying += self._book.revert([Edit(*edit) for edit in step.edits])
            self.journal.take_off()
        self.journal.save()
        self._read()
        return last, n_staying

    def remember(self, evidence: Evidence, predictions: Predictions) -> None:
        of_files = (row for row, own in evidence.labels.items() if own.origin.is_of_file)
        paths, rows = map(self._book.catalog.ids.__getitem__, of_files), predictions.row_of
        before = self._untelling
        self._untelling = {own for own in paths if own in rows and not predictions.given[rows[own]]}
        if self._untelling != before and self._file_versions() == self.versions:
            self._read()
        if not self._answers_problem:
            self._book.remember(evidence, predictions.label_of)
            self._book.claim(self.journal.paths)

    def _take_corrections(self) -> bool:
        """Whether the tables of predictions had new ones. They make a step that can be undone."""
        dataset, self._tables_problem = self._dataset, ""
        try:
            found = find_corrections(dataset.results)
            labels, ticks = (
                as_answers(found, dataset, self._book, self.evidence()) if found else ({}, [])
            )
            if paths := [path for path, *_ in labels] or list({own.path: None for own in ticks}):
                step = Step("label", paths, summary=f"the changes in {found[0].table.name}")
                self.add(step, labels, ticks)
            mark_as_taken(dataset.results, found)
        except (UserError, OSError) as error:
            self._tables_problem = one_line(error)
            return False
        return bool(paths)

    def _set(self, path: str, label: Label) -> None:
        self.class_counts.subtract(self.labels[path].tags if path in self.labels else [])
        self.class_counts.update(label.tags)
        self.labels[path] = label

    def _keep(self, step: Step) -> None:
        if not self._has_steps:  # The later ones are claimed after each solve, to stay quick.
            self._book.claim({*self.journal.paths, *step.paths})
            save_last_run(self._dataset)  # Not at the start, or a mistyped option would last.
            self._has_steps = True
        self.journal.add(step)

    def _read(self) -> None:
        self.versions, self._is_read = self._file_versions(), True
        try:
            self._evidence, self._answers_problem = self._book.read(self.journal.asked), ""
        except UserError as error:
            self._answers_problem = str(error)
        else:
            ids = self._book.catalog.ids
            self.labels = {
                ids[row]: own
                for row, own in self._evidence.labels.items()
                if not (own.origin.is_of_file and ids[row] in self._untelling)
            }
            self.class_counts = Counter(self._evidence.class_counts)

    def _file_versions(self) -> list[str]:
        try:
            self._book.contents.require_present()
            return [version_of(own) for name in COLUMNS for own in self._book.places.tables(name)]
        except (UserError, OSError) as error:
            return [str(error)]
