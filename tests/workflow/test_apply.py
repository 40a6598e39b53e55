import io
import json
import shutil
import zipfile

import numpy as np
import pytest
from helpers import cssc as command
from helpers import predictions, read_rows, snakemake, write_photo, write_photos

import cssc
from cssc.catalog.evidence import Evidence, Pair
from cssc.catalog.labels import Label
from cssc.features import sorter as sorters
from cssc.features.sorter_file import read_sorter


def next_month(folder, n_each=4):
    for kind in ("across", "down"):
        for number in range(n_each):
            write_photo(folder / f"{kind}{number}.png", kind, 100 + number)
    return folder


def are_right(labels):
    return bool(labels) and all(label and path.startswith(label) for path, label in labels.items())


@pytest.fixture(scope="module")
def sorter(tmp_path_factory):
    """Of a folder that is gone, with its results."""
    root = tmp_path_factory.mktemp("first")
    folder = write_photos(root / "private photos")
    (folder / "pairs.csv").write_text("a,b,relation\nacross5.png,down5.png,different\n")
    cssc.classify(folder, root / "out", features="sift,lbp")
    (root / "out/sorter.npz").rename(root / "sorter.npz")
    shutil.rmtree(folder)
    shutil.rmtree(root / "out")
    return root / "sorter.npz"


def test_a_sorter_holds_no_path_picture_or_pickle(sorter):
    content = sorter.read_bytes()
    assert not any(part in content for part in (b"private", b".png", b"\xff\xd8\xff\xe0"))
    arrays = np.load(sorter, allow_pickle=False)
    assert all(arrays[name].dtype.kind in "fuib" for name in arrays)
    assert len(read_sorter(sorter).evidence.pairs) == 1


def test_another_folder_is_sorted_and_passes_the_teaching_on(sorter, tmp_path):
    folder = next_month(tmp_path / "new")
    (folder / "labels.csv").write_text("path,label\ndown0.png,down\n")
    command("apply", sorter, folder, "--out", tmp_path / "out")
    rows = predictions(tmp_path / "out")
    assert are_right({path: row["label"] for path, row in rows.items()})
    assert [path for path, row in rows.items() if row["source"] == "given"] == ["down0.png"]
    assert len(read_rows(tmp_path / "out/probabilities.csv")) == len(rows) == 8
    second = tmp_path / "out/sorter.npz"
    assert len(read_sorter(second).evidence.labels) == 7
    alone = write_photo(tmp_path / "one/across.png", "across", 500).parent
    assert are_right(cssc.classify(alone, tmp_path / "out2", sorter=second).labels())
    with pytest.raises(cssc.UserError, match="would replace"):
        cssc.classify(folder, tmp_path / "out", sorter=second)


def test_a_known_photo_keeps_its_label_unless_the_new_folder_corrects_it(sorter, tmp_path):
    folder = next_month(tmp_path / "new")
    for number in (0, 1):
        write_photo(folder / f"old{number}.png", "down", number)
    (folder / "labels.csv").write_text("path,label\nold1.png,across\n")
    result = cssc.classify(folder, tmp_path / "out", sorter=sorter)
    given = {path: label for path, label, _, source in result.rows() if source == "given"}
    assert given == {"old0.png": "down", "old1.png": "across"}


def test_a_project_takes_a_sorter(sorter, tmp_path):
    next_month(tmp_path / "data/new")
    (tmp_path / "config.yaml").write_text(
        json.dumps({"datasets": {"new": {"sorter": str(sorter)}}})
    )
    snakemake(tmp_path)
    assert are_right({p: row["label"] for p, row in predictions(tmp_path / "results/new").items()})


def write_table(path, columns, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [columns, *rows]))
    return path


