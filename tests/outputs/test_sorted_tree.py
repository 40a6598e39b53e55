import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cssc.catalog.digests import with_digests
from cssc.catalog.listing import list_folder
from cssc.outputs.sorted_tree import sort_items
from cssc.support.errors import UserError
from cssc.support.files import read_json, write_json
from cssc.verdicts.predictions import Predictions

PATHS = ["b.jpg", "x/a.jpg", "y/a.jpg"]


def make(folder, mark=""):
    for path in PATHS:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(mark + path)
    return folder


def sort(source, out, predicted=(1, 0, 0), copies=True, classes=("cat", "dog")):
    """Returns each file's folder and text."""
    items = with_digests(list_folder(source), source, out / "known.csv")
    n, tree = len(items), out / "sorted"
    confidence = [0.5 if item.id == "b.jpg" else 1 for item in items]
    result = Predictions(
        [i.id for i in items], list(classes), [*predicted, *[0] * n][:n], confidence, [False] * n
    )
    sort_items(result, items, source, tree, copies)
    return sorted(
        (f.parent.relative_to(tree).as_posix(), f.read_text()) for f in tree.rglob("*.jpg")
    )


def texts(folder):
    return {file.read_text() for file in folder.rglob("*.jpg") if not file.is_symlink()}


@pytest.fixture
def source(tmp_path):
    return make(tmp_path / "in")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


SORTED = [("_doubtful/dog", "b.jpg"), ("cat", "x/a.jpg"), ("cat", "y/a.jpg")]
either_way = pytest.mark.parametrize("copies", [False, True])


@either_way
def test_the_tree_follows_the_predictions(source, out, copies):
    assert sort(source, out, copies=copies) == SORTED
    assert sort(source, out, (-1, 1, 1), not copies) == [
        ("_doubtful/_unreached", "b.jpg"),
        ("dog", "x/a.jpg"),
        ("dog", "y/a.jpg"),
    ]


@either_way
def test_the_tree_follows_a_move_another_folder_and_a_replacement(source, out, copies, tmp_path):
    sort(source, out, copies=copies)
    source = source.rename(tmp_path / "moved")
    assert sort(source, out, copies=copies) == SORTED
    other = sort(make(tmp_path / "other", "B "), out, (0, 1, 0), copies)
    assert [text[0] for _, text in other] == ["B"] * 3
    assert sort(source, out, copies=copies) == SORTED
    assert not (out / "kept").exists()
    (source / "b.jpg").write_text("replaced")
    assert sort(source, out, copies=copies) == [("_doubtful/dog", "replaced"), *SORTED[1:]]
    assert texts(out / "kept") == ({"b.jpg"} if copies else set())


def test_what_may_be_the_only_copy_stays_and_a_line_says_so(source, out, caplog):
    sort(source, out)
    (out / "sorted/cat/a.jpg").write_text("retouched")
    (out / "sorted/cat/mine.jpg").write_text("mine")
    (source / "b.jpg").unlink()
    assert {text for _, text in sort(source, out, (1, 1))} >= {"retouched", "mine", "b.jpg"}
    assert "2 files in" in caplog.text


@pytest.mark.parametrize("way", ["itself", "part", "linked folder", "linked file"])
def test_a_tree_is_never_sorted_into_itself(source, out, way, tmp_path):
    sort(source, out)
    shutil.rmtree(source)
    source.mkdir()
    if way == "linked folder":
        (source / "cat").symlink_to(out / "sorted/cat")
    if way == "linked file":
        (source / "a.jpg").symlink_to(out / "sorted/cat/a.jpg")
    with pytest.raises(UserError, match="would rearrange"):
        sort(
            {"itself": out / "sorted", "part": out / "sorted/cat"}.get(way, source),
            out,
            copies=False,
        )
    assert texts(out / "sorted") == set(PATHS)


ACTS = st.tuples(
    st.sampled_from(["copies", "links", "delete", "replace", "edit a copy", "cut the ledger"]),
    st.sampled_from("AB"),
    st.integers(0, 2),
)


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ACTS, min_size=3, max_size=9))
def test_no_sequence_of_runs_and_edits_loses_a_file(tmp_path_factory, acts):
    root = tmp_path_factory.mktemp("acts")
    sources, out = {name: make(root / name, name) for name in "AB"}, root / "out"
    for step, (act, name, number) in enumerate([("copies", "A", 0), *acts]):
        original = sources[name] / PATHS[number]
        copies = [path for path in sorted(out.rglob("*.jpg")) if not path.is_symlink()]
        if act in ("copies", "links"):
            before = texts(root)
            sort(sources[name], out, (number % 2, number // 2), act == "copies")
            assert texts(root) == before
        elif act == "delete":
            original.unlink(missing_ok=True)
        elif act == "replace":
            original.write_text(f"new {step}")
        elif act == "edit a copy" and copies:
            copies[number % len(copies)].write_text(f"edit {step:03}")
        elif act == "cut the ledger":
            (out / "sorted/.cssc/ledger.json").write_text("{")


@either_way
@pytest.mark.parametrize("ledger", ["cut", "format 1"])
def test_a_damaged_or_older_ledger_still_clears_up(source, out, copies, ledger):
    sort(source, out, (0, 1, 1), copies)
    path = out / "sorted/.cssc/ledger.json"
    write_json(path, {place: entry[:2] for place, entry in read_json(path).items()})
    if ledger == "cut":
        path.write_bytes(path.read_bytes()[:20])
    assert sort(source, out, copies=copies) == SORTED


def test_without_the_right_to_link_it_copies(source, out, monkeypatch, caplog):
    def refuse(*_):
        raise OSError(22, "A required privilege is not held by the client")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    assert sort(source, out, copies=False) == SORTED
    assert "so it gets copies" in caplog.text


@pytest.mark.parametrize("classes", [("../../up", ".."), ("Cat", "cat"), ("NUL", "con")])
def test_a_class_has_a_folder_of_its_own_on_every_system(source, out, classes, tmp_path):
    folders = {folder.lower() for folder, _ in sort(source, out, (0, 0, 1), classes=classes)}
    assert len(folders - {"nul", "con"}) == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]
