import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cssc.constraints import Constraints

PAIRS = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 6)).filter(lambda p: p[0] != p[1]), max_size=6
)


@given(PAIRS, PAIRS, st.lists(st.integers(-1, 1), min_size=7, max_size=7))
def test_a_contradiction_is_found_exactly_when_the_closure_has_one(must, cannot, labels):
    labels = np.array(labels)
    known = labels >= 0
    same = np.eye(7, dtype=bool) | (np.outer(known, known) & (labels[:, None] == labels))
    for a, b in must:
        same[a, b] = same[b, a] = True
    closure = np.linalg.matrix_power(same, 7)
    differ = np.outer(known, known) & (labels[:, None] != labels)
    expected = (closure & differ).any() or any(closure[pair] for pair in cannot)
    chains = Constraints.checked(7, must, cannot).contradictions(labels, 10)
    assert bool(chains) == expected
    assert all(same[chain[:-1], chain[1:]].all() for chain in chains)


def test_a_pair_counts_once_in_any_order_and_container():
    constraints = Constraints.checked(5, {(0, 1), (1, 0), (2, 2)}, zip([4, 3], [3, 4], strict=True))
    assert constraints.must_link.tolist() == [[0, 1]]
    assert constraints.cannot_link.tolist() == [[3, 4]]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([(0, 1), (2, 5)], r"row 1: \(2, 5\) is out of range"),
        ([(-1, 2)], "row 0"),
        ([(0, np.nan)], "row 0"),
        ([(0, 1.5)], "row 0"),
        ([(0, 1), (3, 3)], "row 1: item 3 cannot differ from itself"),
        ([0, 1, 2], "pairs of row numbers"),
        ([("a", "b")], "pairs of row numbers"),
    ],
)
def test_bad_pairs_are_named(pairs, message):
    with pytest.raises(ValueError, match=message):
        Constraints.checked(5, cannot_link=pairs)
