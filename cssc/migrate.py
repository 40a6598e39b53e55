"""Every old stored format, brought to today's when it is opened. No other module knows one.

Each step is safe to repeat after a kill. docs/development.md lists today's formats. An old version
that only lacks a field needs no step, since the field takes its default. These are such:

- run.json 1 has no options of a review, and 2 no list of the files that `cssc apply` was given.
- answered/ 1 has neither class folders nor a log.
- predicted/ 1 has no tags, groups or levels of keywords.
- A ledger of version 1 has no original's path, and one of 2 no digest of a converted copy.
- The XMP note 2 has the user's keywords, the deleted ones and our repeated ones in one list.
- A sorter up to version 3 has neither a scene nor the blocks' weights.
- A pack or vocabulary of version 1 has no checksum in its name, and known.csv 1 has more columns.
"""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cssc.catalog.digests import read_digests
from cssc.catalog.names import tags_in
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.support.endings import is_raw
from cssc.support.errors import DamagedError
from cssc.support.files import (
    OWN_FOLDER,
    file_digest,
    json_bytes,
    read_columns,
    read_json,
    signature,
    write_bytes,
    write_json,
)
from cssc.support.formulas import unescaped
from cssc.support.packs import PackFolder
from cssc.support.progress import log, track
from cssc.support.sheets import LOG_FILE, log_beside

_OF_THE_PAGE = "review.json", "proofs.json", "thresholds.json", "measurements.json"
_QUESTIONS = "pair", "group", "overview", "find", "prove", "skip", "skip group", "look", "keep"
_RENAMING = re.compile(r"“(.*)” (renamed to|merged into) “(.*)”")
_TICKED, _UNTICKED = re.compile(r"[\d,]+ items? as “(.*?)”"), re.compile(r" as not “(.*)”$")
_KEY = re.compile(r"[0-9a-f]{32}")
_OLDEST_DECODER = 6
"""That of the last release. What an older one cached is extracted again."""
_PREVIEWS_AT_ONCE = 2000
_XMP_LISTS = ("Xmp.dc.subject", "Xmp.lr.hierarchicalSubject", "Xmp.digiKam.TagsList")


def results_folder(folder: Path) -> None:
    hidden = folder / OWN_FOLDER
    _published_files(folder)
    _owner(hidden)
    _verdicts(hidden)
    _sorter_in_plan(hidden)


def _published_files(folder: Path) -> None:
    """One file had the signatures of all results. Now each has a list of digests."""
    if (record := folder / OWN_FOLDER / "published.json").exists():
        for name, then in read_json(record, default={}).get("files", {}).items():
            path = folder / name
            if path.is_file() and signature(path.stat()).split(":")[:2] == then.split(":")[:2]:
                write_json(folder / OWN_FOLDER / "written" / name, [file_digest(path)])
        record.unlink()


def _owner(hidden: Path) -> None:
    """The hidden folder was a project, whose config.yaml named the last data set."""
    try:
        datasets = yaml.safe_load((hidden / "config.yaml").read_bytes())["datasets"]
        ((name, settings),) = datasets.items()
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return
    steps = read_json(hidden / "review.json", default={}).get("steps", [])
    answered = {path for step in steps for path in step["paths"]}
    known = read_digests(hidden / "features/sets" / name / "known.csv")
    files = {path: rest for path, *rest in known if path in answered}
    write_json(hidden / "owner.json", {"source": settings["path"], "files": files})
    (hidden / "config.yaml").unlink()


