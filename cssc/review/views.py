"""What the page is told, as plain values. All of it needs `with session.changed`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from cssc.datasets.items import ROW
from cssc.datasets.lookup import as_it_looks
from cssc.files import digest
from cssc.reports.measurement import checks_to_show, describe_latest
from cssc.review.jobs import Jobs
from cssc.review.measuring import Measuring
from cssc.review.session import Session

_N_EXAMPLES, _N_TO_NAME = 4, 12


class _Verdict(NamedTuple):
    """They sort with the least sure first, and the given last."""

    given: bool
    confidence: float
    path: str
    label: str


@dataclass(frozen=True)
class Views:
    session: Session
    measuring: Measuring
    jobs: Jobs

    def version(self) -> str:
        """Of all that the written results depend on."""
        checks = [(own.sample[:1], own.right) for own in self.measuring.measurements]
        return digest(self.session.record.versions, checks)

    def state(self) -> dict[str, Any]:
        session, jobs = self.session, self.jobs
        dataset, steps, stage = session.dataset, session.record.journal.steps, session.stage
        pairs, classes = session.pairs(), session.classes
        can_solve = dataset.can_solve(classes)
        questions = self._questions(pairs, can_solve)
        n_ready = max(jobs.n_extracted, len(stage.ready) if stage else 0)
        is_complete = bool(stage and stage.is_complete)
        return {
            "title": dataset.title,
            "doubtBelow": dataset.doubt_below,
            "classes": classes,
            "canSolve": can_solve,
            "closed": dataset.closed,
            "naming": session.record.journal.naming,
            "solving": session.is_solving,
            "solves": session.n_solves,
            "extraction": None if is_complete else [n_ready, sum(i.usable for i in dataset.items)],
            "group": self._group(),
            "pair": self.described(pairs[0] if pairs else ()),
            "question": self.described(questions[0]),
            "upcoming": self.described(questions[1]),
            "answers": sum("skip" not in step.action for step in steps),
            "canUndo": bool(steps),
            "lastStep": {
                "number": len(steps),
                "summary": steps[-1].summary,
                "action": steps[-1].action,
            }
            if steps
            else None,
            "progress": self._estimates(),
            "results": {
                "writing": jobs.is_writing,
                "written": jobs.written is not None,
                "current": jobs.written == self.version(),
                "folder": dataset.destination.as_posix(),
            },
            "problem": session.record.problem or session.failure or jobs.problem,
        }

    def measurement(self) -> dict[str, Any]:
        session, measuring = self.session, self.measuring
        advice, running, page = session.advice, measuring.running, measuring.page()
        complete = advice if advice and advice.stage.is_complete else None
        latest = describe_latest(measuring.measurements, complete.classes) if complete else None
        last = measuring.measurements[-1] if latest and not running else None
        checked = zip(last.sample, last.right, strict=True) if last else ()
        present = all(path in session.ids for path, _ in page)
        return {
            "obstacle": measuring.obstacle(),
            "sizes": {percent: checks_to_show(percent / 100) for percent in (90, 95, 99)},
            "predicted": complete.result.given.count(False) if complete else 0,
            "running": [len(running.right), len(running.sample)] if running and complete else None,
            "page": [self.describe(p) | {"label": own} for p, own in page] if present else [],
            "latest": latest,
            "wrong": self.described(
                p for (p, _), right in checked if not right and p in session.ids
            ),
        }

    def class_list(self) -> list[dict[str, Any]]:
        """The items of no named class come last, under the empty name."""
        verdicts = list(self._verdicts())
        sizes = Counter(own.label for own in verdicts)
        doubtful = Counter(own.label for own in verdicts if self._is_doubtful(own))
        names = [*sorted(self.session.classes, key=str.casefold), *([""] if sizes[""] else [])]
        return [{"name": name, "size": sizes[name], "doubtful": doubtful[name]} for name in names]

    def members(self, name: str | None, search: str, doubtful: bool, count: int) -> dict[str, Any]:
        """Of one class or, without a name, of all. A pasted path may have any root in front."""
        wanted = as_it_looks(search).strip("\"'").replace("\\", "/").casefold()
        found = sorted(
            own
            for own in self._verdicts()
            if name in (None, own.label)
            and (not doubtful or self._is_doubtful(own))
            and (
                not wanted
                or wanted in (path := as_it_looks(own.path).casefold())
                or wanted.endswith(f"/{path}")
            )
        )
        return {"size": len(found), "items": self.described(own.path for own in found[:count])}

    def described(self, paths: Iterable[str]) -> list[dict[str, Any]]:
        return list(map(self.describe, paths))

    def describe(self, path: str) -> dict[str, Any]:
        item_id, verdict = self.session.ids[path], self._verdict(path)
        item = self.session.items[item_id]
        more = {"id": item_id, "kind": item.kind, "picture": item.kind != ROW, "span": item.span}
        return verdict._asdict() | more | {"doubtful": self._is_doubtful(verdict)}

    def _verdict(self, path: str) -> _Verdict:
        """A label counts at once, before the solver has heard of it."""
        advice = self.session.advice
        if label := self.session.record.answers.labels.get(path):
            return _Verdict(True, 1.0, path, label)
        if not advice or (row := advice.rows.get(path)) is None:
            return _Verdict(False, 0.0, path, "")
        result = advice.result
        label = result.class_name(result.predicted[row])
        return _Verdict(result.given[row], result.confidence[row], path, label)

    def _verdicts(self) -> Iterator[_Verdict]:
        advice = self.session.advice
        return map(self._verdict, advice.result.paths if advice else ())

    def _is_doubtful(self, verdict: _Verdict) -> bool:
        return bool(verdict.label) and verdict.confidence < self.session.dataset.doubt_below

    def _group(self) -> dict[str, Any] | None:
        if not (groups := self.session.groups()):
            return None
        group, ids = groups[0], self.session.ids
        labels = self.session.record.answers.labels.items() if group.label else ()
        examples = (
            p for p, own in labels if own == group.label and p in ids and p not in group.paths
        )
        return {
            "label": group.label,
            "items": self.described(group.paths),
            "examples": self.described(islice(examples, _N_EXAMPLES)),
            "upcoming": [ids[path] for later in groups[1:2] for path in later.paths],
        }

    def _questions(self, pairs: list[tuple[str, str]], can_solve: bool) -> list[tuple[str, ...]]:
        """For a client that takes one question at a time: single items to name, and then pairs."""
        session, journal = self.session, self.session.record.journal
        queue: list[tuple[str, ...]] = list(pairs)
        n_named = sum(step.action == "label" for step in journal.steps)
        if not can_solve or (journal.naming and n_named < _N_TO_NAME):
            done = journal.skipped | session.record.answers.labels.keys()
            paths = [
                *(group.paths[0] for group in session.groups()),
                *islice(session.ids, len(done) + 2),
            ]
            queue = [(path,) for path in dict.fromkeys(paths) if path not in done]
        return [*queue, (), ()]

    def _estimates(self) -> dict[str, float] | None:
        """The model's own, over the unlabelled items."""
        advice, dataset = self.session.advice, self.session.dataset
        if not advice or not dataset.can_solve(advice.result.classes):
            return None
        if (wrong := advice.result.expected_error) is None:
            return None
        return {
            "wrong": wrong,
            "doubtful": advice.n_doubtful,
            "unnamed": advice.result.predicted.count(-1),
        }
