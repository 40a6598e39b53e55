"""What descriptors are given: pixels, with the intermediate results that several of them share."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

PICTURE_SIDE = 256
MIN_SIDE = 32
RATE = 25
"""The frames a second of the clips for which STIP and MoSIFT were made."""
_FRAME_STEP, _STRIDE = 2, 4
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

    @cached_property
    def grey(self) -> NDArray[np.uint8]:
        return np.asarray(cv2.cvtColor(self.rgb, cv2.COLOR_RGB2GRAY))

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
    """Grey frames, shape (frames, height, width), at least 32 px on each side.

    They are `RATE` to the second whatever the camera's rate, so one scene always moves alike.
    """

    def __init__(self, frames: NDArray[np.uint8], seconds: Sequence[float] | None = None) -> None:
        """`seconds` says when each frame is shown. By default they have that rate already."""
        missing = [(0, max(MIN_SIDE - side, 0)) for side in frames.shape[1:]]
        self._recorded = np.pad(frames, [(0, 0), *missing], mode="edge")
        ticks = np.arange(len(frames)) if seconds is None else RATE * np.array(seconds)
        self._ticks = np.round(ticks - ticks[0], 1)
        self._places = np.interp(range(int(self._ticks[-1]) + 1), self._ticks, range(len(frames)))
        self._estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._estimator.setFinestScale(1)
        self._flows: dict[int, Floats] = {}

    def __len__(self) -> int:
        return len(self._places)

    @cached_property
    def frames(self) -> NDArray[np.uint8]:
        """One that falls between two recorded frames is a blend of them."""
        frames = self._recorded[self._places.astype(int)]
        for t in np.flatnonzero(shares := self._places % 1):
            later = self._recorded[int(self._places[t]) + 1]
            cv2.addWeighted(frames[t], 1 - shares[t], later, shares[t], 0, frames[t])
        return np.asarray(frames)

    def sharp_frame(self, t: int) -> NDArray[np.uint8]:
        """The recorded frame from which the flow at that time starts."""
        return np.asarray(self._recorded[int(self._places[t])])

    @cached_property
    def is_still(self) -> bool:
        return is_still(self._recorded)

    @cached_property
    def repeats_frames(self) -> bool:
        """As slow cameras' exports do. The flow to the very next frame is then none or double."""
        changes = [cv2.norm(a, b, cv2.NORM_L1) for a, b in itertools.pairwise(self._recorded)]
        jumps = [min(pair) < 0.4 * max(pair) for pair in itertools.pairwise(changes)]
        return 4 * sum(jumps) > len(jumps)

    def flow(self, t: int) -> Floats:
        """DIS optical flow at that frame, in pixels a frame, shape (height, width, 2)."""
        if (place := int(self._places[t])) not in self._flows:
            end = min(place + 1 + self.repeats_frames, len(self._recorded) - 1)
            start = max(min(place, end - 1), 0)
            field = self._estimator.calc(self._recorded[start], self._recorded[end], None)  # type: ignore[call-overload]
            self._flows[place] = field / float(self._ticks[end] - self._ticks[start] or 1)
        return self._flows[place]

    @cached_property
    def own_flow(self) -> Floats:
        """A sample of the flow without the camera's pan, shape (2, times, height, width)."""
        if self.is_still:
            return np.zeros((2, 1, 1, 1), np.float32)
        times = range(0, len(self), _FRAME_STEP)
        flow = np.moveaxis(np.stack([self.flow(t)[::_STRIDE, ::_STRIDE] for t in times]), -1, 0)
        return np.asarray(flow - np.median(flow, axis=(2, 3), keepdims=True))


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
