"""The page's Measure view: a sample is drawn once, and checked a page at a time."""

import random
from collections.abc import Sequence, Set

from cssc.answers.journal import Step
from cssc.errors import UserError
from cssc.measures.measurement import Measurement
from cssc.measures.tag_measurement import TagMeasurement
from cssc.outputs.measurement_file import load_measurements, save_measurements
from cssc.review.advice import GROUP_SIZE
from cssc.review.session import Session


class Measuring:
    """The checks teach the solver nothing, so the result stays the one that was measured."""

    def __init__(self, session: Session) -> None:
        self._session, self._folder = session, session.dataset.places.folder
        self.measurements = load_measurements(self._folder, session.dataset.has_tags)

    @property
    def running(self) -> Measurement | None:
        return next((m for m in self.measurements if not m.is_finished and not m.is_given_up), None)

    def obstacle(self) -> str:
        """Why no sample can be drawn now; empty if one can."""
        session, advice = self._session, self._session.advice
        if not session.can_solve:
            return "Name your classes first."
        if not advice or not advice.stage.is_complete:
            return "Measuring can start when all features are extracted."
        if session.dataset.options.closed and session.record.journal.naming:
            return "Press “All classes are named” under Groups first."
        if session.is_solving or session.record.problem or session.failure:
            return "The last answers are being taken in."
        return (
            "Every item has a label, so there is nothing to measure."
            if all(advice.result.given) and advice.result.expected_error is None
            else ""
        )

    def page(self) -> list[tuple[str, str]]:
        return own.sample[len(own.right) :][:GROUP_SIZE] if (own := self.running) else []

    def start(self, size: int, tag: str = "") -> None:
        if (obstacle := self.obstacle()) or not (advice := self._session.advice):
            raise UserError(obstacle)
        result, catalog, record = advice.result, advice.stage.features.catalog, self._session.record
        if result.tags is None:
            drawn = Measurement.draw(result, catalog, size, random.Random())
        else:
            rows = [row for row, path in enumerate(result.paths) if record.has(path, tag) is None]
            if tag not in result.classes or not rows:
                raise UserError(f"No item has a prediction about “{tag}” that could be checked.")
            drawn = TagMeasurement.draw_for(tag, result, catalog, rows, size, random.Random())
        latest = {own.tag: own for own in self.measurements if own.is_finished}
        self.measurements = [
            *(own for own in self.measurements if latest.get(own.tag) is own),
            drawn,
        ]
        self._session.record.journal.forget_checks()
        self._save()

    def give_up(self) -> None:
        """The sample stays until the next is drawn, for undo."""
        if not (own := self.running):
            raise UserError("No sample is being checked.")
        self._session.record.add(Step("give up", [], summary="giving up the sample"), {})
        own.is_given_up = True
        self._save()

    def check(self, paths: Sequence[str], wrong: Set[str]) -> None:
        if not (own := self.running) or sorted(paths) != sorted(path for path, _ in self.page()):
            raise UserError("That page has been checked already.")
        verdicts = [path not in wrong for path, _ in self.page()]
        summary = f"a check of {len(paths)} with {len(wrong)} wrong"
        self._session.record.add(
            Step("check", list(paths), summary=summary, unticked=sorted(wrong)), {}
        )
        own.right += verdicts
        self._save()

    def take_back(self, step: Step) -> None:
        if step.action == "check" and self.measurements:
            del self.measurements[-1].right[-len(step.paths) :]
            self._save()
        elif step.action == "give up" and self.measurements:
            self.measurements[-1].is_given_up = False
            self._save()

    def _save(self) -> None:
        save_measurements(self._folder, self.measurements)
