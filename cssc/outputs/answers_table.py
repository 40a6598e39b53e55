"""answers.csv: what is known now of each item, and where that was said."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from cssc.catalog.companions import stills_of_companions
from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import Origin, Statement
from cssc.catalog.spans import Span
from cssc.catalog.table import Catalog
from cssc.support.files import csv_text
from cssc.support.sheets import ANSWER_COLUMNS


def answers_csv(said: Evidence, listed: Catalog, source: Path, place: str) -> str | None:
    """None if nothing is known. `place` says what gives the catalog's own labels."""

    @cache
    def file_name(file: str) -> str:
        """It names no folder outside the data set."""
        inside = Path(file).is_relative_to(source)
        return Path(file).relative_to(source).as_posix() if inside else Path(file).name

    def in_words(origin: Origin) -> str:
        return f"{file_name(origin.file)}, line {origin.line}" if origin.file else place

    stills, files = stills_of_companions(listed), listed.columns["file"]
    labelled = sorted(
        [*said.labels, *(row for row, still in stills.items() if still in said.labels)]
    )
    rows = [
        (path, statement.name, "yes" if statement.has else "no", in_words(statement.origin))
        for _, run in groupby(labelled, files.__getitem__)
        for path, statement in _of_file(
            [(row, said.labels[stills.get(row, row)].statements) for row in run], listed
        )
    ]
    return csv_text(ANSWER_COLUMNS, rows) if rows else None


def _of_file(
    rows: Sequence[tuple[int, Sequence[Statement]]], listed: Catalog
) -> Iterator[tuple[str, Statement]]:
    """Neighbouring windows of which one thing was said make one span."""
    file = listed.columns["file"][rows[0][0]]
    starts, ends = listed.columns["start"], listed.columns["end"]
    windows: dict[Statement, list[int]] = {}
    for row, statements in rows:
        for statement in statements:
            windows.setdefault(statement, []).append(row)
    for statement, stated in windows.items():
        if not ends[stated[0]] or (statement.is_of_file and statement.has):
            yield file, statement
            continue
        for _, run in groupby(enumerate(stated), lambda numbered: numbered[1] - numbered[0]):
            together = [row for _, row in run]
            span = Span(starts[together[0]], ends[together[-1]])
            is_whole = not span.start and span.end >= round(
                listed.columns["length"][together[0]], 3
            )
            yield file if is_whole else span.on(file), statement
