"""Logistic regression on the labels alone: what is gained by ignoring everything else."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from cssc.graph.scaling import Scaling
from cssc.solvers.base import Transducer
from cssc.solvers.supervision import Supervision
from cssc.support.arrays import Array, Matrix


class Logistic(Transducer):
    """Multinomial, with balanced class weights, on rows scaled to about unit length."""

    _uses_pairs = False

    def __init__(self, C: float = 10.0) -> None:
        self.C = C

    def _prepare(self, X: Matrix) -> None:
        self._scaling = Scaling.fit(X)
        self._rows = self._scaling.apply(X)

    def _solve(self, supervision: Supervision) -> Array:
        if supervision.n_classes > 1:
            # C as a weight of the examples, since scikit-learn is renaming its own parameter.
            weights = self.C * compute_sample_weight("balanced", supervision.given)
            rows = self._rows[supervision.labelled].astype(float)
            self._model = LogisticRegression(max_iter=1000).fit(rows, supervision.given, weights)
        return self._probabilities(self._rows)

    def _extend(self, X: Matrix) -> Array:
        return self._probabilities(self._scaling.apply(X))

    def _probabilities(self, rows: Matrix) -> Array:
        if len(self.classes_) == 1:
            return np.ones((rows.shape[0], 1))
        return np.asarray(self._model.predict_proba(rows))
