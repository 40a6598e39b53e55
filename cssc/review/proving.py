"""The page's proof of how many of a class were missed, a page at a time."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from cssc.answers.steps import ProofPage
from cssc.measures.proof import Proof, Roll, Standing
from cssc.measures.records import proofs_in
from cssc.review import saying
from cssc.review.advice import GROUP_SIZE, Group
from cssc.review.finding import Finding
from cssc.review.session import Session
from cssc.solvers.recall import n_likely
from cssc.support.errors import UserError


class Progress(NamedTuple):
    proof: Proof
    """One without pages, if none is running."""
    roll: Roll
    standing: Standing
    page: list[str]
    why_ended: str = ""


class Proving:
    def __init__(self, session: Session, finding: Finding) -> None:
        self._session, self._finding = session, finding

    def obstacle(self, label: str) -> str:
        """Why nothing can be proved now; empty if it can."""
        session = self._session
        if not session.stage or not session.stage.is_complete:
            return "A proof can start when all features are extracted."
        if label not in session.book.known.class_counts:
            return "Find at least one first."
        return session.problem

    def progress(self, label: str) -> Progress:
        if (obstacle := self.obstacle(label)) or not (stage := self._session.stage):
            raise UserError(obstacle)
        book, why_ended = self._session.book, ""
        proof = proofs_in(book.journal.of_measures).get(label)
        if not (proof and (roll := stage.rolls.of(proof))):
            if proof:
                merged, changed = "two classes were merged", "files were added, removed or changed"
                why_ended = (
                    f"The last proof has ended, since {merged if proof.is_merged else changed}."
                )
            roll = stage.rolls.of_results
            proof = Proof(
                roll.fingerprint, self._seed(label, roll), proof.number + 1 if proof else 1
            )
        # In the folder's order, which does not give away which of them are the model's choice.
        paths = [roll.paths[place] for place in proof.pages[-1].shown] if proof.pages else []
        paths.sort(key=lambda path: book.locator.at(path).rows[0])
        return Progress(proof, roll, Standing.of(label, book.evidence(), roll), paths, why_ended)

    def start(self, label: str) -> None:
        if (now := self.progress(label)).proof.pages:
            raise UserError(f"The proof for “{label}” has been started already.")
        summary, page = f"the start of a proof for “{label}”", self._next_page(now, [], [])
        roll, seed = now.roll.fingerprint, now.proof.seed
        self._session.note("start proof", summary, name=label, roll=roll, seed=seed, page=page)

    def answer(self, group: Group, ticked: Sequence[str], unticked: Sequence[str]) -> None:
        if sorted(group.paths) != sorted((now := self.progress(group.label)).page):
            raise UserError("That page has been checked already.")
        facts = {"of": now.proof.id, "page": self._next_page(now, ticked, unticked)}
        saying.check_group(self._session, group, group.label, ticked, unticked, "prove", **facts)

    def _seed(self, label: str, roll: Roll) -> tuple[int, ...]:
        """It outlasts an undo, so that nobody can draw until they like the sample."""
        undone = self._session.book.undone
        starts = (step for step in undone if (step.name, step.roll) == (label, roll.fingerprint))
        return next((step.seed for step in starts), (secrets.randbits(32),))

    def _next_page(
        self, now: Progress, ticked: Sequence[str], unticked: Sequence[str]
    ) -> ProofPage:
        def places(paths: Sequence[str]) -> list[int]:
            return now.roll.places[
                [self._session.book.locator.at(p).rows[0] for p in paths]
            ].tolist()

        proof, standing = now.proof, now.standing.after(places(ticked), places(unticked))
        count = n_likely(GROUP_SIZE, proof.recent_members(standing) if proof.pages else GROUP_SIZE)
        likely = self._finding.likeliest(standing.name, count, (ticked, unticked)) if count else []
        return proof.next_page(standing, places(likely), GROUP_SIZE)
