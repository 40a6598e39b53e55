"""`cssc.Sorter`: a sorter in a program, a picture at a time."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from PIL import Image

from cssc.catalog.digests import content_key
from cssc.catalog.listing import kind_of
from cssc.catalog.table import CLIP, PHOTO
from cssc.features.single import PhotoDescriber, PhotoFeatures
from cssc.features.sorter_file import read_sorter
from cssc.media.images import Pixels, pixels_of, read_image
from cssc.options import Options
from cssc.run.inspection_notes import explain_false_alarms
from cssc.run.judge import Judge
from cssc.support.arrays import Array
from cssc.support.errors import UnreadableError, UserError, one_line, unknown
from cssc.verdicts.predictions import Predictions

if TYPE_CHECKING:
    import pandas as pd

AnyPicture: TypeAlias = str | os.PathLike[str] | Image.Image | Array
KEYWORDS = "false_alarms", "doubt_below", "closed", "tags", "features", "model"
_UNSHRUNK = 10**6


class PictureVerdict(NamedTuple):
    label: str
    confidence: float
    sure: bool
    score: float
    x: float
    y: float
    width: float
    height: float
    tags: tuple[str, ...] | None
    """None unless the sorter is of tags."""

    @classmethod
    def of(cls, found: Predictions, row: int, box: tuple[float, ...]) -> "PictureVerdict":
        _, label, confidence, _ = found.take([row], [""]).rows()[0]
        tags = tuple(found.classes[said.number] for said in found.said_of(row))
        sure, score = bool(label) and row not in found.doubtful, found.unusualness[row]
        x, y, width, height = map(float, box[:4])
        return cls(
            label,
            confidence,
            sure,
            score,
            x,
            y,
            width,
            height,
            None if found.tags is None else tags,
        )

    def reported(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}


class Sorter:
    """What a run was taught, for judging pictures one by one. It writes nothing.

    A verdict depends only on the sorter and the picture. Any number of threads may share one.

    Examples
    --------
    >>> sorter = cssc.Sorter.load("out/sorter.npz")  # doctest: +SKIP
    >>> sorter.predict(["a.jpg", image, rgb])  # doctest: +SKIP
    """

    def __init__(self, judge: Judge, describer: PhotoDescriber) -> None:
        """Internal: use `load`."""
        self._judge, self._describer = judge, describer

    @classmethod
    def load(cls, path: str | os.PathLike[str], **keywords: Any) -> "Sorter":
        """From a sorter.npz for photos. A mistake in the input raises `cssc.UserError`.

        The keywords are those of `cssc apply` that bear on one picture: `false_alarms`,
        `doubt_below`, `closed`, `tags`, `features` and `model`.
        """
        if others := keywords.keys() - set(KEYWORDS):
            raise TypeError(unknown("keyword", min(others), KEYWORDS))
        options, stored = Options.of_keywords(keywords), read_sorter(Path(path))
        stored = stored.as_tags() if options.tags else stored
        if options.closed and (stored.has_tags or len(stored.evidence.class_counts) < 2):
            raise UserError("closed gives every picture one class, and so needs at least two")
        descriptors = stored.descriptors_for(options.descriptors, {PHOTO})
        has_model = any(descriptor.uses_encoder for descriptor in descriptors)
        model = stored.encoder_for(options.model).load() if has_model else None
        judge = Judge(stored, options)
        checks = None if stored.has_tags or options.closed else judge.frozen.fit.checks
        explain_false_alarms(Path(path).name, judge.classes, checks, judge.rate)
        sorter = cls(judge, PhotoDescriber(stored, model))
        sorter.verdict(np.zeros((8, 8, 3), np.uint8))  # So that the first picture is not slow.
        return sorter

    @property
    def classes(self) -> list[str]:
        """Or its tags."""
        return list(self._judge.classes)

    def predict(self, pictures: Iterable[AnyPicture] | AnyPicture) -> "pd.DataFrame":
        """A row for each path, PIL image, or uint8 array in RGB order; also for one alone.

        `label` and `confidence` are as in predictions.csv, so a picture that is set apart has an
        empty label. `sure` says that it has a label and no doubt. `score` and the box (`x`, `y`,
        `width`, `height`) are as in unusual.csv. A sorter of tags adds the column `tags`.
        """
        import pandas as pd  # Slow to import, and `--watch` never needs it.

        given: Any = [pictures] if _is_one(pictures) else pictures
        columns = PictureVerdict._fields[: None if self._judge.sorter.has_tags else -1]
        rows = [self.verdict(picture)[: len(columns)] for picture in given]
        return pd.DataFrame(rows, columns=list(columns))

    def heat_map(self, picture: AnyPicture) -> Array:
        """How much each place stands out from the scene, in the shape of the upright picture.

        0 is a usual place. Without a fixed scene the picture is judged as a whole, so every place
        has its `score`.
        """
        key, found = self._described(picture)
        heat = [[self._verdict(key, found).score]] if found.heat is None else found.heat
        small = Image.fromarray(np.array(heat, np.float32))
        return np.array(small.resize(_size_of(picture), Image.Resampling.BILINEAR))

    def verdict(self, picture: AnyPicture, mends: bool = True) -> PictureVerdict:
        """Internal. `mends` is as for `read_image`."""
        return self._verdict(*self._described(picture, mends))

    def __repr__(self) -> str:
        return f"<Sorter: {', '.join(self.classes)}>"

    def _verdict(self, key: str, found: PhotoFeatures) -> PictureVerdict:
        judged = self._judge.judge([""], [key], found.values, found.patches)
        return PictureVerdict.of(judged.predictions, 0, found.box)

    def _described(self, picture: AnyPicture, mends: bool = True) -> tuple[str, PhotoFeatures]:
        if not isinstance(picture, str | os.PathLike):
            return "", self._describer.describe(partial(pixels_of, _as_image(picture)), "")
        if kind_of((path := Path(picture)).name) == CLIP:
            raise UserError(f"{path} is a clip: sort it with cssc.classify(..., sorter=...)")
        read: Callable[[int], Pixels] = partial(read_image, path, mends=mends)
        try:
            return (key := content_key(path, PHOTO)), self._describer.describe(read, key)
        except UnreadableError as error:
            raise UnreadableError(f"{path}: {error}") from error
        except OSError as error:
            raise UnreadableError(one_line(error)) from error


def _is_one(pictures: object) -> bool:
    if isinstance(pictures, np.ndarray) and pictures.dtype.kind in "uifb":
        return pictures.ndim < 4
    return isinstance(pictures, str | os.PathLike | Image.Image)


def _as_image(picture: object) -> Image.Image:
    if isinstance(picture, Image.Image):
        return picture
    if not isinstance(picture, np.ndarray):
        raise UserError(f"give a path, a PIL image or an array, not {type(picture).__name__}")
    is_grey = picture.ndim == 2 or picture.shape[2:] == (1,)
    is_usable = picture.dtype == np.uint8 or (is_grey and picture.dtype == np.uint16)
    if not (is_usable and picture.size and (is_grey or picture.shape[2:] in ((3,), (4,)))):
        raise UserError(
            "an array must be uint8 of shape (height, width) or (height, width, 3) in RGB order, "
            f"not {picture.dtype} of shape {picture.shape}"
        )
    return Image.fromarray(picture.reshape(picture.shape[:2]) if is_grey else picture)


def _size_of(picture: AnyPicture) -> tuple[int, int]:
    """Width and height, upright."""
    if isinstance(picture, str | os.PathLike):
        pixels = read_image(Path(picture), _UNSHRUNK)
    else:
        pixels = pixels_of(_as_image(picture), _UNSHRUNK)
    return pixels.shape[1], pixels.shape[0]
