"""The colour that stands in for a picture's transparent ground."""

import numpy as np
from PIL import Image

WHITE, GREY = "white", "gray"
_JUDGED_SIDE = 256
_PALE = 230
_MAX_LOST = 0.2
"""The share of a picture that may merge with white, as a cut-out's highlights and fringe do."""


def ground_for(picture: Image.Image) -> str:
    """White, unless much of this RGBA picture would vanish in it. Grey shows black as well."""
    small = picture.reduce(max(min(picture.size) // _JUDGED_SIDE, 1))
    brightness, opacity = np.moveaxis(np.asarray(small.convert("LA")), 2, 0)
    clear, pale = opacity < 128, brightness >= _PALE
    if not clear.any():
        return WHITE
    import cv2  # Few pictures need it, and it is slow to load.

    # White within a darker outline stays visible, so only what touches the ground counts.
    regions = cv2.connectedComponents((clear | pale).astype(np.uint8), connectivity=4)[1]
    lost = pale & np.isin(regions, np.unique(regions[clear]))
    return GREY if opacity[lost].sum() > _MAX_LOST * opacity.sum() else WHITE