def _verdicts(hidden: Path) -> None:
    """All that was kept of the predictions: each file's class, and whether it was sure."""
    old, journal = hidden / "verdicts.json", hidden / "review.json"
    if plain := read_json(old, default={}):
        items, labels, sure = zip(*plain["files"], strict=True) if plain["files"] else ((), (), ())
        numbers = {name: number for number, name in enumerate(sorted(set(labels) - {""}))}
        has_steps = read_json(journal, default={}).get("steps")
        is_outdated = has_steps and journal.stat().st_mtime > old.stat().st_mtime
        # The journal's digest stands in for those of the answers, which were not kept.
        record = {
            "source": plain["source"],
            "made_from": {str(journal.absolute()): "" if is_outdated else file_digest(journal)},
            "catalog": Catalog.of(Item(*item) for item in items).plain(),
            "predictions": {
                "paths": [item[0] for item in items],
                "classes": list(numbers),
                "predicted": [numbers.get(label, -1) for label in labels],
                "confidence": list(map(float, sure)),
                "given": [False] * len(items),
            },
        }
        write_bytes(hidden / "predicted/000000-0.json.gz", gzip.compress(json_bytes(record)))
    old.unlink(missing_ok=True)


def _sorter_in_plan(hidden: Path) -> None:
    """The options were not kept. Only the last plan shows that there was a sorter, not which."""
    plans = sorted(hidden.glob("features/sets/*/plan.json"), key=lambda plan: plan.stat().st_mtime)
    if (
        plans
        and (plans[-1].parent / "manifest.csv").exists()
        and not (hidden / "run.json").exists()
    ):
        space = read_json(plans[-1], default={}).get("space", {})
        if space.get("scalings") or space.get("columns"):
            write_json(hidden / "run.json", {"source": "", "has_sorter": True})


class Present(NamedTuple):
    """What the importer must know of the data set as it is now."""

    labels: Mapping[str, str]
    different: Mapping[tuple[str, ...], Sequence[str]]
    """By their paths as typed, the present items that pairs.csv calls different."""
    renamed: Callable[[str], str]
    """A name after the renames that the log has already."""
    key_letters: int


class OldStep(NamedTuple):
    """For the log, with paths for items. `of` among its facts is a place in the list of steps."""

    kind: Any
    time: datetime
    paths: Sequence[str] = ()
    facts: Mapping[str, Any] = {}
    yes: Mapping[str, Sequence[str]] = {}
    no: Mapping[str, Sequence[str]] = {}


class OldAnswers(NamedTuple):
    summary: str
    identity: str
    """Empty if they are those of a results folder."""
    steps: Callable[[Present], list[OldStep]]


def has_old_answers(folder: Path) -> bool:
    return any((folder / OWN_FOLDER / name).exists() for name in _OF_THE_PAGE)


def old_answers(folder: Path, label_tables: Sequence[Path]) -> Iterator[OldAnswers]:
    """The page wrote its answers into the user's tables, and the rest into five files.

    They are read once for each results folder, and none is deleted.

    - review.json has the steps, with each changed row's text and cells before and after, and the
      unticked items. Version 2 has only the rows' text, and version 1 only the earlier answer.
    - measurements.json has the last finished sample, or that of each tag, and any later one.
      Version 2 has no tags, and version 1 does not say whether a sample was given up.
    - proofs.json has the seed, and each page's items by their place in the order of contents.
    - thresholds.json has each change of a threshold, in order.
    - .labels.csv.unfinished has the rows of an answer that was going into both tables.
    """
    if has_old_answers(folder):
        summary = "the unticks, measurements, proofs and thresholds of an earlier release"
        yield OldAnswers(summary, "", partial(_page_steps, folder / OWN_FOLDER))
    for table in map(Path.resolve, label_tables):
        if (half := table.with_name(f".{table.name}.unfinished")).exists():
            summary = "the answers that an earlier release was saving when it was killed"
            yield OldAnswers(summary, file_digest(half), partial(_unfinished_step, half))


