"""The measurements and the proofs, as they follow from the steps."""

from collections.abc import Sequence
from functools import cached_property

from cssc.answers.book import AnswerBook
from cssc.answers.steps import Step
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import Catalog
from cssc.measures.measurement import Measurement, from_lines
from cssc.measures.proof import Proof, Roll, Standing
from cssc.measures.tag_measurement import TagMeasurement


def measurements_in(book: AnswerBook) -> list[Measurement]:
    """Those of classes or those of tags, whichever the data set has now. The latest is last."""
    by_id: dict[str, Measurement] = {}
    for step in book.journal.of_measures:
        if step.sample and bool(step.name) == book.tables.has_tags:
            is_ours = book.journal.is_ours(step)
            for earlier in by_id.values() if is_ours else ():
                earlier.is_given_up = not earlier.is_finished
            sample = list(zip(book.journal.paths_of(step), step.sample.labels, strict=False))
            facts = from_lines(step.sample.result), step.sample.n_predicted, sample, str(step.date)
            by_id[step.id] = (
                TagMeasurement(*facts, id=step.id, tag=step.name, n_tagged=step.sample.n_tagged)
                if step.name
                else Measurement(*facts, id=step.id)
            )
            by_id[step.id].is_ours = is_ours
        elif step.kind == "check" and (running := by_id.get(step.of)):
            # The line of an earlier page may be damaged.
            paths, due = book.journal.paths_of(step), running.sample[len(running.right) :]
            if paths == [path for path, _ in due[: len(paths)]]:
                running.right += [number not in step.unticked for number in range(len(paths))]
        elif step.kind == "give up" and step.of in by_id:
            by_id[step.of].is_given_up = True
        elif step.kind in ("rename", "merge"):
            is_merge = step.kind == "merge"
            ended = step.name if is_merge else step.new_name
            by_id = {key: kept for key, kept in by_id.items() if kept.tag != ended}
            for kept in by_id.values():
                kept.rename(step.name, step.new_name, is_merge)
    return list(by_id.values())


def proofs_in(steps: Sequence[Step]) -> dict[str, Proof]:
    """The last of each class, whether or not it still holds."""
    by_class: dict[str, Proof] = {}
    for step in steps:
        if step.kind == "start proof" and step.page:
            number = by_class[step.name].number + 1 if step.name in by_class else 1
            by_class[step.name] = Proof(
                step.roll, step.seed, number, step.id, [step.page], step.date
            )
        elif step.page and step.name in by_class and by_class[step.name].id == step.of:
            by_class[step.name].pages.append(step.page)
            by_class[step.name].last_checked = step.date
        elif step.kind in ("rename", "merge"):
            proof = by_class.pop(step.name, None)
            if step.kind == "rename":
                by_class.pop(step.new_name, None)
            if proof := by_class.get(step.new_name, proof):
                proof.is_merged |= step.kind == "merge"
                by_class[step.new_name] = proof
    return by_class


class Rolls:
    """A proof that was begun on windows stays one about windows."""

    def __init__(self, listed: Catalog) -> None:
        self._listed, self.of_results = listed, Roll(listed)

    @cached_property
    def _of_windows(self) -> Roll:
        return Roll(self._listed, of_windows=True)

    def of(self, proof: Proof) -> Roll | None:
        """None if it has ended."""
        if proof.is_merged:
            return None
        if proof.fingerprint == self.of_results.fingerprint:
            return self.of_results
        return self._of_windows if proof.fingerprint == self._of_windows.fingerprint else None


def sentences(steps: Sequence[Step], evidence: Evidence, listed: Catalog) -> list[str]:
    """Of the proofs that still hold, and have got past their first page."""
    if not (proofs := proofs_in(steps)):
        return []
    rolls = Rolls(listed)
    return [
        f"{proof.sentence(Standing.of(name, evidence, roll))} Last checked on {proof.last_checked}."
        for name, proof in sorted(proofs.items())
        if len(proof.pages) > 1 and name in evidence.class_counts and (roll := rolls.of(proof))
    ]
