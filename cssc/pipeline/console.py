"""What the user sees of a run: a line for each step, and a line for a mistake."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cssc.errors import UserError
from cssc.memory import collect_garbage_rarely, reuse_freed_memory
from cssc.progress import log

PREFIX = "cssc: "


def show_messages() -> None:
    if not log.handlers:
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(logging.Formatter(PREFIX + "%(message)s"))
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False


@contextmanager
def logged(path: str | Path, decodes: bool = False) -> Iterator[None]:
    """Run a job. Messages go to the terminal and the log; warnings and tracebacks to the log."""
    reuse_freed_memory()
    if not decodes:
        collect_garbage_rarely()
    show_messages()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    handler = logging.FileHandler(path, "w", encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    details = logging.getLogger("py.warnings")
    for logger in (log, details):
        logger.addHandler(handler)
    logging.captureWarnings(True)
    sys.path.append(str(Path.cwd()))  # For an estimator in the project's folder.
    details.warning("started")
    try:
        yield
    except UserError as error:
        log.error("error: %s", error)
        sys.exit(1)
    except Exception as error:
        details.exception("failed")
        log.error("error: %s: %s (see %s)", type(error).__name__, error, Path(path).absolute())
        sys.exit(1)
    details.warning("done")
