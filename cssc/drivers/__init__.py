"""What runs the stages: `folder` for the commands, and `workflow` for the Snakefile."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
TEMPLATE = _PACKAGE / "_project" if (_PACKAGE / "_project").is_dir() else _PACKAGE.parent
"""Where the Snakefile and workflow/ are: inside an installed wheel, or the checkout's root."""