def test_a_table_is_matched_by_its_columns_and_strangers_are_set_apart(sorter, tmp_path):
    rng, centres = np.random.default_rng(0), {"a": (9, 0, 0), "b": (0, 9, 0), "c": (0, 0, 9)}

    def rows(kinds, n_labelled):
        return [
            (f"{kind}{n}", kind * (n < n_labelled), *rng.normal(centres[kind], 0.5))
            for kind in kinds
            for n in range(30)
        ]

    first = write_table(tmp_path / "1.csv", ["id", "label", "x", "y", "z"], rows("ab", 5))
    cssc.classify(first, tmp_path / "first")
    first = tmp_path / "first/sorter.npz"
    new = write_table(
        tmp_path / "2.csv", ["z", "y", "x", "label", "id"], [r[::-1] for r in rows("abc", 0)]
    )
    labels = cssc.classify(new, tmp_path / "out", sorter=first).labels()
    assert np.mean([label == name[0].strip("c") for name, label in labels.items()]) > 0.95
    write_table(new, ["id", "label", "x", "y", "w"], rows("ab", 0))
    with pytest.raises(cssc.UserError, match="it lacks 'z', and it adds 'w'"):
        cssc.classify(new, tmp_path / "out", sorter=first)
    with pytest.raises(cssc.UserError, match="not a feature table"):
        cssc.classify(new, tmp_path / "out", sorter=sorter)


def rewritten(sorter, path, change):
    arrays = dict(np.load(sorter))
    about = json.loads(arrays["about"].tobytes())
    change(about, arrays)
    np.savez(path, **arrays | {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)})
    return path


def name_a_function(about, _):
    space = about["space"]
    space["descriptors"]["os:getcwd"] = space["descriptors"].pop("lbp") | {"name": "os:getcwd"}
    space["scalings"]["os:getcwd"] = space["scalings"].pop("lbp")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda about, _: about.update(format=99), "newer cssc"),
        (lambda about, _: about["labels"].pop(), "damaged"),
        (lambda about, _: about["pairs"].append([0, 999, "same"]), "damaged"),
        (lambda _, arrays: arrays.update(rows=arrays["rows"].astype(object)), "damaged"),
        (
            lambda about, _: about["space"]["descriptors"]["lbp"].update(version=0),
            "another version",
        ),
        (name_a_function, "If you have and trust it"),
    ],
)
def test_a_sorter_that_cannot_be_used_is_refused(sorter, photos, tmp_path, change, message):
    with pytest.raises(cssc.UserError, match=message):
        cssc.classify(
            photos, tmp_path / "out", sorter=rewritten(sorter, tmp_path / "s.npz", change)
        )


def test_a_sorter_in_format_1_gives_the_same_result(sorter, photos, tmp_path):
    def as_format_1(about, arrays):
        for name in [name for name in arrays if name.startswith("frozen.")]:
            del arrays[name]
        about.update(format=1)
        del about["links"], about["window"]
        for descriptor in about["space"]["descriptors"].values():
            del descriptor["like_version"]

    sorters = sorter, rewritten(sorter, tmp_path / "s.npz", as_format_1)
    new, old = (cssc.classify(photos, tmp_path / "out", sorter=sorter) for sorter in sorters)
    assert old.labels() == new.labels()
    assert old.confidence == pytest.approx(new.confidence, abs=0.02)  # Its rows have fewer digits.


def test_other_files_and_other_features_are_refused(sorter, photos, tmp_path):
    empty = io.BytesIO()
    zipfile.ZipFile(empty, "w").close()
    for content in (b"", sorter.read_bytes()[:-100], empty.getvalue()):
        (tmp_path / "s.npz").write_bytes(content)
        with pytest.raises(cssc.UserError, match="damaged, or is not"):
            cssc.classify(photos, tmp_path / "out", sorter=tmp_path / "s.npz")
    with pytest.raises(cssc.UserError, match=r"is a folder: give .*sorter\.npz"):
        cssc.classify(photos, tmp_path / "out", sorter=sorter.parent)
    with pytest.raises(cssc.UserError, match="features are sift, lbp"):
        cssc.classify(photos, tmp_path / "out", sorter=sorter, features="phog")


def test_a_large_sorter_is_cut_from_its_largest_class(monkeypatch):
    monkeypatch.setattr(sorters, "MAX_VALUES", 250)
    labels = ["many"] * 500 + ["few"] * 3 + [""] * 500
    rows = np.arange(len(labels))[:, None]
    said = {row: Label.of(name, None) for row, name in enumerate(labels) if name}
    evidence = Evidence(said, [Pair(1000, 501, "same", None)])
    whole = sorters.StoredSorter(None, {}, rows, [""] * len(rows), evidence)
    cut = whole.with_only(whole.rows_to_keep())
    assert cut.evidence.class_counts == {"many": 97, "few": 3}
    assert len(cut.rows) <= 250
    assert [cut.rows[[a, b], 0].tolist() for a, b, *_ in cut.evidence.pairs] == [[1000, 501]]
