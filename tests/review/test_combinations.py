"""Random steps through the page and the commands, beside a plain model of what was said.

For a long run, give the number of walks in CSSC_WALKS, and any --hypothesis-seed.
"""

import csv
import os
import random
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import LOG, predictions, read_rows, write_photo, write_recording
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image
from review.clients import post, settled
from review.said import N_WINDOWS, Said

import cssc
from benchmarks.raw_files import write_dng
from cssc.drivers.export import export_results
from cssc.drivers.folder import opened
from cssc.outputs.exports.selection import SUSPECT
from cssc.review import measuring, proving
from cssc.review.app import create_app
from cssc.review.feed import complete_stage
from cssc.review.jobs import Jobs
from cssc.review.session import Session
from cssc.review.views import Views

IN_FOLDERS = {"a/first.png": "a", "b/second.png": "b"}
LOOSE = ["p0.png", "p1.png", "p2.png", "shot.png"]
CLIPS = ["c0.mp4", "c1.mp4"]
OFTEN = [*IN_FOLDERS, *LOOSE, *CLIPS]
FILES = [*OFTEN, *(f"crowd{number}.png" for number in range(22))]
"""The crowd gives a proof a second page."""
NAMES, FILE = st.sampled_from("abcd"), st.sampled_from(OFTEN)
WINDOW = st.none() | st.integers(0, N_WINDOWS - 1)
N_WALKS = int(os.environ.get("CSSC_WALKS", 0))


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    root = tmp_path_factory.mktemp("start")
    for number, file in enumerate(FILES):
        if file in CLIPS:
            write_recording(root / "in" / file, "rrssgg", number)
        else:
            write_photo(root / "in" / file, ("across", "down")[number % 2], number)
    shot = Image.open(root / "in/shot.png")
    shot.save(root / "in/shot.jpg")
    (root / "in/shot.png").unlink()
    write_dng(root / "in/shot.dng", np.asarray(shot), np.asarray(shot))
    cssc.classify(root / "in", root / "out", features="lbp", cores=1)
    return root


