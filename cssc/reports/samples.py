"""A sheet of labelled examples: Fig. 2(c) for photos and Fig. 3 for clips."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image, ImageOps

from cssc.datasets.listing import CLIP, Item
from cssc.features.decoded import Decoded
from cssc.reports.style import save

_COLUMNS, _MAX_CLASSES = 6, 12
_TILE, _GAP = (220, 165), 6


def draw_samples(
    items: Sequence[Item], labels: Mapping[str, str], folder: Path, title: str, output: Path
) -> None:
    """A row a class. A clip is three frames, and a class of clips gets two rows."""
    classes = sorted(set(labels.values()))
    shown, clips = classes[:_MAX_CLASSES], all(item.kind == CLIP for item in items)
    n_rows, tiles_per_item = (2, 3) if clips else (1, 1)
    width, height = _TILE[0] + _GAP, _TILE[1] + _GAP
    band = n_rows * height + 2 * _GAP
    sheet = Image.new("RGB", (_COLUMNS * width, len(shown) * band), "white")
    for number, name in enumerate(shown):
        members = [item for item in items if labels.get(item.path) == name]
        order = np.random.default_rng(0).permutation(len(members))
        for slot, index in enumerate(order[: n_rows * _COLUMNS // tiles_per_item]):
            stills = Decoded(folder, members[index], []).stills
            for frame, still in enumerate(stills[:tiles_per_item]):
                row, column = divmod(slot * tiles_per_item + frame, _COLUMNS)
                sheet.paste(
                    ImageOps.fit(Image.fromarray(still), _TILE),
                    (column * width, number * band + row * height),
                )
    figure = Figure(figsize=(7.2, 0.5 + 6.2 * sheet.height / sheet.width))
    axes = figure.subplots()
    axes.imshow(sheet)
    axes.set_yticks((np.arange(len(shown)) + 0.5) * band - _GAP, [name[:24] for name in shown])
    axes.set(xticks=[], frame_on=False)
    axes.set_title(
        title if shown == classes else f"{title} ({len(shown)} of {len(classes)} classes)"
    )
    axes.tick_params(length=0)
    axes.grid(visible=False)
    save(figure, output)
