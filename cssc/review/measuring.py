"""The page's Measure view: a sample is drawn once, and checked a page at a time."""

import random
from collections.abc import Sequence, Set

from cssc.answers.steps import Sample
from cssc.measures.measurement import Measurement, as_lines
from cssc.measures.records import measurements_in
from cssc.measures.tag_measurement import TagMeasurement
from cssc.review.advice import GROUP_SIZE
from cssc.review.session import Session
from cssc.support.errors import UserError


class Measuring:
    """The checks teach the solver nothing, so the result stays the one that was measured."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._as_of: tuple[object, int] = None, 0
        self._measurements: list[Measurement] = []

    @property
    def measurements(self) -> list[Measurement]:
        journal = self._session.book.journal
        if self._as_of != (now := (journal, len(journal.of_measures))):
            self._as_of, self._measurements = now, measurements_in(self._session.book)
        return self._measurements

    @property
    def running(self) -> Measurement | None:
        ours = (m for m in self.measurements if m.is_ours)
        return next((m for m in ours if not m.is_finished and not m.is_given_up), None)

    def obstacle(self) -> str:
        """Why no sample can be drawn now; empty if one can."""
        session, advice = self._session, self._session.advice
        if not session.can_solve:
            return "Name your classes first."
        if not advice or not advice.stage.is_complete:
            return "Measuring can start when all features are extracted."
        if session.dataset.options.closed and session.book.journal.is_naming:
            return "Press “All classes are named” under Groups first."
        if session.is_solving or session.problem:
            return "The last answers are being taken in."
        result = advice.rows.predictions
        # With tags an item is given by one of them, and may still be open for the others.
        is_done = all(result.given) and (
            result.tags is None or advice.result.expected_error is None
        )
        return "Every item has a label, so there is nothing to measure." * is_done

    def page(self) -> list[tuple[str, str]]:
        return (
            running.sample[len(running.right) :][:GROUP_SIZE] if (running := self.running) else []
        )

    def start(self, size: int, tag: str = "") -> None:
        session = self._session
        if (obstacle := self.obstacle()) or not (advice := session.advice):
            raise UserError(obstacle)
        if self.running:
            raise UserError("A sample is being checked. Finish it, or give it up.")
        if (result := advice.rows.predictions).tags is None:
            drawn = Measurement.draw(advice.rows, size, random.Random())
        else:
            rows = [row for row, path in enumerate(result.paths) if session.has(path, tag) is None]
            if tag not in result.classes or not rows:
                raise UserError(f"No item has a prediction about “{tag}” that could be checked.")
            drawn = TagMeasurement.draw_for(tag, advice.rows, rows, size, random.Random())
        paths, labels = map(list, zip(*drawn.sample, strict=True))
        sample = Sample(labels, drawn.n_predicted, drawn.n_tagged, as_lines(drawn.classes))
        session.note("measure", f"a sample of {len(paths)}", paths, name=drawn.tag, sample=sample)

    def give_up(self) -> None:
        if not (running := self.running):
            raise UserError("No sample is being checked.")
        self._session.note("give up", "giving up the sample", of=running.id)

    def check(self, paths: Sequence[str], wrong: Set[str]) -> None:
        page = [path for path, _ in self.page()]
        if not (running := self.running) or sorted(paths) != sorted(page):
            raise UserError("That page has been checked already.")
        unticked = [path for path in page if path in wrong]
        summary = f"a check of {len(page)} with {len(unticked)} wrong"
        self._session.note("check", summary, page, unticked=unticked, of=running.id)
