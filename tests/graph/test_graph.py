from dataclasses import replace

import numpy as np
import pytest
from helpers import blobs
from scipy import sparse
from sklearn.decomposition import KernelPCA
from threadpoolctl import threadpool_limits

from cssc.graph import neighbours
from cssc.graph.cells import search_cells
from cssc.graph.diffusion import diffuse
from cssc.graph.kernel import KernelMap
from cssc.graph.regions import coarsen
from cssc.graph.smoother import Smoother
from cssc.graph.threads import usable_threads
from cssc.graph.weights import normalise, rbf_graph


@pytest.fixture
def graph():
    return rbf_graph(neighbours.nearest(blobs(spread=2.5)[0], 6), sigma=4)


def test_an_edge_exists_when_either_end_lists_the_other():
    weights = rbf_graph(neighbours.nearest(np.array([[0.0], [1.0], [3.0]]), 1), sigma=1).toarray()
    near, far = np.exp(-1 / 2), np.exp(-4 / 2)
    np.testing.assert_allclose(weights, [[0, near, 0], [near, 0, far], [0, far, 0]])


def test_diffusion_matches_a_direct_solve(graph):
    sources, normalised = np.eye(150)[:, :4] * [1, 1, 5, 0], normalise(graph)
    expected = np.linalg.solve(np.eye(150) - 0.9 * normalised.toarray(), sources)
    np.testing.assert_allclose(diffuse(normalised, sources, 0.9), expected, atol=1e-6)


def test_the_smoother_is_the_resolvent(graph):
    smoother = Smoother.fit(graph, alpha=0.95, far_share=0, far_hops=100)
    expected = np.linalg.inv(np.eye(150) - 0.95 * normalise(graph).toarray())
    np.testing.assert_allclose(smoother(np.eye(150)), expected, atol=1e-4)


def test_with_few_regions_it_is_near_the_resolvent_and_knows_any_part_of_itself(graph, monkeypatch):
    monkeypatch.setattr("cssc.graph.smoother._N_REGIONS", 50)
    smoother, rows = Smoother.fit(graph, 0.95, 0, 100), np.arange(0, 150, 3)
    whole = smoother(np.eye(150))
    expected = np.linalg.inv(np.eye(150) - 0.95 * normalise(graph).toarray())
    assert len(smoother.between_regions) <= 50
    assert np.linalg.norm(whole - expected) < 0.35 * np.linalg.norm(expected)
    np.testing.assert_allclose(smoother.own_shares, np.diag(whole), rtol=1e-4)
    np.testing.assert_allclose(smoother(np.eye(50), rows), whole[:, rows], atol=1e-5)
    np.testing.assert_allclose(smoother.among(rows)(np.eye(50)), whole[rows][:, rows], atol=1e-5)


@pytest.mark.parametrize("limit", [2, 4, 12])
def test_no_region_joins_two_components_and_the_largest_get_one(limit):
    sizes = [30, 3, 20, 5]
    weights = sparse.csr_array(sparse.block_diag([1 - np.eye(size) for size in sizes]))
    regions, between, _ = coarsen(normalise(weights), weights.sum(axis=1), limit)
    basis, components = regions.toarray(), np.repeat(range(4), sizes)
    assert basis.shape[1] <= limit
    assert all(len(set(components[column > 0])) == 1 for column in basis.T)
    assert set(components[basis.any(axis=1)]) == ({0, 2} if limit == 2 else {0, 1, 2, 3})
    np.testing.assert_allclose(basis.T @ basis, np.eye(basis.shape[1]), atol=1e-5)
    np.testing.assert_allclose(between.toarray(), basis.T @ normalise(weights) @ basis, atol=1e-5)


def test_kernel_components_match_scikit_learn():
    X = blobs()[0].astype(np.float32)
    kernel_map = KernelMap.fit(X, n_landmarks=150, rank=5, width=2, intercept=1)
    ours = kernel_map.apply(X)[:, :-1]
    theirs = KernelPCA(5, kernel="rbf", gamma=kernel_map.gamma).fit_transform(X)
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-3)


@pytest.mark.parametrize(
    ("width", "container"), [(16, np.asarray), (200, np.asarray), (200, sparse.csr_array)]
)
def test_approximate_neighbours_find_nearly_all_true_ones(width, container, monkeypatch):
    rng = np.random.default_rng(0)
    X = container(rng.normal(size=(3200, 4)) @ rng.normal(size=(4, width)))
    exact = neighbours.nearest(X, 10)
    monkeypatch.setattr(neighbours, "EXACT_LIMIT", 3000)
    found = neighbours.nearest(X, 10)
    assert (found.indices[:, :, None] == exact.indices[:, None]).any(axis=1).mean() > 0.95


def test_approximate_neighbours_of_identical_rows_are_other_rows(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_LIMIT", 100)
    found = neighbours.nearest(np.eye(4).repeat(100, axis=0), 10)
    assert (found.indices != np.arange(400)[:, None]).all()
    assert (found.indices // 100 == np.arange(400)[:, None] // 100).all()


@pytest.mark.parametrize("count", [1, 7, 250])
def test_the_cell_search_gives_true_distances_in_order_even_from_small_cells(count):
    X, queries = np.random.default_rng(0).normal(size=(2, 300, 3))
    distances, rows = search_cells(X, queries, count)
    np.testing.assert_allclose(distances, ((X[rows] - queries[:, None]) ** 2).sum(2), atol=1e-4)
    assert (np.diff(distances) >= 0).all()
    assert all(len(set(found)) == count for found in rows)


def test_our_threads_follow_the_limit_of_the_libraries():
    for limit in (2, 1):
        with threadpool_limits(limit):
            assert usable_threads() == limit


def test_rows_that_share_a_node_speak_and_hear_there(graph):
    plain, nodes = Smoother.fit(graph, 0.95, 0, 100), np.array([*range(150), 7, 7, 9])
    shared, rows = replace(plain, nodes=nodes), np.array([3, 7, 150, 152])
    whole = plain(np.eye(150))[nodes][:, nodes]
    np.testing.assert_allclose(shared(np.eye(153)), whole, atol=1e-5)
    np.testing.assert_allclose(shared.own_shares, np.diag(whole), rtol=1e-4)
    np.testing.assert_allclose(shared(np.ones((4, 1)), rows)[:, 0], whole[:, rows].sum(1), 1e-4)
    np.testing.assert_allclose(shared.among(rows)(np.eye(4)), whole[rows][:, rows], atol=1e-5)
