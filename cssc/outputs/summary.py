"""The results at a glance, for a notebook: each class with a few of its pictures."""

import base64
from collections import defaultdict
from html import escape

import numpy as np

from cssc.catalog.table import Catalog
from cssc.features.cache import FeatureCache
from cssc.verdicts.predictions import Predictions

_MOST_ROWS, _N_PICTURES = 20, 6
_CELL = '<td style="text-align: left">'
_HEAD = f"<tr><th><th>Items<th>Labelled<th>Doubtful{_CELL}From the surest to the least sure"


def summary_html(title: str, found: Predictions, items: Catalog, cache: FeatureCache) -> str:
    """The pictures run from the surest to the least sure."""
    members = _members(found)
    shown = {name: _spread(rows) for name, rows in list(members.items())[:_MOST_ROWS]}
    keys = dict(zip(items.columns["file"], items.keys, strict=True))
    keys |= dict(zip(items.ids, items.keys, strict=True))
    paths = [found.paths[row] for rows in shown.values() for row in rows]
    previews = dict(cache.previews.read({keys.get(path, "") for path in paths}))

    def picture(path: str) -> str:
        if not (jpeg := previews.get(keys.get(path, ""))):
            return ""
        source = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        style = "display: inline; width: 72px; height: 72px; object-fit: cover; margin: 1px"
        return f'<img src="{source}" alt="{escape(path)}" title="{escape(path)}" style="{style}">'

    lines = [
        f"<tr>{_CELL}{escape(name)}<td>{len(rows):,}<td>{sum(found.given[row] for row in rows):,}"
        f"<td>{len(found.doubtful.intersection(rows)):,}"
        f"{_CELL}{''.join(picture(found.paths[row]) for row in shown[name])}"
        for name, rows in members.items()
        if name in shown
    ]
    more = f" The {len(shown)} largest of {len(members)} rows are shown." * (
        len(shown) < len(members)
    )
    counts = f"{len(found.paths):,} items, {len(found.doubtful):,} of them doubtful"
    return f"<p><b>{escape(title)}</b>: {counts}.{more}</p><table>{_HEAD}{''.join(lines)}</table>"


def _members(found: Predictions) -> dict[str, list[int]]:
    """By class or, without any, by group. The largest comes first."""
    if not found.has_classes:
        return {f"Group {number}": rows for number, rows in enumerate(found.groups(), 1)}
    members = defaultdict(list)
    for row in np.argsort(np.negative(found.confidence), kind="stable").tolist():
        for name in [found.classes[said.number] for said in found.said_of(row)] or ["(no class)"]:
            members[name].append(row)
    return dict(sorted(members.items(), key=lambda named: -len(named[1])))


def _spread(rows: list[int]) -> list[int]:
    return [
        rows[place] for place in np.unique(np.linspace(0, len(rows) - 1, _N_PICTURES, dtype=int))
    ]
