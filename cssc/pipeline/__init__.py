"""The steps from a data set to its results, and their two drivers: `folder` and `workflow`."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
TEMPLATE = _PACKAGE / "_project" if (_PACKAGE / "_project").is_dir() else _PACKAGE.parent
"""Where the Snakefile and workflow/ are: inside an installed wheel, or the checkout's root."""
