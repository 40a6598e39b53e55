"""The methods to beat. Each has the `fit`, `refit` and attributes of `cssc.CSSC`."""

from cssc.baselines.e2cp import E2CP
from cssc.baselines.harmonic import HarmonicFunctions
from cssc.baselines.lgc import LGC
from cssc.baselines.lnp import LNP
from cssc.baselines.logistic import Logistic
from cssc.baselines.manifold import LapRLS, LapSVM
from cssc.baselines.mixed_graph import MixedGraphRLS, MixedGraphSVM
from cssc.baselines.nearest_label import NearestLabel
from cssc.baselines.poisson import PoissonLearning
from cssc.baselines.s4vm import S4VM
from cssc.baselines.sum_to_zero import SumToZeroSVM

__all__ = [
    "E2CP",
    "LGC",
    "LNP",
    "S4VM",
    "HarmonicFunctions",
    "LapRLS",
    "LapSVM",
    "Logistic",
    "MixedGraphRLS",
    "MixedGraphSVM",
    "NearestLabel",
    "PoissonLearning",
    "SumToZeroSVM",
]
