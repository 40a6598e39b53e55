"""How many threads our own loops may use."""

import os

import joblib


def usable_threads() -> int:
    """As many as the numerical libraries use. Snakemake sets that from a job's `threads`."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(limit), 1) if limit.isdigit() else joblib.cpu_count()
