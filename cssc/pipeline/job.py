"""Runs one step for the Snakefile: `python -m cssc.pipeline.job RULE LOG CALL`.

CALL packs the settings, the job's wildcards and threads, and its inputs and outputs by name.
"""

import inspect
import logging
import sys
from pathlib import Path
from typing import Any

from cssc.errors import UserError, one_line
from cssc.files import mark_as_own
from cssc.memory import collect_garbage_rarely, reuse_freed_memory
from cssc.pipeline.call import unpack_call
from cssc.pipeline.project import Project
from cssc.pipeline.steps import find_step
from cssc.progress import log, show_messages


def run_step(rule: str, call: dict[str, Any]) -> None:
    """A step must take every file of its rule. Of the rest, it is given what it asks for."""
    step, project = find_step(rule), Project(call["settings"], Path())
    for folder in (project.features, project.results, Path("logs")):
        mark_as_own(folder)
    offered = call["values"] | {"project": project, "studies": project.studies}
    if "id" in offered:
        offered["dataset"] = dataset = project[offered["id"]]
        dataset.make_results_folder()
    files = {
        name: list(map(Path, given)) if isinstance(given, list) else Path(given)
        for name, given in call["files"].items()
    }
    asked = inspect.signature(step).parameters.keys() - files.keys()
    step(**files, **{name: offered[name] for name in asked})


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
