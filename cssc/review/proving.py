"""The page's proof of how many of a class were missed, a page at a time."""

from collections.abc import Sequence
from typing import NamedTuple

from cssc.answers.journal import Step
from cssc.errors import UserError
from cssc.measures.proof import Proof, Roll, Standing
from cssc.outputs.proof_file import Proofs
from cssc.review.advice import GROUP_SIZE, Group
from cssc.review.feed import Stage
from cssc.review.finding import Finding
from cssc.review.session import Session
from cssc.solvers.recall import n_likely


class Progress(NamedTuple):
    proof: Proof
    """One without pages, if none has been started."""
    standing: Standing
    page: list[str]


class Proving:
    def __init__(self, session: Session, finding: Finding) -> None:
        self._session, self._finding, self._folder = session, finding, session.dataset.places.folder
        self._stored = Proofs.load(self._folder)
        self._roll: tuple[Stage, Roll] | None = None

    def obstacle(self, label: str) -> str:
        """Why nothing can be proved now; empty if it can."""
        session = self._session
        if not session.stage or not session.stage.is_complete:
            return "A proof can start when all features are extracted."
        if not session.record.class_counts[label]:
            return "Find at least one first."
        return session.record.problem

    def progress(self, label: str) -> Progress:
        if (obstacle := self.obstacle(label)) or not (stage := self._session.stage):
            raise UserError(obstacle)
        roll, evidence = self._roll_of(stage), self._session.record.evidence()
        proof = self._stored.by_class(evidence, roll).get(label) or Proof(roll.fingerprint)
        rows = roll.rows[proof.pages[-1].shown if proof.pages else []].tolist()
        # In the folder's order, which does not give away which of them are the model's choice.
        paths = [stage.features.listed.ids[row] for row in sorted(rows)]
        return Progress(proof, Standing.of(label, evidence, roll), paths)

    def why_ended(self, label: str) -> str:
        """Empty if the class has had no proof."""
        if not (self._session.record.journal.n_proofs(label) and (stage := self._session.stage)):
            return ""
        if all(own.fingerprint != self._roll_of(stage).fingerprint for own in self._stored.proofs):
            return "The last proof has ended, since files were added, removed or changed."
        return "The last proof has ended, since over a tenth of what it found has changed class."

    def start(self, label: str) -> None:
        if (proof := self.progress(label).proof).pages:
            raise UserError(f"The proof for “{label}” has been started already.")
        summary = f"the start of a proof for “{label}”"
        self._session.record.add(Step("start proof", [], label, summary=summary), {})
        self._turn_page(proof, label)

    def answer(self, group: Group, ticked: Sequence[str], unticked: Sequence[str]) -> None:
        proof, _, page = self.progress(group.label)
        if sorted(group.paths) != sorted(page):
            raise UserError("That page has been checked already.")
        self._session.check_group(group, group.label, ticked, unticked, "prove")
        self._turn_page(proof, group.label)

    def take_back(self, step: Step) -> None:
        if step.action in ("start proof", "prove"):
            self._stored.turn_back()
            self._stored.save(self._folder)

    def _turn_page(self, proof: Proof, label: str) -> None:
        if not (stage := self._session.stage):
            return
        roll, rows = self._roll_of(stage), stage.features.listed.rows
        standing = Standing.of(label, self._session.record.evidence(), roll)
        count = n_likely(GROUP_SIZE, proof.recent_members(standing) if proof.pages else GROUP_SIZE)
        likely = self._finding.likeliest(label, count) if count else []
        places = [int(roll.places[rows[path]]) for path in likely]
        self._stored.turn_page(proof, standing, places, GROUP_SIZE)
        self._stored.save(self._folder)

    def _roll_of(self, stage: Stage) -> Roll:
        if not self._roll or self._roll[0] is not stage:
            self._roll = stage, Roll(stage.features.listed)
        return self._roll[1]
