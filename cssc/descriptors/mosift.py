"""MoSIFT (Chen and Hauptmann 2009): SIFT keypoints that move, with a histogram of their flow.

Every fourth frame is used, or fewer where much moves. The flow is one DIS field for all scales.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from cssc.descriptors.histograms import orientation_votes, sift_normalise, triangles
from cssc.descriptors.inputs import Floats, Motion, to_polar

FRAME_STEP = 4
MIN_FLOW = 0.5
"""Pixels a frame."""
FLOW_STRIDE = 3
"""Pixels between the flow's samples. DIS's patches are 8 apart, and the smallest cell is 2.7."""
ENOUGH_KEYPOINTS, MAX_STANDING_FOR = 60, 2
"""A frame with a multiple of so many keypoints stands for as many frames, up to this."""


def describe(motion: Motion) -> Floats:
    """Shape (points, 256): SIFT, then the same 4 x 4 x 8 histogram of flow, not rotated."""
    sift, found = cv2.SIFT.create(), [np.empty((0, 256), np.float32)]
    left = [] if motion.is_still else list(range(0, len(motion), FRAME_STEP))
    while left:
        local = _describe_frame(sift, motion.sharp_frame(left[0]), motion.flow(left[0]))
        n_frames = min(max(len(local) // ENOUGH_KEYPOINTS, 1), MAX_STANDING_FOR, len(left))
        found += [local] * n_frames
        del left[:n_frames]
    return np.concatenate(found)


def _describe_frame(sift: cv2.SIFT, frame: NDArray[np.uint8], flow: Floats) -> Floats:
    moving = (cv2.magnitude(*cv2.split(flow)) >= MIN_FLOW).view(np.uint8)
    keypoints, appearance = sift.detectAndCompute(frame, moving) if moving.any() else ((), None)
    if not keypoints:
        return np.empty((0, 256), np.float32)
    places = np.array([(*keypoint.pt, keypoint.size) for keypoint in keypoints], np.float32)
    samples = flow[::FLOW_STRIDE, ::FLOW_STRIDE]
    votes = orientation_votes(*to_polar(samples[..., 0], samples[..., 1]))
    movement = _flow_histograms(votes, places / FLOW_STRIDE)
    return np.hstack([sift_normalise(np.asarray(appearance)), sift_normalise(movement)])


def _flow_histograms(votes: Floats, places: Floats) -> Floats:
    x, y, diameter = places.T
    cell = 1.5 * diameter[:, None]  # Three times the keypoint's σ, as in SIFT.
    offsets = cell * np.arange(-1.5, 2, dtype=np.float32)
    height, width, n_bins = votes.shape
    down = triangles(y[:, None] + offsets, cell[..., None], height)
    across = triangles(x[:, None] + offsets, cell[..., None], width)
    rows = down.reshape(-1, height) @ votes.reshape(height, -1)
    return (across[:, None] @ rows.reshape(len(places), 4, width, n_bins)).reshape(-1, 128)
