"""Classes that a person changes in predictions.csv and predictions.xlsx."""

import csv
import shutil

import numpy as np
import openpyxl
import pytest
from helpers import predictions, read_rows, snakemake, stated
from review.clients import finish, ids, post, reviewing, settled, shown_classes

import cssc
from cssc.catalog.table import ROW, Catalog, Item
from cssc.corrections.finding import find_corrections
from cssc.drivers.export import export_results
from cssc.support.delivery import deliver
from cssc.support.files import csv_text
from cssc.verdicts.editions import Edition
from cssc.verdicts.predictions import COLUMNS, Predictions


@pytest.fixture
def out(photos, tmp_path):
    classify(photos, tmp_path / "out")
    return tmp_path / "out"


def classify(folder, out, **options):
    return cssc.classify(folder, out, features="lbp", cores=1, **options)


def correct(table, labels, rows=None):
    """As a spreadsheet saves it: sorted anew, with semicolons, and with a column of notes."""
    rows = sorted(rows or read_rows(table), key=lambda row: row["confidence"])
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, ["note", *COLUMNS], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"label": labels.get(row["path"], row["label"])} for row in rows)


def correct_workbook(file, labels):
    book = openpyxl.load_workbook(file)
    for path, label, *_ in book["predictions"].iter_rows():
        label.value = labels.get(path.value, label.value)
    book.save(file)


def test_both_tables_reach_the_export_and_the_next_run(photos, out, tmp_path):
    correct(out / "predictions.csv", {"down5.png": "Across", "down6.png": ""})
    correct_workbook(out / "predictions.xlsx", {"across5.png": "third"})
    (photos / "across5.png").rename(photos / "moved.png")
    export_results(out, tmp_path / "set", xmp=False)
    found = {path.name: path.parent.name for path in tmp_path.glob("set/*/*")}
    assert (found["down5.png"], found["moved.png"], found["down7.png"]) == (
        "across",
        "third",
        "down",
    )
    assert "down6.png" not in found

    classify(photos, out)
    assert stated(photos) == {"down5.png": "across", "down6.png": "other", "moved.png": "third"}
    assert predictions(out)["moved.png"]["source"] == "given"
    assert {path.name for path in out.glob("kept/*")} == {"predictions.csv", "predictions.xlsx"}


def test_a_table_that_stayed_open_during_a_run_gives_only_its_own_changes(photos, out):
    opened_rows = read_rows(out / "predictions.csv")
    (photos / "labels.csv").write_text("path,label\ndown5.png,third\n")
    classify(photos, out)
    correct(out / "predictions.csv", {"across5.png": "down"}, opened_rows)
    classify(photos, out)
    assert stated(photos) == {"across5.png": "down"}
    assert predictions(out)["down5.png"]["label"] == "third"


def test_corrections_that_disagree_stop_the_run_and_stay(photos, out):
    correct(out / "predictions.csv", {"down5.png": "x"})
    correct_workbook(out / "predictions.xlsx", {"down5.png": "y"})
    with pytest.raises(cssc.UserError, match=r"'x' in .*csv and to 'y' in .*xlsx"):
        classify(photos, out)
    (out / "predictions.xlsx").unlink()
    (photos / "labels.csv").write_text("path,label\ndown5.png,z\n")
    with pytest.raises(cssc.UserError, match="labelled 'z' since"):
        classify(photos, out)
    assert ";x;" in (out / "predictions.csv").read_text()


def test_corrections_are_not_for_another_folder_with_the_same_names(photos, out, tmp_path):
    correct(out / "predictions.csv", {"down5.png": "x"})
    other = shutil.copytree(photos, tmp_path / "other")
    (other / "down5.png").write_bytes((other / "down5.png").read_bytes() + b"\0")
    assert "x" not in classify(other, out).classes
    assert (out / "kept/predictions.csv").exists()


def test_the_page_takes_them_once_and_a_later_answer_wins(photos, out):
    with reviewing(photos, out) as client:
        correct(out / "predictions.csv", {"down5.png": "x", "down6.png": "x"})
        assert "predictions.csv" in settled(client)["lastStep"]["summary"]
        assert shown_classes(client)["down5.png"] == "x"
        post(client, "label", [ids(client)["down5.png"]], "down")
    with reviewing(photos, out) as client:
        assert not finish(client)["problem"]
    assert stated(photos) == {"down5.png": "down", "down6.png": "x"}


