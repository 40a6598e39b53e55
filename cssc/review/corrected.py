"""Noticing the corrections that a person saves in the predictions while the page is open."""

from cssc.answers.book import AnswerBook
from cssc.corrections.finding import tables_in
from cssc.run.corrections import take_corrections
from cssc.run.dataset import Dataset
from cssc.support.errors import UserError, one_line
from cssc.support.files import version_of


class CorrectedTables:
    def __init__(self, dataset: Dataset, book: AnswerBook) -> None:
        self._dataset, self._book, self._versions = dataset, book, list[str]()
        self.problem, self._tried = "", book.version

    def take(self) -> bool:
        """Whether they had new ones, which are a step now."""
        versions = list(map(version_of, tables_in(self._dataset.results)))
        # A later answer may settle what stood in their way.
        is_due = versions != self._versions or (self.problem and self._tried != self._book.version)
        if not is_due or self._book.problem:
            return False
        self._versions, self._tried, self.problem = versions, self._book.version, ""
        try:
            return bool(take_corrections(self._dataset, lambda: self._book))
        except (UserError, OSError) as error:
            self.problem = one_line(error)
            return False
