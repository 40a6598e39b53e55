"""MoSIFT (Chen and Hauptmann 2009): SIFT keypoints that move, with a histogram of their flow.

Every fourth frame is used, and the flow is one DIS field for all scales.
"""

import cv2
import numpy as np

from cssc.descriptors.histograms import orientation_votes, sift_normalise, triangles
from cssc.descriptors.inputs import Floats, Motion, to_polar

FRAME_STEP = 4
MIN_FLOW = 0.5
"""Pixels a frame."""


def describe(motion: Motion) -> Floats:
    """Shape (points, 256): SIFT, then the same 4 x 4 x 8 histogram of flow, not rotated."""
    sift = cv2.SIFT.create()
    found = [np.empty((0, 256), np.float32)]
    for frame, flow in zip(motion.frames[::FRAME_STEP], motion.flow[::FRAME_STEP], strict=True):
        speed, turns = to_polar(flow[..., 0], flow[..., 1])
        moving = (speed >= MIN_FLOW).view(np.uint8)
        if not moving.any():
            continue
        keypoints, appearance = sift.detectAndCompute(frame, moving)
        if keypoints:
            places = np.array([(*keypoint.pt, keypoint.size) for keypoint in keypoints], np.float32)
            movement = _flow_histograms(orientation_votes(speed, turns), places)
            found.append(
                np.hstack([sift_normalise(np.asarray(appearance)), sift_normalise(movement)])
            )
    return np.concatenate(found)


def _flow_histograms(votes: Floats, places: Floats) -> Floats:
    x, y, diameter = places.T
    cell = 1.5 * diameter[:, None]  # Three times the keypoint's σ, as in SIFT.
    offsets = cell * np.arange(-1.5, 2, dtype=np.float32)
    height, width, n_bins = votes.shape
    down = triangles(y[:, None] + offsets, cell[..., None], height)
    across = triangles(x[:, None] + offsets, cell[..., None], width)
    rows = down.reshape(-1, height) @ votes.reshape(height, -1)
    return (across[:, None] @ rows.reshape(len(places), 4, width, n_bins)).reshape(-1, 128)
