"""report.html: one page that needs no other file."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import numpy as np

from cssc.datasets.items import SKIPPED, Item
from cssc.features.packs import PackFolder
from cssc.reports.findings import Copies
from cssc.reports.result import Result

MAX_PICTURES = 3000
_MAX_LISTED = 100
_MAX_SKIPPED = 1000


def render_report(
    title: str,
    result: Result,
    items: Sequence[Item],
    copies: Copies,
    previews: PackFolder,
    doubt_below: float,
    figures: Sequence[Path],
    facts: Mapping[str, str],
) -> str:
    """Every item is in the page by name. Pictures are limited, to keep it small and quick."""
    keys = [item.key for item in items if item.usable]
    confidence = np.array(result.confidence)
    by_doubt = np.argsort(confidence, kind="stable")
    duplicates = [*copies.identical, *copies.alike]
    lists = {
        "unsure": [row for row in by_doubt.tolist() if not result.given[row]][:_MAX_LISTED],
        "suspectLabels": result.suspect_labels[:_MAX_LISTED],
    }
    groups = {
        "suspectPairs": [[a, b] for a, b, _ in result.suspect_pairs[:_MAX_LISTED]],
        "contradictions": [
            chain if len(chain) <= 8 else chain[:4] + chain[-4:] for chain in result.contradictions
        ],
        "duplicates": [group[:12] for group in duplicates[:_MAX_LISTED]],
    }
    listed = {
        row
        for rows in (*lists.values(), *(g for kind in groups.values() for g in kind))
        for row in rows
    }
    pictured = listed | _spread(by_doubt, np.array(result.predicted), MAX_PICTURES)
    jpegs = dict(previews.read({keys[row] for row in pictured}))
    skipped = [item for item in items if item.kind == SKIPPED]
    data = {
        **vars(result),
        **lists,
        **groups,
        "confidence": confidence.round(3).tolist(),
        "given": np.array(result.given, int).tolist(),
        "nIdentical": len(copies.identical),
        "doubtBelow": doubt_below,
        "pictures": {
            row: _base64(jpegs[keys[row]]) for row in sorted(pictured) if keys[row] in jpegs
        },
    }
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "page"), autoescape=True)
    return pages.get_template("report.html").render(
        title=title,
        data=data,
        result=result,
        n_doubtful=len(result.doubtful(doubt_below)),
        n_duplicates=len(duplicates),
        n_skipped=len(skipped),
        skipped=skipped[:_MAX_SKIPPED],
        figures={figure.stem.replace("_", " "): _base64(figure.read_bytes()) for figure in figures},
        facts=facts,
    )


def _spread(by_doubt: np.ndarray, predicted: np.ndarray, budget: int) -> set[int]:
    """For each class, items evenly spaced from its least to its most sure; all if they fit."""
    members = sorted(
        (by_doubt[predicted[by_doubt] == number] for number in np.unique(predicted)), key=len
    )
    chosen: set[int] = set()
    for done, rows in enumerate(members):
        count = min(max((budget - len(chosen)) // (len(members) - done), 1), len(rows))
        chosen.update(rows[np.linspace(0, len(rows) - 1, count).round().astype(int)].tolist())
    return chosen


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