def _page_steps(hidden: Path, present: Present) -> list[OldStep]:
    files = [hidden / name for name in _OF_THE_PAGE]
    journal, proofs, thresholds = (read_json(file, default={}) for file in files[:3])
    measurements = read_json(files[3], default=[])
    for file, content in zip(files, (journal, proofs, thresholds, measurements), strict=True):
        if file.exists() and not content:
            log.warning("%s is damaged, so what it held is left out. The tables stand", file)
    time = datetime.fromtimestamp(max(f.stat().st_mtime for f in files if f.exists()), UTC)
    names = _OldNames(journal.get("steps", []), present)
    steps = [new for number in range(len(names.steps)) for new in _question(number, names, time)]
    if journal.get("naming"):
        steps.append(OldStep("look", time, facts={"is_naming": True}))
    for name, threshold in dict(thresholds.get("changes", [])).items():
        if (name := name if name in names.classes else present.renamed(name)) and 0 < threshold < 1:
            steps.append(OldStep("threshold", time, facts={"name": name, "threshold": threshold}))
    for measurement in measurements:
        steps += _measurement(measurement, names, len(steps))
    starts = [n for n, step in enumerate(names.steps) if step["action"] == "start proof"]
    for number, (proof, start) in enumerate(zip(proofs.get("proofs", []), starts, strict=False)):
        if name := names.now(names.steps[start]["proposed"], start):
            steps += _proof(proof, name, (proofs["seed"], number), len(steps))
    return steps


class _OldNames:
    """Only a step's summary says which class it was about, and what was renamed."""

    def __init__(self, steps: list[dict[str, Any]], present: Present) -> None:
        self.steps, self.present = steps, present
        self.classes = {tag for name in present.labels.values() for tag in tags_in(name)}
        said = (
            (number, _RENAMING.fullmatch(s.get("summary", ""))) for number, s in enumerate(steps)
        )
        self._renames = [(number, match[1], match[2], match[3]) for number, match in said if match]
        self._by_hand = cache(self._renamed_by_hand)
        self.pairs_of: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for paths in present.different:
            for path in paths:
                self.pairs_of[path].append(paths)

    def now(self, name: str, since: int) -> str:
        """Empty after a merge, when "not this class" says nothing any more."""
        for number, old, how, new in self._renames:
            if number > since and how == "merged into" and name in (old, new):
                return ""
            name = new if number > since and name == old else name
        name = name if name in self.classes else self.present.renamed(name)
        return name if name in self.classes or not name else self._by_hand(name)

    def was_corrected(self, path: str, since: int) -> bool:
        return any(s["action"] == "label" and path in s["paths"] for s in self.steps[since:])

    def _renamed_by_hand(self, name: str) -> str:
        """All that the page called so has one other name in the table, and not from the page."""
        named = set[str]()
        for step in self.steps:
            if (match := _TICKED.match(step.get("summary", ""))) and match[1] == name:
                named |= {*step["paths"]} - {*step.get("unticked", ())}
            elif step["action"] == "label":
                named -= {*step["paths"]}
        fates = [self.present.labels[path] for path in named if path in self.present.labels]
        return fates[0] if len(fates) > 1 and len({*fates}) == 1 else name


def _question(number: int, names: _OldNames, time: datetime) -> Iterator[OldStep]:
    """What the model asked, what was skipped, seen or kept, and the unticks among the pairs."""
    step = names.steps[number]
    kind, paths = step["action"], step["paths"]
    if kind not in _QUESTIONS:
        return
    unticked, no, replaced = step.get("unticked", []), defaultdict(list), []
    edits = step.get("edits") or [] if kind != "pair" else []
    given = {edit[4].get("path"): edit[4].get("label") for edit in edits if edit[4:]}
    for typed in (pair for edit in edits for pair in _pairs_in(edit, names)):
        ends = names.present.different[typed]
        first = int(bool(unticked) and typed[0] not in unticked)
        if len(ends) == 2:  # Else a file is away, and the row waits as it is.
            said = _UNTICKED.search(step["summary"])
            example = given.get(typed[1 - first]) or names.present.labels.get(ends[1 - first], "")
            name = names.now(said[1] if said else example, number)
            if (
                name
                and name not in names.classes
                and not names.was_corrected(typed[1 - first], number)
            ):
                continue  # Its class may have a new name, which the pair follows better.
            if name and names.present.labels.get(ends[first]) != name:
                no[name].append(ends[first])
            replaced.append(typed)
    asked = step.get("proposed", step.get("previous", "")) if kind != "pair" else ""
    facts = {
        "name": asked and names.now(asked, number),
        "unticked": unticked,
        "replaces": (*replaced,),
    }
    aside = {"skip": paths[:1], "skip group": paths}.get(kind, [])
    yield OldStep(kind, time, paths, facts | {"aside": aside}, no=no)


