"""Runs one step for the Snakefile: `python -m cssc.drivers.job RULE LOG CALL`.

CALL packs the settings, the job's wildcards and threads, and its inputs and outputs by name.
"""

import inspect
import logging
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from cssc.drivers.call import unpack_call
from cssc.drivers.config import Config
from cssc.drivers.project import Project
from cssc.support.errors import UserError, one_line
from cssc.support.files import mark_as_own
from cssc.support.memory import collect_garbage_rarely, reuse_freed_memory
from cssc.support.progress import log, show_messages

_STEPS = {
    "drivers.fetching": ("fetch",),
    "run.plan": ("share_digests", "digest", "plan"),
    "run.extract": ("extract", "focus", "close_up", "gather"),
    "run.finish": ("finish",),
    "research.trials": ("trials", "questions"),
    "research.figures": ("curves", "questions_curve", "samples", "figure2"),
    "research.papers.trials": ("fetch_table", "table_trials"),
    "research.papers.summaries": ("table2", "goldberg", "toy"),
}
"""Each rule runs the function of its name. Only that one's module is imported."""


def run_step(rule: str, call: dict[str, Any]) -> None:
    """A step is given what it asks for: its data set, or the job's values and files by name."""
    (module,) = (module for module, names in _STEPS.items() if rule in names)
    step = getattr(import_module(f"cssc.{module}"), rule)
    project = Project(Config.of(call["config"], "config.yaml"), Path())
    for folder in (project.features, project.results, Path("logs")):
        mark_as_own(folder)
    offered = call["values"] | {"project": project, "studies": project.studies}
    if "id" in offered:
        offered["dataset"] = project[offered["id"]]
        offered["dataset"].places.make_results_folder()
    for name, given in call["files"].items():
        offered[name] = list(map(Path, given)) if isinstance(given, list) else Path(given)
    step(**{name: offered[name] for name in inspect.signature(step).parameters.keys() & offered})


def main(rule: str, log_file: str, call: str) -> int:
    """Messages go to the terminal and the log; warnings and tracebacks only to the log."""
    reuse_freed_memory()
    collect_garbage_rarely()
    show_messages()
    logging.raiseExceptions = False  # On a full disk, the log fails too.
    logging.captureWarnings(True)
    handler = logging.FileHandler(log_file, "w", encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    details = logging.getLogger("py.warnings")
    for logger in (log, details):
        logger.addHandler(handler)
    try:
        run_step(rule, unpack_call(call))
    except (UserError, OSError) as error:
        log.error("error: %s", one_line(error))
    except Exception as error:
        details.exception("failed")
        log.error("error: %s: %s (see %s)", type(error).__name__, error, Path(log_file).absolute())
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
