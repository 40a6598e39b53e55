"""A sheet of labelled examples: Fig. 2(c) for photos and Fig. 3 for clips."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from PIL import Image, ImageOps

from cssc.catalog.table import CLIP, Item
from cssc.features.decoded import Decoded

N_COLUMNS, _MAX_CLASSES = 6, 12
_TILE, _GAP = (220, 165), 6


class SampleSheet(NamedTuple):
    picture: Image.Image
    classes: list[str]
    """Of its bands, from the top."""

    def draw(self, axes: Axes) -> None:
        band = self.picture.height / len(self.classes)
        axes.imshow(self.picture)
        places = (np.arange(len(self.classes)) + 0.5) * band - _GAP
        axes.set_yticks(places, [name[:24] for name in self.classes])
        axes.set(xticks=[], frame_on=False)
        axes.tick_params(length=0)
        axes.grid(visible=False)


def sample_sheet(
    items: Sequence[Item], labels: Mapping[str, str], folder: Path, n_columns: int
) -> SampleSheet:
    """A row a class. A clip is three frames, and a class of clips gets two rows."""
    shown = sorted(set(labels.values()))[:_MAX_CLASSES]
    n_rows, tiles_per_item = (2, 3) if all(item.kind == CLIP for item in items) else (1, 1)
    width, height = _TILE[0] + _GAP, _TILE[1] + _GAP
    band = n_rows * height + 2 * _GAP
    sheet = Image.new("RGB", (n_columns * width, len(shown) * band), "white")
    for number, name in enumerate(shown):
        members = [item for item in items if labels.get(item.id) == name]
        order = np.random.default_rng(0).permutation(len(members))
        for slot, index in enumerate(order[: n_rows * n_columns // tiles_per_item]):
            stills = Decoded.read(folder, members[index]).stills
            for frame, still in enumerate(stills[:tiles_per_item]):
                row, column = divmod(slot * tiles_per_item + frame, n_columns)
                sheet.paste(
                    ImageOps.fit(Image.fromarray(still), _TILE),
                    (column * width, number * band + row * height),
                )
    return SampleSheet(sheet, shown)