class Walk(RuleBasedStateMachine):
    def __init__(self, start, has_tags):
        super().__init__()
        self.root, self.has_tags = Path(tempfile.mkdtemp()), has_tags
        self.folder, self.out = (shutil.copytree(start / n, self.root / n) for n in ("in", "out"))
        self.paths = {file: file.replace("shot.png", "shot.jpg") for file in FILES}
        self.away, self.table = {}, {}
        self.events = [(False, [("state", f, None, name, True)]) for f, name in IN_FOLDERS.items()]
        """Each with whether it is a step, which can be undone."""
        self.session, self.log, self.table_text = None, b"", None
        self.restart()

    def teardown(self):
        self.session.close()
        shutil.rmtree(self.root)

    @property
    def said(self):
        return Said(FILES, self.has_tags, [event for _, step in self.events for event in step])

    @property
    def names(self):
        return sorted(self.said.names(self.paths))

    def a_name(self, number):
        return self.names[number % len(self.names)]

    def get(self, route, **query):
        settled(self.client)
        return self.client.get(f"/api/{route}", query_string=query).json

    def act(self, action, items=(), value=None, events=(), **more):
        reply = post(self.client, action, items, value, **more)
        assert reply.status_code == 200, reply.json
        self.events.append((True, list(events)))

    def id_of(self, file, window=None):
        span = "" if window is None else f"#t={2 * window},{2 * window + 2}"
        return self.session.ids[self.paths[file] + span]

    def file_at(self, path):
        return next(file for file, now in self.paths.items() if now == path)

    def notice_files(self):
        self.session.offer(complete_stage(self.session.dataset.listed_anew(), 1))

    @rule()
    def restart(self):
        if self.session:
            self.session.close()
        options = {"features": "lbp", "tags": self.has_tags, "folder_labels": True}
        with opened(self.folder, self.out, **options) as dataset:
            self.session = Session(dataset)
        self.views = Views(self.session, Jobs(self.session, 1))
        self.client = create_app(self.views).test_client()
        self.notice_files()

    @rule(name=NAMES, ticks=st.dictionaries(FILE, st.tuples(WINDOW, st.booleans()), max_size=4))
    def tick_and_untick(self, name, ticks):
        ticks = [(f, w if f in CLIPS else None, has) for f, (w, has) in ticks.items()]
        if ticks := [tick for tick in ticks if tick[0] in self.paths]:
            yes, no = ([self.id_of(f, w) for f, w, has in ticks if has is x] for x in (True, False))
            events = [("state", file, window, name, has) for file, window, has in ticks]
            self.act("group", yes + no, name, events, ticked=yes, unticked=no)

    @rule(file=FILE, name=NAMES)
    def correct_on_the_page(self, file, name):
        if file in self.paths:
            self.act("label", [self.id_of(file)], name, [("state", file, None, name, True)])

    @rule(file=FILE, name=NAMES, in_raw_row=st.booleans())
    def correct_the_predictions(self, file, name, in_raw_row):
        if file not in self.paths or not self.is_written:
            return
        rows, path = predictions(self.out), self.paths[file]
        row = rows[path.replace(".jpg", ".dng") if in_raw_row else path]
        before, row["label"] = row["label"], name
        if before == name:
            return
        with (self.out / "predictions.csv").open("w", newline="") as table:
            csv.writer(table).writerows([list(row), *(line.values() for line in rows.values())])
        events = [("state", file, None, name, True)] * (name not in (self.said.given(file) or ()))
        events += [("state", file, None, before, False)] * bool(self.has_tags and before)
        self.exported(corrected=(file, name))  # Before the page has taken it.
        self.events.append((True, events))

    @precondition(lambda self: self.names)
    @rule(old=st.integers(0, 3), new=NAMES)
    def rename_or_merge(self, old, new):
        if (old := self.a_name(old)) != new:
            self.act(
                "rename", value=new, name=old, events=[("rename", old, new, new in self.names)]
            )

    @precondition(lambda self: any(is_step for is_step, _ in self.events))
    @rule()
    def undo(self):
        assert post(self.client, "undo").status_code == 200
        del self.events[max(n for n, (is_step, _) in enumerate(self.events) if is_step)]

    @rule(file=st.sampled_from(LOOSE), name=NAMES)
    def edit_labels_by_hand(self, file, name):
        """Once a file, since no one can tell that a row was changed and changed back."""
        renamed = [event[1] for _, step in self.events for event in step if event[0] == "rename"]
        if file in self.paths and file not in self.table and name not in renamed:
            self.table[file] = f"{self.paths[file]},{name}\n"
            self.table_text = "path,label\n" + "".join(self.table.values())
            (self.folder / "labels.csv").write_text(self.table_text)
            self.events.append((False, [("listed", file, name)]))

    @rule(file=st.sampled_from([*LOOSE, *CLIPS]), is_removed=st.booleans())
    def move_remove_or_put_back(self, file, is_removed):
        if file in self.away:
            source, path = self.root, self.away.pop(file)
        else:
            source, path = self.folder, self.paths.pop(file)
        is_removed &= source == self.folder
        (self.away if is_removed else self.paths)[file] = f"m{path}"
        for old in source.glob(f"{Path(path).stem}.*"):
            old.rename((self.root if is_removed else self.folder) / f"m{old.name}")
        self.notice_files()

    @precondition(lambda self: self.names)
    @rule(name=st.integers(0, 3), value=st.sampled_from([0.1, 0.9]))
    def move_a_threshold(self, name, value):
        if self.said.thresholds.get(name := self.a_name(name)) != value:
            self.act("threshold", value=value, proposed=name, events=[("threshold", name, value)])

    @precondition(lambda self: self.names)
    @rule(name=st.integers(0, 3), n_wrong=st.integers(0, 2))
    def measure(self, name, n_wrong):
        tag = self.a_name(name) * self.has_tags
        if (measurement := self.get("measurement"))["running"]:
            return self.act("abandon")
        is_open = any(self.said.has(file, tag) is None for file in self.paths)
        if measurement["obstacle"] or not is_open:
            return None
        self.act("measure", value=4, proposed=tag)
        page = self.get("measurement")["page"]
        assert {item["path"] for item in page} <= {*self.paths.values()}
        shown = [item["id"] for item in page]
        events = [("check", tag, len(shown), len(shown[:n_wrong]))]
        return self.act("check", shown, events=events, unticked=shown[:n_wrong])

    @precondition(lambda self: self.names)
    @rule(name=st.integers(0, 3), n_ticked=st.integers(0, 2))
    def prove(self, name, n_ticked):
        proof = self.get("proof", of=(name := self.a_name(name)))
        if not proof["isStarted"]:
            self.act("start-proof", value=name, events=[("proof", name, {*self.paths})])
        elif items := proof["items"]:
            ticks = [(item, n < n_ticked) for n, item in enumerate(items) if not item["given"]]
            yes, no = ([item["id"] for item, has in ticks if has is x] for x in (True, False))
            events = [("state", self.file_at(item["path"]), None, name, has) for item, has in ticks]
            shown = [item["id"] for item in items]
            self.act("prove", shown, events=events, proposed=name, ticked=yes, unticked=no)

    @invariant()
    def all_agree(self):
        state, said = settled(self.client), self.said
        assert (state["problem"], state["failure"], state["classes"]) == ("", "", self.names)
        n_steps = sum(is_step for is_step, _ in self.events)
        assert (state["lastStep"] or {"number": 0})["number"] == n_steps
        assert state["thresholds"] == said.thresholds
        self.check_measures(said)
        shown = self.shown(said)
        self.views.jobs.write_results(self.views.version())
        problem, self.views.jobs.problem = self.views.jobs.problem, ""
        self.is_written = not problem
        assert not problem or "only one class" in problem or not self.names, problem
        if self.is_written:
            self.check_files(said, shown)
            self.check_export(shown)
        log = (self.folder / LOG).read_bytes() if n_steps or self.log else b""
        assert log.startswith(self.log)
        self.log = log
        assert not self.table or (self.folder / "labels.csv").read_text() == self.table_text

    def check_measures(self, said):
        for name in self.names:
            proof, verdicts = self.get("proof", of=name), [said.has(f, name) for f in self.paths]
            assert proof["isStarted"] == (said.proofs.get(name) == {*self.paths})
            assert (proof["found"], proof["unchecked"]) == tuple(map(verdicts.count, (True, None)))
            assert ("Every item is checked" in proof["sentence"]) == (None not in verdicts)
        latest = self.get("measurement")["latest"]
        assert bool(latest) == bool(said.checks)
        if latest:
            _, n_checked, n_wrong = max(said.checks.values())
            assert f" {n_checked} " in latest["method"]
            assert f"and {n_wrong} found wrong" in latest["method"]

    def shown(self, said):
        """By path, each of the page's names with whether it is given, and whether it is sure."""
        shown = {path: {} for path in self.paths.values()}
        assert {item["path"] for item in self.get("members", count=99)["items"]} == shown.keys()
        for name in self.names:
            for item in self.get("members", name=name, count=99)["items"]:
                shown[item["path"]][name] = item["given"], not item["doubtful"]
        for file, path in self.paths.items():
            given = {name for name, (is_given, _) in shown[path].items() if is_given}
            assert said.given(file) in (given, None), (file, shown[path])
            assert False not in [said.has(file, name) for name in shown[path]], (file, shown[path])
        return shown | {p.replace(".jpg", ".dng"): shown[p] for p in shown if p.endswith(".jpg")}

    def check_files(self, said, shown):
        written = {path: {} for path in predictions(self.out)}
        for row in read_rows(self.out / ("tags.csv" if self.has_tags else "predictions.csv")):
            if name := row.get("tag") or row["label"]:
                written[row["path"]][name] = (
                    row["source"] == "given",
                    float(row["confidence"]) >= 0.7,
                )
        assert written == shown
        table = self.out / "answers.csv"
        rows = {tuple(row.values())[:3] for row in read_rows(table)} if table.exists() else set()
        assert {row for row in rows if row[0].endswith((".png", ".jpg"))} == {
            (path, name, answer)
            for file, path in self.paths.items()
            for answer in ("yes", "no") * (file not in CLIPS)
            for name in getattr(said.parts[file][0], answer)
        }

    def exported(self, corrected=None):
        export_results(self.out, self.root / "set", xmp=False)
        found = {(path.name, path.parent.name) for path in self.root.glob("set/*/*")}
        if corrected:
            name = Path(self.paths[corrected[0]]).name
            assert {(name, corrected[1]), (name.replace(".jpg", ".dng"), corrected[1])} <= found
        return found

    def check_export(self, shown):
        found, table = self.exported(), self.root / "set/left_out.csv"
        left_out = read_rows(table) if table.exists() else []
        suspects = {row["path"] for row in left_out if row["reason"] == SUSPECT}
        for path, names in shown.items():
            sure = {name for name, (_, is_sure) in names.items() if is_sure}
            if path in suspects:
                assert any(is_given for is_given, _ in names.values()), path
                sure = set()
            assert {name for file, name in found if file == Path(path).name} == sure, path
        shutil.rmtree(self.root / "set")


@pytest.mark.parametrize("has_tags", [False, True])
def test_the_page_the_files_and_the_exports_agree_with_what_was_said(start, has_tags, monkeypatch):
    monkeypatch.setattr(proving, "secrets", SimpleNamespace(randbits=lambda _: 0))
    monkeypatch.setattr(measuring, "random", SimpleNamespace(Random=lambda: random.Random(0)))
    run_state_machine_as_test(
        lambda: Walk(start, has_tags),
        settings=settings(
            max_examples=N_WALKS or 2,
            stateful_step_count=40 if N_WALKS else 20,
            derandomize=not N_WALKS,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
