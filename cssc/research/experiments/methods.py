"""The methods that an experiment can name. A new one is a line in `METHODS`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cssc.support.errors import UserError, unknown


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    estimator: str
    """An import path."""
    params: Mapping[str, Any] = field(default_factory=dict)
    graph: tuple[str, ...] = ()
    """The data set's graph settings that it takes."""


_BOTH = ("n_neighbors", "sigma")
METHODS = {
    method.name: method
    for method in (
        Method("belief", "BeliefCSSC", "cssc.BeliefCSSC"),
        Method("cssc", "CSSC", "cssc.CSSC", graph=_BOTH),
        Method("hf", "HF", "cssc.baselines.HarmonicFunctions", graph=_BOTH),
        Method("lgc", "LGC", "cssc.baselines.LGC", graph=_BOTH),
        Method("lnp", "LNP", "cssc.baselines.LNP", graph=("n_neighbors",)),
        Method("laprls", "LapRLS", "cssc.baselines.LapRLS", graph=_BOTH),
        Method("lapsvm", "LapSVM", "cssc.baselines.LapSVM", graph=_BOTH),
        Method("s4vm_rbf", "S4VM (RBF)", "cssc.baselines.S4VM"),
        Method("s4vm_linear", "S4VM (linear)", "cssc.baselines.S4VM", {"kernel": "linear"}),
        Method("mixed_rls", "Mixed-graph RLS", "cssc.baselines.MixedGraphRLS", graph=_BOTH),
        Method("mixed_svm", "Mixed-graph SVM", "cssc.baselines.MixedGraphSVM", graph=_BOTH),
        Method("poisson", "Poisson", "cssc.baselines.PoissonLearning"),
        Method("e2cp", "E2CP", "cssc.baselines.E2CP", graph=_BOTH),
        Method("logistic", "Logistic", "cssc.baselines.Logistic"),
        Method("thumbnail", "Thumbnail, no motion", "cssc.baselines.NearestLabel"),
    )
}


def title_of(name: str) -> str:
    return METHODS[name].title if name in METHODS else name


def methods_of(entries: Sequence[Any]) -> dict[str, Method]:
    """From config.yaml's list: names, import paths, or mappings with an `estimator`."""
    methods: dict[str, Method] = {}
    for entry in entries:
        if isinstance(entry, str) and "." not in entry:
            if entry not in METHODS:
                raise UserError(f"config.yaml: {unknown('method', entry, METHODS)}")
            method = METHODS[entry]
        else:
            details: dict[str, Any] = {"estimator": entry} if isinstance(entry, str) else entry
            name = details.get("name") or re.split(r"\W", details["estimator"])[-1]
            method = Method(name, name, details["estimator"], details.get("params", {}))
        if methods.setdefault(method.name, method) != method:
            raise UserError(
                f"config.yaml: two methods are called {method.name!r}; give one a `name`"
            )
    return methods
