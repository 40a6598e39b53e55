"""Classify many items from a few labels and "same / different" pairs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cssc.support.errors import UserError

if TYPE_CHECKING:
    from cssc.drivers.folder import classify
    from cssc.drivers.sorter import Sorter
    from cssc.solvers.belief import BeliefCSSC
    from cssc.solvers.paper import CSSC

__all__ = ["CSSC", "BeliefCSSC", "Sorter", "UserError", "classify"]
__version__ = "0.5.0"

# Loaded on first use: most jobs of the pipeline never need scikit-learn, which is slow to import.
_MODULES = {
    "CSSC": "cssc.solvers.paper",
    "BeliefCSSC": "cssc.solvers.belief",
    "Sorter": "cssc.drivers.sorter",
    "classify": "cssc.drivers.folder",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'cssc' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
