"""Long clips that each show one photo, with the real model."""

import shutil

import numpy as np
import pytest
from helpers import predictions
from PIL import Image

import cssc
from cssc.research.demo import write_clip

pytestmark = pytest.mark.slow


def test_they_are_judged_as_their_photos_and_change_nothing_for_the_others(shared, tmp_path):
    folder, out, animals = tmp_path / "animals", tmp_path / "out", shared / "data/caltech256"
    for name in ("087.goldfish", "250.zebra"):
        (folder / name).mkdir(parents=True)
        for number, file in enumerate(sorted((animals / name).iterdir())[:6]):
            shutil.copy(file, folder / name if number < 4 else folder)
    for number, file in enumerate(sorted((animals / "087.goldfish").iterdir())[6:9]):
        Image.open(file).convert("RGB").resize((224, 224)).save(folder / f"fish{number}.png")

    def judged():
        cssc.classify(folder, out, cores=1)
        rows = sorted(predictions(out).items())
        return [row["label"] for _, row in rows], [float(row["confidence"]) for _, row in rows]

    labels, confidences = judged()
    for still in list(folder.glob("*.png")):
        write_clip(still.with_suffix(".mp4"), [np.array(Image.open(still))] * 40, 2)
        still.unlink()
    assert labels[-3:] == ["087.goldfish"] * 3
    assert judged() == (labels, pytest.approx(confidences, abs=0.1))
