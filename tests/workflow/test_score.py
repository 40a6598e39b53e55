"""`cssc score` beside scikit-learn and SciPy, and the result in a notebook."""

import random
import shutil

import numpy as np
import pytest
from helpers import cssc as command
from helpers import predictions, read_rows
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

import cssc
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.drivers.score import score_results
from cssc.measures.score import TruthScore
from cssc.verdicts.editions import Edition
from cssc.verdicts.predictions import Predictions, Said

NAMES = ["a", "b", "c"]


def edition_of(predicted, confidence):
    paths = [f"{row}.jpg" for row in range(len(predicted))]
    found = Predictions(paths, NAMES, predicted, confidence, [False] * len(paths))
    return Edition(None, {}, Catalog.of(Item(path, PHOTO, content=path) for path in paths), found)


@pytest.mark.parametrize("seed", range(3))
def test_classes_are_scored_as_scikit_learn_does(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(-1, 3, 200)
    predicted = np.where(rng.random(200) < 0.7, truth, rng.integers(-1, 3, 200))
    confidence, order = rng.random(200), [0, 1, 2, -1]
    typed = {row: [["A", "b", "c", "stranger"][number]] for row, number in enumerate(truth)}
    score = TruthScore.of(edition_of(predicted.tolist(), confidence.tolist()), typed)
    assert score.accuracy.value == np.mean(truth == predicted)
    assert score.sure.value == np.mean((truth == predicted)[(confidence >= 0.7) & (predicted >= 0)])
    precision, recall, *_ = precision_recall_fscore_support(
        truth, predicted, labels=order, average=None
    )
    rows = np.array([row[1:] for row in score.rows()])
    np.testing.assert_allclose(rows[:, [3, 6]].T, [precision, recall], atol=1e-4)
    exact = binomtest(int(rows[0, 2]), int(rows[0, 0])).proportion_ci()
    np.testing.assert_allclose(rows[0, 7:], exact, atol=1e-4)
    names = score.confusion.names(score.classes)
    assert names == ([*NAMES, "stranger"], [*NAMES, "other"])
    counts = [row[1:] for row in score.confusion.rows(*names)]
    assert counts == confusion_matrix(truth, predicted, labels=order).tolist()


def test_so_are_tags():
    rng, edition = random.Random(0), edition_of([-1] * 60, [0.0] * 60)
    truth, has = (np.array([[rng.random() < 0.4 for _ in NAMES] for _ in range(60)]) for _ in "ab")
    tags = [[Said(number, 0.9, False) for number in np.flatnonzero(row)] for row in has]
    edition = Edition(None, {}, edition.catalog, edition.predictions.with_tags(tags))
    score = TruthScore.of(
        edition, {r: np.compress(row, NAMES).tolist() for r, row in enumerate(truth)}
    )
    assert score.accuracy.value == (truth == has).all(axis=1).mean()
    rows = np.array([row[1:] for row in score.rows()[:3]])
    expected = precision_recall_fscore_support(truth, has, average=None)[:2]
    np.testing.assert_allclose(rows[:, [3, 6]].T, expected, atol=1e-4)


@pytest.fixture
def out(photos, tmp_path):
    shutil.copy(photos / "down/down0.png", photos / "copy.png")
    (photos / "broken.png").write_text("no picture")
    (photos / "pairs.csv").write_text("a,b,relation\ndown3.png,down4.png,same\n")
    cssc.classify(photos, tmp_path / "out", features="lbp")
    return tmp_path / "out"


def test_what_taught_is_left_out_and_the_table_is_read_as_labels_are(out, tmp_path):
    labels = {path: row["label"] for path, row in predictions(out).items()}
    labels |= {"across5.png": "down", "broken.png": "down"}
    rows = "".join(f"{path.rpartition('/')[2][:-4]};{name}\r\n" for path, name in labels.items())
    (truth := tmp_path / "truth.csv").write_text(f"File Name;Class\r\n{rows}", "utf-8-sig")
    said = command("score", out, truth)
    assert "14 items were compared. 9 that taught" in said
    assert "Right: 92.9%" in said
    assert "1 of the table's files have no result" in said
    assert read_rows(out / "confusion.csv") == [
        {"true": "across", "across": "7", "down": "0"},
        {"true": "down", "across": "1", "down": "6"},
    ]
    assert (out / "confusion.png").read_bytes().startswith(b"\x89PNG")
    for table, message in (
        ("down0.png,down", "all 1 of its items taught"),
        ("down5.png,1\nacross5.png,2", "none of the results' classes"),
        ("dwon5.png,down", "line 2: the data set has no item"),
    ):
        truth.write_text(f"path,label\n{table}\n")
        with pytest.raises(cssc.UserError, match=message):
            score_results(out, truth)


def test_corrected_predictions_are_a_table_that_was_checked(out):
    table = out / "predictions.csv"
    table.write_text(table.read_text().replace("across5.png,across", "across5.png,down"))
    assert "(13 of 14)" in score_results(out, table)


def test_the_result_leads_to_the_solver_and_shows_itself(photos, tmp_path):
    (photos / "down").rename(photos / "<b>down")
    (photos / "across7.png").rename(photos / "cam1_20240513_060000.png")
    (photos / "broken.png").write_text("no picture")
    for _ in range(2):  # The second run has nothing to do.
        result = cssc.classify(photos, tmp_path / "out", features="lbp")
        items = result.items
        assert list(items.path) == list(result.predictions.path)
        y = items.given.astype(object).where(items.given != "", -1).to_numpy()
        found = cssc.BeliefCSSC(open_set=True).fit(result.features, y).transduction_
        assert list(found) == list(result.predictions.label)
    assert [str(time) for time in items.time.dropna()] == ["2024-05-13 06:00:00"]
    html = result._repr_html_()
    assert "<b>down" not in html
    assert "&lt;b&gt;down" in html
    assert html.count("data:image/jpeg") == 12
