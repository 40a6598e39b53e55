from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import blobs

from cssc.catalog.evidence import Evidence, Pair
from cssc.catalog.labels import Label, Origin
from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.features.matrix import Features
from cssc.features.names import NameScores
from cssc.features.space import FeatureSpace
from cssc.options import Options
from cssc.run.classifier import Classifier
from cssc.solvers.hints import STRANGER, Hints
from cssc.solvers.tuning import Tuning

NAMES = ["a", "b", "absent"]


def classifier_of(items, X, sorter, scores=None):
    dataset = SimpleNamespace(
        options=Options(),
        sorter=sorter,
        cache=None,
        window=0,
        has_tags=False,
        false_alarms=None,
        named_background="",
        background=lambda _: "",
    )
    rows = Catalog.of(items), range(len(items)), X - X.mean(axis=0)
    return Classifier(dataset, Features(*rows, FeatureSpace({}, {}, None)), scores)


@pytest.fixture
def named():
    """A third of the rows are judged, a tenth of those wrongly, and one cluster has no name."""
    X, classes, _ = blobs(300, 3)
    items = [Item(str(row), PHOTO, content=f"key {row}") for row in range(300)]
    rng = np.random.default_rng(0)
    seen = np.where((rng.random(100) < 0.1) & (classes[:100] < 2), 1 - classes[:100], classes[:100])
    log_odds = np.where(seen[:, None] == [0, 1, 9], -2, -14) + rng.normal(size=(100, 3))
    scores = NameScores(NAMES, [item.key for item in items[:100]], log_odds.tolist())
    return classifier_of(items, X, None, scores), classes


def test_names_sort_all_rows_find_strangers_and_are_never_given(named):
    classifier, classes = named
    result = classifier.solve(Evidence(), {})
    assert np.mean(np.array(["a", "b", ""])[classes] == list(result.labels().values())) > 0.98
    assert result.classes == ["a", "b"]
    assert not any(result.given)


def test_labels_and_pairs_override_names(named):
    classifier, classes = named
    first, second = (list(map(str, np.flatnonzero(classes == number))) for number in (0, 1))
    labels = dict.fromkeys(first[-4:], "mine") | {second[0]: "B"}
    said = {int(path): Label.of(name, Origin("table")) for path, name in labels.items()}
    pair = Pair(int(second[1]), int(second[0]), "different", Origin("table"))
    found = classifier.solve(Evidence(said, [pair]), {}).labels()
    assert np.mean([found[path] == "mine" for path in first]) > 0.9
    assert found[second[1]] != found[second[2]] == "B"


def test_a_sorter_keeps_the_names_strangers(named):
    sorter = named[0].sorter(Evidence(), named[0].solve(Evidence(), {}))
    assert set(
        named[1][
            [
                np.abs(sorter.rows[:300] - sorter.rows[row]).sum(axis=1).argmin()
                for row in sorter.evidence.strangers
            ]
        ]
    ) == {2}
    X, classes, _ = blobs(60, 3, seed=1)
    items = [Item(str(row), PHOTO) for row in range(60)]
    later = classifier_of(items, X, sorter)
    found = later.solve(Evidence(), {})
    assert (np.array(found.predicted) == -1).tolist() == list(classes == 2)
    assert len(later.sorter(Evidence(), found).evidence.strangers) == len(sorter.evidence.strangers)


@pytest.mark.parametrize(
    ("n_odd", "fit", "n_strangers"), [(2, -9.5, 0), (2, -20, 2), (30, -9.5, 30)]
)
def test_a_few_odd_members_are_no_examples_of_strangers(n_odd, fit, n_strangers):
    rows, log_odds = np.eye(200), np.zeros((200, 1))
    log_odds[:n_odd] = fit
    hints = Hints(rows, log_odds, replace(Tuning(), name_own_fit=1))
    assert (hints.classes(rows[:0], np.zeros(0, int), 1) == STRANGER).sum() == n_strangers