@pytest.mark.slow
def test_a_project_takes_them_too(tmp_path):
    (tmp_path / "data").mkdir()
    rows = np.random.default_rng(0).normal(size=12) + 9 * (np.arange(12) % 2)
    lines = (f"{n:03},{'ab'[n % 2] if n < 4 else ''},{x}\n" for n, x in enumerate(rows))
    (tmp_path / "data/set.csv").write_text("id,label,x\n" + "".join(lines))
    target, results = "results/set/predictions.csv", tmp_path / "results/set"
    snakemake(tmp_path, target)
    (tmp_path / target).write_text((tmp_path / target).read_text().replace("007,b", "7,c"))
    snakemake(tmp_path, target)
    assert [predictions(results)["007"][key] for key in ("label", "source")] == ["c", "given"]


def corrections_of(tmp_path, written, saved):
    """Each written class has three rows, and `saved` has the cells of all of them in turn."""
    paths = [f"é{row}" for row in range(3 * len(written))]
    numbers = [row // 3 for row in range(len(paths))]
    result = Predictions(paths, written, numbers, [0.9] * len(paths), [False] * len(paths))
    deliver(tmp_path / "predictions.csv", csv_text(COLUMNS, result.rows()))
    Edition(tmp_path, {}, Catalog.of(Item(path, ROW, "1") for path in paths), result).save(tmp_path)
    with (tmp_path / "predictions.csv").open("w", encoding="utf-8", newline="") as file:
        garbled = (path.encode().decode("cp1252") for path in paths)
        csv.writer(file).writerows([("path", "label"), *zip(garbled, saved, strict=True)])
    return {int(found.path[1:]): found.label for found in find_corrections(tmp_path)}


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        ("007", "7"),
        ("1.10", "1,1"),
        ("1e5", "1.00E+05"),
        ("1234567890123", "1.23457E+12"),
        ("50%", "50.00%"),
        ("true", "WAHR"),
        ("1-2", "02. Jan"),
        ("SEPT2", "2-Sep"),
        ("2024-01-05", "1/5/2024"),
        ("12:30", "12:30:00 PM"),
        ("=1+1", "'=1+1"),
        ("=1+1", "=1+1"),
        ("-x", "#NAME?"),
        ("café", "cafÃ©"),
    ],
)
def test_a_spreadsheets_reformatting_is_no_correction(tmp_path, written, saved):
    cells = [saved, saved, "cat", "cat", "cat", saved]
    assert corrections_of(tmp_path, [written, "cat"], cells) == {2: "cat", 5: written}


def test_an_emptied_column_says_nothing(tmp_path):
    assert not corrections_of(tmp_path, ["cat", "dog"], [""] * 6)


def test_a_table_saved_as_a_workbook_keeps_its_apostrophes(photos, out):
    (photos / "labels.csv").write_text("path,label\ndown5.png,=x\n")
    classify(photos, out)
    correct_workbook(out / "predictions.xlsx", {"down5.png": "'=x", "down6.png": "'=x"})
    assert [(found.path, found.label) for found in find_corrections(out)] == [("down6.png", "=x")]


def test_a_whole_class_may_be_changed(tmp_path):
    cells = [*"333", *["lynx"] * 3, *["late"] * 3]
    found = corrections_of(tmp_path, ["1", "cat", "12:30"], cells)
    assert list(found.values()) == cells


def test_a_table_from_before_a_rename_means_the_renamed_class(photos, out):
    with reviewing(photos, out) as client:
        post(client, "rename", value="flat", name="across")
        correct(out / "predictions.csv", {"down5.png": "across", "across/across0.png": "down"})
        assert settled(client)["classes"] == ["down", "flat"]
    assert stated(photos) == {"down5.png": "flat", "across/across0.png": "down"}


def test_a_tag_that_is_added_with_a_comma_takes_none_off(photos, out):
    classify(photos, out, tags=True)
    correct(out / "predictions.csv", {"down/down0.png": "down, garden"})
    classify(photos, out, tags=True)
    rows = (row for row in read_rows(out / "tags.csv") if row["path"] == "down/down0.png")
    assert {row["tag"] for row in rows if row["source"] == "given"} == {"down", "garden"}
