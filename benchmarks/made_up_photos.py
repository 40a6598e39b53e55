"""Large folders of photos, made from the real sets. Three photos of each class are labelled."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from PIL import Image, ImageChops

from cssc.support.files import write_csv

_N_LABELLED_CLASSES, _N_LABELS = 10, 3
_BURST = 5
_TURNS = None, *Image.Transpose

Maker = Callable[[Sequence[Path], int], tuple[Path, Image.Image, int]]
"""From the real photos and a number: the one that it shows, the picture, and its JPEG quality."""


def small(photos: Sequence[Path], number: int) -> tuple[Path, Image.Image, int]:
    """Once the real photos run out, they come again turned or mirrored, which makes no copy."""
    round_number, place = divmod(number, len(photos))
    picture, turn = Image.open(photos[place]).convert("RGB"), _TURNS[round_number % len(_TURNS)]
    return photos[place], picture if turn is None else picture.transpose(turn), 85


def large(photos: Sequence[Path], number: int) -> tuple[Path, Image.Image, int]:
    """12 megapixels, with noise, so that a file is about as large as a camera's."""
    photo, picture, _ = small(photos, number)
    return photo, _noisy(picture.resize((4000, 3000), Image.Resampling.BILINEAR), number), 90


def bursts(photos: Sequence[Path], number: int) -> tuple[Path, Image.Image, int]:
    """Five frames of each photo, as a camera in the hand takes them."""
    photo, picture, _ = small(photos, number // _BURST)
    size = np.array(picture.size)
    corner = (size * np.random.default_rng(number).uniform(0, 0.04, 2)).astype(int)
    return photo, _noisy(picture.crop((*corner, *corner + size * 24 // 25)), number), 85


def copies(photos: Sequence[Path], number: int) -> tuple[Path, Image.Image, int]:
    """Each photo, and four smaller copies of it."""
    photo, picture, _ = small(photos, number // _BURST)
    scale = 1 - number % _BURST / 8
    return photo, picture.resize((int(scale * picture.width), int(scale * picture.height))), 85


def write_folder(folder: Path, make: Maker, count: int, data: Path) -> None:
    sets = (
        data / "caltech256",
        data.parent / "everyday/caltech101",
        data.parent / "everyday/groceries",
    )
    photos = sorted(photo for real in sets for photo in real.rglob("*.jpg"))
    photos = [photos[row] for row in np.random.default_rng(0).permutation(len(photos))]

    def write(number: int) -> str:
        photo, picture, quality = make(photos, number)
        picture.save(folder / f"{number}.jpg", quality=quality)
        return photo.parent.name

    folder.mkdir(parents=True)
    classes = Parallel(-1, backend="threading")(map(delayed(write), range(count)))
    labels = [
        (f"{number}.jpg", name)
        for name, _ in Counter(classes).most_common(_N_LABELLED_CLASSES)
        for number in np.flatnonzero(np.array(classes) == name)[::_BURST][:_N_LABELS]
    ]
    write_csv(folder / "labels.csv", ("path", "label"), labels)


def _noisy(picture: Image.Image, seed: int) -> Image.Image:
    noise = np.random.default_rng(seed).integers(19, size=picture.size[::-1], dtype=np.uint8)
    return ImageChops.add(picture, Image.fromarray(noise).convert("RGB"), offset=-9)
