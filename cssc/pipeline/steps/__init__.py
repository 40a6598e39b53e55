"""A plain function for each rule, given its files by the names that the rule declares."""

from collections.abc import Callable
from importlib import import_module

_STEPS = {
    "pipeline.steps.data": ("fetch",),
    "pipeline.steps.features": ("manifest", "extract", "feature_matrix"),
    "pipeline.steps.names": ("match_names",),
    "pipeline.steps.solve": ("solve",),
    "pipeline.steps.results": (
        "predictions",
        "findings",
        "events",
        "sorted_tree",
        "html_report",
        "publish",
    ),
    "pipeline.steps.copies": ("find_copies",),
    "pipeline.steps.trials": ("trials", "questions"),
    "pipeline.steps.figures": ("curves", "questions_curve", "samples", "figure2"),
    "papers.trials": ("fetch_table", "table_trials"),
    "papers.summaries": ("table2", "goldberg", "toy"),
}


def find_step(name: str) -> Callable[..., None]:
    """Only its own module is imported: most steps need neither scikit-learn nor Matplotlib."""
    (module,) = (module for module, names in _STEPS.items() if name in names)
    return getattr(import_module(f"cssc.{module}"), name)
