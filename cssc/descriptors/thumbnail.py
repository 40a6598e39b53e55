"""A clip averaged over time. It shows the scene and no motion, so it measures scene matching."""

import cv2
import numpy as np

from cssc.descriptors.inputs import Floats, Motion


def describe(motion: Motion) -> Floats:
    """32 x 24 grey values."""
    mean = motion.frames.mean(axis=0, dtype=np.float32) / 255
    return np.asarray(cv2.resize(mean, (32, 24), interpolation=cv2.INTER_AREA)).ravel()
