"""Our Harris3D points against those of Laptev's own program on his sample videos."""

import sys
from pathlib import Path

import numpy as np

from cssc.descriptors.harris3d import detect
from cssc.media.video import decode_frames


def agreement(folder: Path, video: str) -> tuple[int, int, float]:
    """His number of points, ours, and the share of his with one of ours within 2σ and 2τ."""
    listing = (folder / "walk-samples-stip.txt").read_text().split(f"# {video}\n")[1].split("#")[0]
    y, x, t, space_variance, time_variance = np.loadtxt(
        listing.splitlines(), usecols=range(4, 9)
    ).T[..., None]
    frames = np.stack(
        [frame.stored.to_ndarray(format="gray") for frame in decode_frames(folder / f"{video}.avi")]
    )
    ours = np.concatenate([level.points for level in detect(frames.astype(np.uint8))])
    close = np.hypot(y - ours[:, 1], x - ours[:, 2]) <= 2 * np.sqrt(space_variance)
    close &= np.abs(t - ours[:, 0]) <= 2 * np.sqrt(time_variance)
    return len(y), len(ours), float(close.any(axis=1).mean())


if __name__ == "__main__":
    for name in ("walk-simple", "walk-complex"):
        print(
            "{}: his points {}, ours {}, his found {:.0%}".format(
                name, *agreement(Path(sys.argv[1]), name)
            )
        )
