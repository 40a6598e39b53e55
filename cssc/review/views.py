"""What the page is told, as plain values. All of it needs `with session.changed`."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from cssc.catalog.lookup import as_it_looks
from cssc.catalog.names import without_ending
from cssc.catalog.table import ROW
from cssc.files import digest, version_of
from cssc.measures.by_class import measured_by_class
from cssc.measures.measurement import checks_to_show, describe_latest
from cssc.outputs.proof_file import PROOFS
from cssc.review.jobs import Jobs
from cssc.review.session import Session
from cssc.review.tools import Tools
from cssc.run.classes import can_solve
from cssc.verdicts.thresholds import EVEN, STEPS, THRESHOLDS

_N_EXAMPLES = 4
_NO_MATCH = 3
_NO_ANSWERS = ("skip", "skip group", "give up", "look", "start proof", "threshold")


class _Verdict(NamedTuple):
    """They sort with the least sure first, and the given last."""

    given: bool
    confidence: float
    path: str
    label: str


@dataclass(frozen=True)
class Views:
    session: Session
    tools: Tools
    jobs: Jobs

    def version(self) -> str:
        """Of all that the written results depend on."""
        checks = [(own.sample[:1], own.right) for own in self.tools.measuring.measurements]
        record, folder = self.session.record, self.session.dataset.places.folder
        others = (
            [version_of(folder / own) for own in (PROOFS, THRESHOLDS)],
            sorted(record.journal.kept),
        )
        return digest(record.versions, checks, others, self.jobs.n_listings)

    def state(self) -> dict[str, Any]:
        session, jobs = self.session, self.jobs
        dataset, steps, stage = session.dataset, session.record.journal.steps, session.stage
        pairs, classes = session.pairs(), session.classes
        n_ready = max(jobs.n_extracted, len(stage.features.rows) if stage else 0)
        is_complete = bool(stage and stage.is_complete)
        return {
            "title": dataset.title,
            "classes": classes,
            "canSolve": session.can_solve,
            "closed": dataset.options.closed,
            "tags": dataset.has_tags,
            "naming": session.record.journal.naming,
            "solving": session.is_solving,
            "solves": session.n_solves,
            "extraction": None if is_complete else [n_ready, len(dataset.catalog.usable_rows)],
            "nSuspects": len(self.suspects()),
            "nItems": len(session.advice.result.paths) if session.advice else 0,
            "hasBoxes": bool(stage and stage.has_boxes),
            "hasRecordings": bool(stage and stage.recordings),
            "group": self._group(),
            "pair": self.described(pairs[0] if pairs else ()),
            "upcoming": self.described(pairs[1] if len(pairs) > 1 else ()),
            "answers": sum(step.action not in _NO_ANSWERS for step in steps),
            "lastStep": {
                "number": len(steps),
                "summary": session.record.journal.summary_of_undo(),
                "action": steps[-1].action,
                "label": steps[-1].proposed,
            }
            if steps
            else None,
            "progress": self._estimates(),
            "results": {
                "writing": jobs.is_writing,
                "written": jobs.written is not None,
                "current": jobs.written == self.version(),
                "folder": dataset.results.as_posix(),
            },
            "problem": session.record.problem or jobs.problem,
            "failure": session.failure or ("" if stage else jobs.problem),
        }

    def measurement(self) -> dict[str, Any]:
        session, measuring = self.session, self.tools.measuring
        advice, running, page = session.advice, measuring.running, measuring.page()
        complete = advice if advice and advice.stage.is_complete else None
        latest = describe_latest(measuring.measurements, complete.classes) if complete else None
        finished = [own for own in measuring.measurements if own.is_finished]
        last = finished[-1] if latest and not running else None
        checked = zip(last.sample, last.right, strict=True) if last else ()
        paths, tag = [path for path, _ in page], own.tag if (own := running or last) else ""
        items = self._as_left("check", paths) if session.are_present(paths) else []
        return {
            "obstacle": measuring.obstacle(),
            "sizes": {percent: checks_to_show(percent / 100) for percent in (90, 95, 99)},
            "predicted": complete.result.given.count(False) if complete else 0,
            "tag": tag,
            "running": [len(running.right), len(running.sample)] if running and complete else None,
            "page": [item | {"label": own} for item, (_, own) in zip(items, page, strict=False)],
            "latest": latest,
            "byClass": list(self._measured_by_class().items()),
            "wrong": [
                self.describe(p, tag)
                for (p, _), right in checked
                if not right and session.are_present([p])
            ],
        }

    def class_list(self) -> list[dict[str, Any]]:
        """The items of no named class come last, under the empty name."""
        verdicts = [own for path in self._paths() for own in self._verdicts(path)]
        sizes = Counter(own.label for own in verdicts)
        doubtful = Counter(own.label for own in verdicts if self._is_doubtful(own))
        names = [*sorted(self.session.classes, key=str.casefold), *([""] if sizes[""] else [])]
        measured, advice = self._measured_by_class(), self.session.advice
        measurements = self.tools.measuring.measurements
        latest = {own.tag: own for own in measurements if own.is_finished}
        since = {
            tag: own.since(advice.classes) for tag, own in latest.items() if advice and measured
        }
        thresholds = self.session.dataset.thresholds()
        return [
            {
                "name": name,
                "size": sizes[name],
                "doubtful": doubtful[name],
                "measured": measured.get(name),
                "since": since.get(name, since.get("")),
                "threshold": _around(thresholds.get(name, EVEN)),
            }
            for name in names
        ]

    def suspects(self) -> list[tuple[str, str, float]]:
        """Each path, the class that the model prefers, and its score; without those dealt with."""
        if not (advice := self.session.advice):
            return []
        found, record = advice.result, self.session.record
        kept = record.journal.kept if found.suspect_labels else set()
        suspects = zip(
            found.suspect_labels, found.suspect_classes, found.suspect_scores, strict=True
        )
        return [
            (path, found.class_name(instead), score)
            for row, instead, score in suspects
            if record.has(path := found.paths[row], said := found.class_name(found.predicted[row]))
            and (path, said) not in kept
        ]

    def examples(self, label: str, shown: Container[str] = ()) -> list[dict[str, Any]]:
        paths = (
            (own for own in self.session.record.members(label) if own not in shown) if label else ()
        )
        return self.described(
            islice((p for p in paths if self.session.are_present([p])), _N_EXAMPLES)
        )

    def members(self, name: str | None, search: str, doubtful: bool, count: int) -> dict[str, Any]:
        """Of one class or, without a name, of all. An exact match comes first."""
        wanted = as_it_looks(search).strip("\"'").replace("\\", "/").casefold()
        ranked = (
            (_distance(wanted, own.path), own)
            for own in self._all_of(name)
            if not doubtful or self._is_doubtful(own)
        )
        found = [own for distance, own in sorted(r for r in ranked if r[0] < _NO_MATCH)]
        items = [self.describe(own.path, name) for own in found[:count]]
        return {"size": len(found), "items": items}

    def described(self, paths: Iterable[str]) -> list[dict[str, Any]]:
        return list(map(self.describe, paths))

    def describe(self, path: str, tag: str | None = None) -> dict[str, Any]:
        """With a tag, by that alone."""
        item_id, verdict = self.session.ids[path], self._verdict(path, tag)
        item = self.session.items[item_id]
        more = {"id": item_id, "kind": item.kind, "picture": item.kind != ROW, "span": item.span}
        more |= {"burst": self._burst_of(path)}
        return verdict._asdict() | more | {"box": item.box, "doubtful": self._is_doubtful(verdict)}

    def _burst_of(self, path: str) -> int | None:
        """A number that its frames share."""
        if not (stage := self.session.stage) or not stage.bursts:
            return None
        return stage.bursts.get(stage.features.catalog.rows.get(path, -1), [None])[0]

    def _measured_by_class(self) -> dict[str, dict[str, str]]:
        advice, measurements = self.session.advice, self.tools.measuring.measurements
        if not (advice and advice.stage.is_complete and measurements):
            return {}
        return measured_by_class(measurements, advice.result, advice.classes)

    def _as_left(self, action: str, paths: Sequence[str], label: str = "") -> list[dict[str, Any]]:
        unticked = self.session.record.journal.unticked_on(action, paths, label)
        return [self.describe(path, label) | {"unticked": path in unticked} for path in paths]

    def _verdicts(self, path: str) -> list[_Verdict]:
        """Its class or its tags, or else one without a name. An answer counts at once."""
        advice, label = self.session.advice, self.session.record.labels.get(path)
        found = [_Verdict(True, 1.0, path, name) for name in label.tags] if label else []
        if label and label.lacks is None:
            return found or [_Verdict(True, 1.0, path, "")]
        if not advice or (row := advice.result.row_of.get(path)) is None:
            return found or [_Verdict(False, 0.0, path, "")]
        result = advice.result
        for own in result.said_of(row):
            if not label or label.has(result.classes[own.number]) is None:
                found.append(
                    _Verdict(own.is_given, own.confidence, path, result.classes[own.number])
                )
        return found or [_Verdict(False, result.confidence[row], path, "")]

    def _verdict(self, path: str, tag: str | None = None) -> _Verdict:
        """All its tags together are as sure as the least sure of them."""
        found = self._verdicts(path)
        if not self.session.dataset.has_tags:
            return found[0]
        if tag is None:
            return min(found)._replace(label="; ".join(sorted(own.label for own in found)))
        lacking = _Verdict(self.session.record.has(path, tag) is False, 0.0, path, "")
        return next((own for own in found if own.label == tag), lacking)

    def _all_of(self, name: str | None) -> Iterator[_Verdict]:
        if name is None:
            return map(self._verdict, self._paths())
        return (own for path in self._paths() for own in self._verdicts(path) if own.label == name)

    def _paths(self) -> Sequence[str]:
        return advice.result.paths if (advice := self.session.advice) else ()

    def _is_doubtful(self, verdict: _Verdict) -> bool:
        return bool(verdict.label) and verdict.confidence < self.session.dataset.options.doubt_below

    def _group(self) -> dict[str, Any] | None:
        if not (groups := self.session.groups()):
            return None
        group = groups[0]
        return {
            "label": group.label,
            "items": self._as_left("group", group.paths, group.label),
            "examples": self.examples(group.label, group.paths),
            "upcoming": self.described(path for later in groups[1:2] for path in later.paths),
        }

    def _estimates(self) -> dict[str, float] | None:
        """The model's own, over the unlabelled items."""
        advice, dataset = self.session.advice, self.session.dataset
        if not advice or not can_solve(dataset, advice.result.classes):
            return None
        if (wrong := advice.result.expected_error) is None:
            return None
        return {
            "wrong": wrong,
            "doubtful": len(advice.result.doubtful),
            "unnamed": advice.result.predicted.count(-1),
        }


def _around(threshold: float) -> list[float | None]:
    """With the next lower and higher steps, where there are any."""
    lower, higher = (
        [own for own in STEPS if own < threshold],
        [own for own in STEPS if own > threshold],
    )
    return [max(lower, default=None), threshold, min(higher, default=None)]


def _distance(wanted: str, path: str) -> int:
    """A pasted path may have any root in front."""
    if not wanted or f"/{wanted}".endswith(f"/{(path := as_it_looks(path).casefold())}"):
        return 0
    if any(f"/{own}".endswith(f"/{wanted}") for own in (path, without_ending(path))):
        return 1
    return 2 if wanted in path else _NO_MATCH
