"""The `cssc` command."""

from cssc.drivers import TEMPLATE

SNAKEFILE = str(TEMPLATE / "Snakefile")
"""The installed workflow. The Snakefile that `cssc init` writes includes it."""
