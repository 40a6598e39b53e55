"""What the page is told, as plain values. All of it needs `with session.changed`."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from cssc.catalog.lookup import without_accents
from cssc.catalog.names import without_ending
from cssc.catalog.table import ROW
from cssc.measures.by_class import measured_by_class
from cssc.measures.measurement import checks_to_show, describe_latest, latest_of
from cssc.review.finding import Finding
from cssc.review.jobs import Jobs
from cssc.review.measuring import Measuring
from cssc.review.proving import Proving
from cssc.review.session import Session
from cssc.run.classes import can_solve
from cssc.support.files import digest
from cssc.verdicts.rows import with_answers
from cssc.verdicts.thresholds import STEPS

_N_EXAMPLES = 4
_NO_MATCH = 3
_N_UNDONE_SEARCHED = 100


class _Tile(NamedTuple):
    """They sort with the least sure first, and the given last."""

    given: bool
    confidence: float
    path: str
    label: str


class Views:
    def __init__(self, session: Session, jobs: Jobs) -> None:
        self.session, self.jobs = session, jobs
        self.measuring, self.finding = Measuring(session), Finding(session)
        self.proving = Proving(session, self.finding)

    def version(self) -> str:
        """Of all that the written results depend on."""
        return digest(self.session.book.version, self.jobs.n_listings)

    def state(self) -> dict[str, Any]:
        session, jobs = self.session, self.jobs
        dataset, journal, stage = session.dataset, session.book.journal, session.stage
        steps = journal.undoable
        pairs, classes = session.pairs(), session.classes
        n_ready = max(jobs.n_extracted, len(stage.features.rows) if stage else 0)
        is_complete = bool(stage and stage.is_complete)
        return {
            "title": dataset.title,
            "classes": classes,
            "canSolve": session.can_solve,
            "closed": dataset.options.closed,
            "tags": dataset.has_tags,
            "naming": journal.is_naming,
            "solving": session.is_solving,
            "solves": session.n_solves,
            "extraction": None if is_complete else [n_ready, len(dataset.catalog.usable_rows)],
            "nSuspects": len(self.suspects()),
            "nItems": len(self._paths()),
            "hasBoxes": bool(stage and stage.has_boxes),
            "hasRecordings": bool(stage and stage.recordings),
            "group": self._group(),
            "pair": self.described(pairs[0] if pairs else ()),
            "upcoming": self.described(pairs[1] if len(pairs) > 1 else ()),
            "answers": journal.n_answers,
            "thresholds": session.thresholds,
            "thresholdSteps": STEPS,
            "lastStep": {
                "number": len(steps),
                "summary": steps[-1].summary,
                "action": steps[-1].kind,
                "label": steps[-1].name,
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
            "problem": session.problem or jobs.problem,
            "failure": session.failure or ("" if stage else jobs.problem),
        }

    def measurement(self) -> dict[str, Any]:
        session, measuring = self.session, self.measuring
        advice, running, page = session.advice, measuring.running, measuring.page()
        complete = advice if advice and advice.stage.is_complete else None
        latest = describe_latest(measuring.measurements, complete.rows) if complete else None
        last = (
            latest_of(measuring.measurements, complete.rows) if complete and not running else None
        )
        checked = zip(last.sample, last.right, strict=True) if last else ()
        paths, tag = (
            [path for path, _ in page],
            measurement.tag if (measurement := running or last) else "",
        )
        items = self._as_left("check", paths) if session.are_present(paths) else []
        return {
            "obstacle": measuring.obstacle(),
            "sizes": {percent: checks_to_show(percent / 100) for percent in (90, 95, 99)},
            "predicted": complete.rows.predictions.given.count(False) if complete else 0,
            "tag": tag,
            "running": [len(running.right), len(running.sample)] if running and complete else None,
            "page": [
                item | {"label": label} for item, (_, label) in zip(items, page, strict=False)
            ],
            "latest": latest,
            "byClass": list(self._measured_by_class().items()),
            "wrong": [
                # With a tag, what the check showed is the opposite of what it was about.
                self.describe(p, tag) | {"hasTag": not label}
                for (p, label), right in checked
                if not right and session.are_present([p])
            ],
        }

    def class_list(self) -> list[dict[str, Any]]:
        """The items of no named class come last, under the empty name."""
        verdicts = [verdict for path in self._paths() for verdict in self._verdicts(path)]
        sizes = Counter(verdict.label for verdict in verdicts)
        doubtful = Counter(verdict.label for verdict in verdicts if self._is_doubtful(verdict))
        names = [*sorted(self.session.classes, key=str.casefold), *([""] if sizes[""] else [])]
        measured, advice = self._measured_by_class(), self.session.advice
        finished = (m for m in self.measuring.measurements if m.is_finished)
        latest = {m.tag: m for m in finished if advice and m.is_about(advice.rows)}
        since = {
            tag: measurement.since(advice.rows)
            for tag, measurement in latest.items()
            if advice and measured
        }
        return [
            {
                "name": name,
                "size": sizes[name],
                "doubtful": doubtful[name],
                "measured": measured.get(name),
                "since": since.get(name, since.get("")),
            }
            for name in names
        ]

    def suspects(self) -> list[tuple[str, str, float]]:
        """Each path, the class that the model prefers, and its score; without those dealt with."""
        if not (advice := self.session.advice):
            return []
        found, session, kept = advice.result, self.session, self.session.book.journal.kept
        suspects = zip(
            found.suspect_labels, found.suspect_classes, found.suspect_scores, strict=True
        )
        return [
            (path, found.class_name(instead), score)
            for row, instead, score in suspects
            if session.has(path := found.paths[row], said := found.class_name(found.predicted[row]))
            and (path, said) not in kept
        ]

    def examples(self, label: str, shown: Container[str] = ()) -> list[dict[str, Any]]:
        session, ids = self.session, self.session.book.tables.catalog.ids
        labels = session.book.known.labels.items() if label else ()
        paths = (ids[row] for row, said in labels if label in said.name and ids[row] not in shown)
        return self.described(islice((p for p in paths if session.has(p, label)), _N_EXAMPLES))

    def n_found(self, label: str) -> int:
        """A long clip counts once."""
        known, catalog = self.session.book.known, self.session.book.tables.catalog
        if not (catalog.is_by_file and catalog.has_windows):
            return known.class_counts[label]
        return len(
            {catalog.columns["file"][r] for r, said in known.labels.items() if said.has(label)}
        )

    def unticked_on(self, kind: str, paths: Sequence[str], label: str = "") -> set[str] | None:
        """On that page, if its answer was undone."""
        book = self.session.book
        for step in reversed(book.undone[-_N_UNDONE_SEARCHED:]):
            is_alike = (step.kind, step.name, len(step.shown)) == (kind, label, len(paths))
            if is_alike and {*(shown := book.journal.paths_of(step))} == {*paths}:
                return {shown[number] for number in step.unticked}
        return None

    def members(self, name: str | None, search: str, doubtful: bool, count: int) -> dict[str, Any]:
        """Of one class or, without a name, of all. An exact match comes first."""
        wanted = without_accents(search).strip("\"'").replace("\\", "/").casefold()
        ranked = (
            (_distance(wanted, verdict.path), verdict)
            for verdict in self._all_of(name)
            if not doubtful or self._is_doubtful(verdict)
        )
        found = [verdict for distance, verdict in sorted(r for r in ranked if r[0] < _NO_MATCH)]
        items = [self.describe(verdict.path, name) for verdict in found[:count]]
        return {"size": len(found), "items": items}

    def described(self, paths: Iterable[str]) -> list[dict[str, Any]]:
        return list(map(self.describe, paths))

    def describe(self, path: str, tag: str | None = None) -> dict[str, Any]:
        """With a tag, by that alone."""
        item_id, verdict = self.session.ids[path], self._verdict(path, tag)
        item = self.session.items[item_id]
        more = {"id": item_id, "kind": item.kind, "picture": item.kind != ROW, "span": item.span}
        # A long clip has no preview but its windows'.
        still = advice.rows.item_of(path) if (advice := self.session.advice) else path
        more |= {"burst": self._burst_of(path), "still": self.session.ids[still]}
        more |= {"box": item.box, "heat": item.heat}
        return verdict._asdict() | more | {"doubtful": self._is_doubtful(verdict)}

    def _burst_of(self, path: str) -> int | None:
        """A number that its frames share."""
        if not (stage := self.session.stage) or not stage.bursts:
            return None
        return stage.bursts.get(stage.features.catalog.rows.get(path, -1), [None])[0]

    def _measured_by_class(self) -> dict[str, dict[str, str]]:
        advice, measurements = self.session.advice, self.measuring.measurements
        if not (advice and advice.stage.is_complete and measurements):
            return {}
        return measured_by_class(measurements, advice.rows)

    def _as_left(self, action: str, paths: Sequence[str], label: str = "") -> list[dict[str, Any]]:
        unticked = self.unticked_on(action, paths, label) or ()
        return [self.describe(path, label) | {"unticked": path in unticked} for path in paths]

    def _verdicts(self, path: str) -> list[_Tile]:
        """Of a row of the results, or of a window."""
        found = None
        if advice := self.session.advice:
            is_row = path in advice.rows.predictions.row_of
            found = advice.rows.predictions if is_row else advice.result
        shown = with_answers(found, path, self.session.label_of(path))
        return [_Tile(given, confidence, path, label) for given, confidence, label in shown]

    def _verdict(self, path: str, tag: str | None = None) -> _Tile:
        """All its tags together are as sure as the least sure of them."""
        found = self._verdicts(path)
        if not self.session.dataset.has_tags:
            return found[0]
        if tag is None:
            return min(found)._replace(label="; ".join(sorted(verdict.label for verdict in found)))
        lacking = _Tile(self.session.has(path, tag) is False, 0.0, path, "")
        return next((verdict for verdict in found if verdict.label == tag), lacking)

    def _all_of(self, name: str | None) -> Iterator[_Tile]:
        if name is None:
            return map(self._verdict, self._paths())
        return (
            verdict
            for path in self._paths()
            for verdict in self._verdicts(path)
            if verdict.label == name
        )

    def _paths(self) -> Sequence[str]:
        return advice.rows.predictions.paths if (advice := self.session.advice) else ()

    def _is_doubtful(self, verdict: _Tile) -> bool:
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
        result = advice.rows.predictions
        return {
            "wrong": wrong,
            "doubtful": len(result.doubtful),
            "unnamed": result.predicted.count(-1),
        }


def _distance(wanted: str, path: str) -> int:
    """A pasted path may have any root in front."""
    if not wanted or f"/{wanted}".endswith(f"/{(path := without_accents(path).casefold())}"):
        return 0
    if any(f"/{spelling}".endswith(f"/{wanted}") for spelling in (path, without_ending(path))):
        return 1
    return 2 if wanted in path else _NO_MATCH
