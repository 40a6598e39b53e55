"""A data set with all that was said of it. Listing and planning need only its `Inventory`."""

from functools import cached_property

from cssc.answers.book import AnswerBook
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import Catalog
from cssc.run.inventory import Inventory


class Dataset(Inventory):
    @cached_property
    def book(self) -> AnswerBook:
        return AnswerBook(self.tables, self.background).require_readable()

    @cached_property
    def evidence(self) -> Evidence:
        return self.book.evidence()

    def answer_book(self, catalog: Catalog) -> AnswerBook:
        return AnswerBook(self.tables_for(catalog), self.background).require_readable()