def _pairs_in(edit: Sequence[Any], names: _OldNames) -> set[tuple[str, ...]]:
    """An edit has its row's text, in the file's delimiter."""
    rows = (csv.reader([edit[2]], delimiter=sign) for sign in ",;\t|" if edit[0] == "pairs.csv")
    cells = {unescaped(cell.strip()) for row in rows for cell in next(row, [])}
    return {pair for cell in cells for pair in names.pairs_of.get(cell, ()) if cells >= {*pair}}


def _measurement(old: dict[str, Any], names: _OldNames, place: int) -> list[OldStep]:
    time, then = datetime.fromisoformat(old["date"]).astimezone(), old.get("tag", "")
    if not (tag := then if not then or then in names.classes else names.now(then, -1)) and then:
        return []
    paths, labels = ([drawn[column] for drawn in old["sample"]] for column in (0, 1))
    sample = {
        "labels": [tag if label == then else label for label in labels],
        "n_predicted": old["n_predicted"],
        "n_tagged": old.get("n_tagged", 0),
        "result": {
            key[: names.present.key_letters] if _KEY.fullmatch(key) else key: (
                tag if label == then else label
            )
            for key, label in old["classes"].items()
        },
    }
    wrong = [path for path, is_right in zip(paths, old["right"], strict=False) if not is_right]
    return [
        OldStep("measure", time, paths, {"name": tag, "sample": sample}),
        OldStep("check", time, paths[: len(old["right"])], {"of": place, "unticked": wrong}),
        *[OldStep("give up", time, facts={"of": place})] * old.get("is_given_up", False),
    ]


def _proof(old: dict[str, Any], name: str, seed: tuple[int, int], place: int) -> list[OldStep]:
    time = datetime.fromisoformat(old["date"]).astimezone()
    first, *later = (
        {key: page[key] for key in ("earlier", "likely", "drawn")} for page in old["pages"]
    )
    start = {"name": name, "roll": old["fingerprint"], "seed": seed, "page": first}
    pages = ({"name": name, "of": place, "page": page} for page in later)
    return [
        OldStep("start proof", time, facts=start),
        *(OldStep("prove", time, facts=p) for p in pages),
    ]


def _unfinished_step(file: Path, present: Present) -> list[OldStep]:
    """Half of a group's answer may be in the tables. They are only read, so it is completed."""
    rows = [edit[4] for edit in read_json(file, default=[])]
    if not (pairs := [(row["a"], row["b"]) for row in rows if "relation" in row]):
        return []
    yes, no, labels = defaultdict(list), defaultdict(list), dict(present.labels)
    for row in (row for row in rows if "label" in row):
        span = f"#t={row['start']},{row['end']}" if row.get("end") else ""
        yes[row["label"]].append(row["path"] + span)
        labels[row["path"] + span] = row["label"]
    for path, example in (pair for pair in pairs if pair[1] in labels):
        no[labels[example]].append(path)
    paths = [path for said in (yes, no) for listed in said.values() for path in listed]
    time = datetime.fromtimestamp(file.stat().st_mtime, UTC)
    return [OldStep("group", time, paths, {"replaces": (*pairs,)}, yes, no)]


def edition(plain: dict[str, Any], file: Path) -> dict[str, Any]:
    """Up to format 2 there was no time, and no log, so that any log is newer."""
    if plain.get("format", 1) < 3:
        results, plain["time"] = file.parents[2], file.stat().st_mtime
        folders = Path(plain["source"]), results, *results.glob("answers/*/")
        logs = [*(f / LOG_FILE for f in folders), *map(log_beside, map(Path, plain["made_from"]))]
        plain["made_from"] |= dict.fromkeys(map(str, logs), "")
    if plain.get("format", 1) < 4:
        plain |= {"copies": _listed_copies(plain, file.parents[2]), "answered": []}
    return plain


