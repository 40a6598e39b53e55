"""Demo photos and clips, made offline from the pictures that scikit-image and scikit-learn ship."""

from collections.abc import Callable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image
from skimage import data
from sklearn.datasets import load_sample_image

from cssc.support.arrays import Array

_PHOTO_SIDE = 128
_CLIP_WIDTH, _CLIP_HEIGHT, _CLIP_FRAMES = 96, 72, 20


def make_photos(folder: Path) -> None:
    """A class is a source picture. Its photos are turned, tinted crops, some partly hidden."""
    rng, pictures = np.random.default_rng(0), _pictures()
    for name, path in _places(folder, list(pictures), 40, 10, ".jpg", rng):
        photo = _crop(pictures[name], _PHOTO_SIDE, rng).astype(float)
        if rng.random() < 0.4:
            side, (top, left) = _PHOTO_SIDE // 3, rng.integers(_PHOTO_SIDE * 2 // 3, size=2)
            photo[top : top + side, left : left + side] = _crop(
                pictures[rng.choice(list(pictures))], side, rng
            )
        photo = photo * rng.uniform(0.75, 1.15) * rng.uniform(0.88, 1.12, 3)
        photo += rng.normal(0, rng.uniform(0, 5), photo.shape)
        Image.fromarray(photo.clip(0, 255).astype(np.uint8)).save(path, quality=88)


def make_clips(folder: Path) -> None:
    """A class is a way to move. The scene and the objects are random, so only motion tells."""
    rng, pictures = np.random.default_rng(0), list(_pictures().values())
    moves: dict[str, Callable[[float], complex]] = {
        "bounce": lambda phase: 1j * (1 - 2 * abs(np.sin(phase / 2))),
        "circle": lambda phase: np.exp(1j * phase),
        "shake": lambda phase: np.sin(phase),
    }
    rows, columns = np.mgrid[:_CLIP_HEIGHT, :_CLIP_WIDTH]
    for name, path in _places(folder, list(moves), 40, 4, ".mp4", rng):
        scene, skin = (
            _crop(pictures[rng.integers(len(pictures))], 2 * _CLIP_WIDTH, rng) for _ in range(2)
        )
        reach = rng.uniform(5, 10) * np.exp(1j * rng.normal(0, 0.3))
        speed, start, radius = rng.uniform(0.45, 0.8), rng.uniform(0, 7), rng.uniform(11, 18)
        home = complex(rng.uniform(0.3, 0.7) * _CLIP_WIDTH, rng.uniform(0.4, 0.6) * _CLIP_HEIGHT)
        pan, frames = complex(*rng.normal(0, 0.2, 2)), []
        for t in range(_CLIP_FRAMES):
            place = home + reach * moves[name](start + speed * t)
            inside = np.abs(columns + 1j * rows - place)[..., None] < radius
            frames.append(
                np.where(inside, _window(255 - skin, home - place), _window(scene, pan * t))
            )
        write_clip(path, frames)


def write_clip(path: Path, frames: list[Array], rate: int = 12) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream(
            "mpeg4", rate=rate, options={"qmin": "2", "qmax": "3", "threads": "1"}
        )
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        container.mux(stream.encode())


def _pictures() -> dict[str, Array]:
    return {
        "astronaut": data.astronaut(),
        "cat": data.chelsea(),
        "coffee": data.coffee(),
        "flower": load_sample_image("flower.jpg"),
        "motorcycle": data.stereo_motorcycle()[0],
        "temple": load_sample_image("china.jpg"),
    }


def _places(
    folder: Path,
    classes: list[str],
    n_labelled: int,
    n_unlabelled: int,
    ending: str,
    rng: np.random.Generator,
) -> Iterator[tuple[str, Path]]:
    """Each item's class and file. The names are shuffled numbers, so they give nothing away."""
    homes = [
        (name, home)
        for name in classes
        for home in [name] * n_labelled + ["unlabelled"] * n_unlabelled
    ]
    for number, (name, home) in zip(rng.permutation(len(homes)), homes, strict=True):
        (folder / home).mkdir(parents=True, exist_ok=True)
        yield name, folder / home / f"{number:03}{ending}"


def _crop(picture: Array, side: int, rng: np.random.Generator) -> Array:
    height, width = picture.shape[:2]
    centre = rng.uniform(0.25, 0.75, 2) * (width, height)
    zoom = side / (min(height, width) * rng.uniform(0.25, 0.6))
    matrix: Array = cv2.getRotationMatrix2D(tuple(centre), rng.uniform(-40, 40), zoom)
    matrix[:, 2] += side / 2 - centre
    return cv2.warpAffine(
        cv2.GaussianBlur(picture, (3, 3), 0), matrix, (side, side), borderMode=cv2.BORDER_REFLECT
    )


def _window(picture: Array, shift: complex) -> Array:
    centre = (picture.shape[1] / 2 + shift.real, picture.shape[0] / 2 + shift.imag)
    return cv2.getRectSubPix(picture, (_CLIP_WIDTH, _CLIP_HEIGHT), centre)
