"""The parts of the page that keep something of their own besides the answers."""

from cssc.answers.journal import Step
from cssc.errors import UserError
from cssc.review.finding import Finding
from cssc.review.measuring import Measuring
from cssc.review.proving import Proving
from cssc.review.session import Session
from cssc.verdicts.thresholds import STEPS, load_changes, save_changes


class Tools:
    def __init__(self, session: Session) -> None:
        self._session, self._folder = session, session.dataset.places.folder
        self.measuring, self.finding = Measuring(session), Finding(session)
        self.proving = Proving(session, self.finding)

    def move_threshold(self, label: str, threshold: float) -> None:
        session = self._session
        if label not in session.classes or threshold not in STEPS:
            raise UserError(f"There is no class “{label}” with such a threshold.")
        summary = f"a threshold of {threshold:.0%} for “{label}”"
        session.record.add(Step("threshold", [], label, summary=summary), {})
        save_changes(self._folder, [*load_changes(self._folder), (label, threshold)])
        session.solve_again()

    def rename(self, old: str, new: str) -> None:
        """The class takes its threshold along, unless it is merged into one that has its own."""
        session, thresholds = self._session, self._session.dataset.thresholds()
        is_merge = new in session.classes
        session.rename(old, new)
        if not is_merge and old in thresholds and new not in thresholds:
            # Among the first, where no undo looks: undoing the name brings the old one's back.
            changes = load_changes(self._folder)
            save_changes(self._folder, [(new, thresholds[old]), *changes])
            session.solve_again()

    def take_back(self, step: Step) -> None:
        for tool in (self.measuring, self.finding, self.proving):
            tool.take_back(step)
        if step.action == "threshold":
            save_changes(self._folder, load_changes(self._folder)[:-1])
