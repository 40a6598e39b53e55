import math
import random

import numpy as np
import pytest
from scipy.stats import binomtest

from cssc.catalog.table import ROW, Catalog, Item
from cssc.measures.by_class import measured_by_class
from cssc.measures.measurement import Measurement, checks_to_show, interval
from cssc.verdicts.predictions import Predictions
from cssc.verdicts.rows import Rows


@pytest.mark.parametrize("accuracy", [0.8, 0.95, 0.99])
def test_the_interval_holds_the_truth(accuracy):
    """The errors are where the model is least sure, as a sample that favours either would show."""
    paths, rng = list(map(str, range(1000))), random.Random(0)
    result = Predictions(
        paths, ["a", "b"], [0, 1] * 500, np.linspace(1, 0.5, 1000).tolist(), [False] * 1000
    )
    items, n_held = Catalog.of(Item(path, ROW) for path in paths), 0
    for _ in range(1000):
        audit = Measurement.draw(Rows(result, items), 72, rng)
        audit.right = [int(path) < 1000 * accuracy for path, _ in audit.sample]
        low, high = (float(word[:-1]) for word in audit.headline().split() if word.endswith("%"))
        n_held += low <= 100 * accuracy <= high
    assert n_held >= 940


def test_it_is_that_of_clopper_and_pearson():
    for n_right in (0, 1, 40, 71, 72):
        assert interval(n_right, 72, 999) == pytest.approx(binomtest(n_right, 72).proportion_ci())
    assert interval(45, 50, 50) == (0.9, 0.9)
    for accuracy in (0.9, 0.95, 0.99):
        n = checks_to_show(accuracy)
        assert interval(n - 1, n - 1, 999)[0] < accuracy <= interval(n, n, 999)[0]


def rows_of(letters):
    paths, classes = [str(n + 1) for n in range(len(letters))], sorted(set(letters))
    result = Predictions(paths, classes, list(map(classes.index, letters)), [], [])
    return Rows(result, Catalog.of(Item(path, ROW) for path in paths))


def test_a_new_name_is_no_change():
    audit = Measurement({"1": "a", "2": "a", "3": "b"}, 3, [], "")
    assert "not changed" in audit.since(rows_of("xxb"))
    assert "1 in another class, 1 new" in audit.since(rows_of("aaaa"))


def test_precision_and_recall_by_class_allow_for_the_mistakes_that_have_no_class_yet():
    paths, then = list("123456789"), [*"aaaabbbb", ""]
    audit = Measurement(
        dict(zip(paths, then, strict=True)), 99, list(zip(paths, then, strict=True)), ""
    )
    audit.right = [True, True, True, False, True, True, False, False, True]
    predicted, given = [0, 0, 0, 0, 1, 1, 0, 1, -1], [path == "7" for path in paths]
    result = Predictions(paths, ["renamed", "b", "c"], predicted, [1] * 9, given)
    rows = Rows(result, Catalog.of(Item(path, ROW) for path in paths))
    found = measured_by_class([audit], rows)
    low, high = (binomtest(3, count).proportion_ci() for count in (5, 4))
    assert found["renamed"] == {
        "precision": "19% to 100% (3 of 4)",
        "recall": f"{int(100 * low.low)}% to {math.ceil(100 * high.high)}% (3 of 4, and 1 unclear)",
    }
    assert found["c"] == {"precision": "no checks", "recall": "no checks"}
    audit.n_predicted = 9
    assert measured_by_class([audit], rows)["b"] == {
        "precision": "50% (2 of 4)",
        "recall": "66% to 100% (2 of 2, and 1 unclear)",
    }