def _listed_copies(edition: dict[str, Any], results: Path) -> list[list[str]]:
    """Up to format 3 they were only in near_duplicates.csv."""
    columns, groups = edition["catalog"]["columns"], dict[str, list[str]]()
    keys = dict(zip(columns["file"], columns.get("content", ()), strict=False))
    with suppress(OSError, DamagedError):
        for group, path in read_columns(results / "near_duplicates.csv", ("group", "path")):
            groups.setdefault(group, []).extend(filter(None, [keys.get(path)]))
    return [group for group in groups.values() if len(group) > 1]


def earlier_previews(present: PackFolder) -> list[Path]:
    """The folders of earlier decoders. A content that left before an upgrade has only those."""
    return sorted(set(present.folder.parent.glob("previews-*")) - {present.folder})


def decoded_files(present: PackFolder, catalog: Catalog, source: Path) -> None:
    """Keep what an earlier decoder cached, for all files but those that now decode differently.

    An item's preview says which decoder gave its features, so it is the last thing to move.
    """
    decodes_anew = cache(partial(_decodes_anew, source))  # A recording has many windows.
    for folder in earlier_previews(present):
        previews, revision = PackFolder(folder), int(folder.name.partition("-")[2])
        rows = {key: row for row, key in enumerate(catalog.keys) if key}
        earlier = sorted(rows.keys() - previews.lacking(rows.keys()))
        checked = track(earlier, "checking the cached features")
        files = ((key, catalog[rows[key]]) for key in checked)
        changed = {key for key, item in files if decodes_anew(item.file, item.kind, revision)}
        for pattern in ("*-1.*", "subjects-*", "animations-*") if changed else ():
            for values in folder.parent.glob(pattern):
                PackFolder(values).remove(changed)
        for start in range(0, len(earlier), _PREVIEWS_AT_ONCE):
            kept = set(earlier[start : start + _PREVIEWS_AT_ONCE]) - changed
            present.add(dict(previews.read(kept)))
        previews.remove(set(earlier))


def sorter(about: dict[str, Any], arrays: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Format 1 had no windows, and up to format 2 a model had its name of the first caches.

    Up to format 4 there were no tags, so a class could have their separator in its name.
    Up to format 5 only tags could be denied, and not beside a complete list of them.
    Up to format 6 a scene had no crowd, and neither patches nor a fit were kept.
    """
    if about["format"] < 5:
        about["labels"] = [label.replace(";", ",") for label in about["labels"]]
    (about["space"]["encoder"] or {}).pop("earlier_identity", None)
    if about["format"] < 6:
        about["tags"] = bool(about.get("lacks"))
        about["lacks"] = [(row, tags or [], tags is None) for row, tags in about.get("lacks", [])]
    if about["format"] < 7:
        about |= {"background": "", "false_alarms": None, "with_patches": []}
        no_crowd = {"scene_crowd_keys": "scene_keys", "scene_crowd": "scene_kinds"}
        arrays |= {new: arrays[like][:0] for new, like in no_crowd.items() if like in arrays}
    return {"links": [], "window": 0, "thresholds": {}} | about, arrays


def xmp_note(data: Any, texts: Callable[[Any, str], list[str]]) -> dict[str, list[str]]:
    """Takes out the lists of our keywords, whose names some readers took for the fields' own."""
    keys = {field: f"Xmp.cssc.{field.rpartition('.')[2]}" for field in _XMP_LISTS}
    present = [key for key in keys.values() if key in data]
    added = {field: texts(data, key) for field, key in keys.items() if present}
    for key in present:
        del data[key]
    return added


def _decodes_anew(source: Path, file: str, kind: str, revision: int) -> bool:
    from cssc.media.images import pillow_misreads  # Only such a cache needs the decoders here.

    if revision < _OLDEST_DECODER or kind == CLIP or is_raw(file):
        return revision < _OLDEST_DECODER
    try:
        with (source / file).open("rb") as stored:
            return pillow_misreads(stored)
    except OSError:
        return True
