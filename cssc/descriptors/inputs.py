"""What descriptors are given: pixels, with the intermediate results that several of them share."""

import itertools
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

PICTURE_SIDE = 256
MIN_SIDE = 32
STILL_RANGE = 12
"""Grey levels by which noise and compression change a spot that does not move."""


class Picture:
    """An RGB image, shrunk to at most 256 px and stretched to at least 32 px on each side."""

    def __init__(self, rgb: NDArray[np.uint8]) -> None:
        height, width = rgb.shape[:2]
        scale = min(PICTURE_SIDE / max(height, width), 1.0)
        size = (max(round(width * scale), MIN_SIDE), max(round(height * scale), MIN_SIDE))
        if scale < 0.5:  # Whole-factor averaging is much faster than the general case.
            shrink = 1 / min(int(1 / scale), height, width)
            rgb = np.asarray(
                cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            )
        self.rgb = cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR)
        self.grey = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY)

    @cached_property
    def smooth(self) -> Floats:
        return np.asarray(cv2.GaussianBlur(self.grey.astype(np.float32) / 255, (5, 5), 0.7))

    @cached_property
    def gradient(self) -> tuple[Floats, Floats]:
        """Along x and along y."""
        dx = cv2.Sobel(self.smooth, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
        dy = cv2.Sobel(self.smooth, cv2.CV_32F, 0, 1, ksize=1, scale=0.5)
        return np.asarray(dx), np.asarray(dy)

    @cached_property
    def polar(self) -> tuple[Floats, Floats]:
        """The gradient's magnitude and its angle in turns."""
        return to_polar(*self.gradient)


class Motion:
    """Consecutive grey frames, shape (frames, height, width), at least 32 px on each side."""

    def __init__(self, frames: NDArray[np.uint8]) -> None:
        missing = [(0, max(MIN_SIDE - side, 0)) for side in frames.shape[1:]]
        self.frames = np.pad(frames, [(0, 0), *missing], mode="edge")
        self._estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._estimator.setFinestScale(1)
        self._flows: dict[int, Floats] = {}

    @cached_property
    def is_still(self) -> bool:
        return is_still(self.frames)

    @cached_property
    def repeats_frames(self) -> bool:
        """As slow cameras' exports do. The flow to the very next frame is then none or double."""
        changes = [cv2.norm(a, b, cv2.NORM_L1) for a, b in itertools.pairwise(self.frames)]
        jumps = [min(pair) < 0.4 * max(pair) for pair in itertools.pairwise(changes)]
        return 4 * sum(jumps) > len(jumps)

    def flow(self, t: int) -> Floats:
        """DIS optical flow at that frame, in pixels a frame, shape (height, width, 2)."""
        if t not in self._flows:
            end = min(t + 1 + self.repeats_frames, len(self.frames) - 1)
            start = max(min(t, end - 1), 0)
            field = self._estimator.calc(self.frames[start], self.frames[end], None)  # type: ignore[call-overload]
            self._flows[t] = field / max(end - start, 1)
        return self._flows[t]


def is_still(frames: NDArray[np.uint8]) -> bool:
    return bool(cv2.blur(np.ptp(frames, axis=0), (3, 3)).max() <= STILL_RANGE)


def to_polar(dx: Floats, dy: Floats) -> tuple[Floats, Floats]:
    """Magnitude, and angle in turns from 0 to 1, of a vector field of any shape."""
    rows = (-1, dx.shape[-1])
    magnitude, angle = cv2.cartToPolar(dx.reshape(rows), dy.reshape(rows))
    lengths, angles = (
        np.asarray(part, np.float32).reshape(dx.shape) for part in (magnitude, angle)
    )
    return lengths, angles * np.float32(0.5 / np.pi)
