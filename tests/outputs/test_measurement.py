import random

import numpy as np
import pytest
from scipy.stats import binomtest

from cssc.catalog.table import ROW, Catalog, Item
from cssc.outputs.measurement import Measurement, checks_to_show, interval
from cssc.outputs.predictions import Predictions


@pytest.mark.parametrize("accuracy", [0.8, 0.95, 0.99])
def test_the_interval_holds_the_truth(accuracy):
    """The errors are where the model is least sure, as a sample that favours either would show."""
    paths, rng = list(map(str, range(1000))), random.Random(0)
    result = Predictions(
        paths, ["a", "b"], [0, 1] * 500, np.linspace(1, 0.5, 1000).tolist(), [False] * 1000
    )
    items, n_held = Catalog.of(Item(path, ROW) for path in paths), 0
    for _ in range(1000):
        audit = Measurement.draw(result, items, 72, rng)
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


def test_a_new_name_is_no_change():
    audit = Measurement({"1": "a", "2": "a", "3": "b"}, 3, [], "")
    assert "not changed" in audit.since({"1": "x", "2": "x", "3": "b"})
    assert "1 in another class, 1 new" in audit.since({"1": "a", "2": "a", "3": "a", "4": "a"})
