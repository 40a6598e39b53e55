"""One method on one feature matrix, asked again and again with other labels and pairs."""

import pkgutil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from cssc.graph.neighbours import nearest
from cssc.graph.weights import typical_distance
from cssc.research.experiments.methods import Method
from cssc.research.experiments.splits import Split
from cssc.solvers.base import Transducer
from cssc.solvers.belief import BeliefCSSC
from cssc.support.arrays import UNLABELLED, Indices, Matrix


class Learner:
    def __init__(self, estimator: Any, X: Matrix) -> None:
        self.estimator, self._X = estimator, X
        self._prepared = False
        self._semi_supervised = True
        ours = isinstance(estimator, Transducer)
        self.uses_pairs: bool = (
            estimator._uses_pairs if ours else has_fit_parameter(estimator, "must_link")
        )

    @classmethod
    def of(
        cls,
        method: Method,
        X: Matrix,
        n_neighbors: int,
        sigma: float,
        seed: int = 0,
        blocks: list[int] | None = None,
        close_up: int | None = None,
    ) -> "Learner":
        """A σ of 0 stands for the typical distance to a neighbour."""
        if "sigma" in method.graph and not sigma:
            sigma = typical_distance(nearest(X, n_neighbors))
        graph = {"n_neighbors": n_neighbors, "sigma": sigma}
        estimator = pkgutil.resolve_name(method.estimator)(
            **{key: graph[key] for key in method.graph}, **method.params
        )
        if getattr(estimator, "random_state", 0) is None:
            estimator.random_state = seed
        if isinstance(estimator, BeliefCSSC) and "blocks" not in method.params:
            estimator.blocks, estimator.close_up = blocks, close_up
        return cls(estimator, X)

    def classify(self, split: Split, chosen: ArrayLike = ()) -> Indices:
        """`chosen` lists the rows that the estimator itself asked about."""
        pairs: dict[str, Any] = (
            {"must_link": split.must_link, "cannot_link": split.cannot_link}
            if self.uses_pairs
            else {}
        )
        if not isinstance(self.estimator, Transducer):
            return self._classify_with_foreign(split.labels, pairs)
        if isinstance(self.estimator, BeliefCSSC):
            pairs["chosen"] = chosen
        if self._prepared:
            return self.estimator.refit(split.labels, **pairs).transduction_
        self._prepared = True
        return self.estimator.fit(self._X, split.labels, **pairs).transduction_

    def _classify_with_foreign(self, labels: Indices, pairs: dict[str, Indices]) -> Indices:
        model = clone(self.estimator, safe=False)
        if self._semi_supervised:
            model.fit(self._X, labels.copy(), **pairs)
            # A supervised estimator gives itself away by taking -1 for a class.
            self._semi_supervised = self.uses_pairs or UNLABELLED not in getattr(
                model, "classes_", ()
            )
        if not self._semi_supervised:
            known = labels != UNLABELLED
            model = clone(self.estimator, safe=False)
            model.fit(self._X[known], labels[known])
        return np.asarray(
            model.transduction_ if hasattr(model, "transduction_") else model.predict(self._X)
        )
