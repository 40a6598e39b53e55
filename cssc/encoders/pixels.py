"""What the models are shown."""

import numpy as np
from PIL import Image

from cssc.support.arrays import Array

SIDE = 224
IMAGENET_MEAN, IMAGENET_DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def squeezed(rgb: Array, side: int = SIDE) -> Array:
    """The whole picture as a square: the usual central crop cuts subjects off."""
    return np.asarray(Image.fromarray(rgb).resize((side, side), Image.Resampling.BICUBIC))
