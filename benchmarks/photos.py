"""The image descriptors, cold, beside decoding or a plain loop."""

import tempfile
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data as samples

from benchmarks.decoding import (
    CORES,
    decode_all,
    decode_photo,
    ratio_row,
    ratio_table,
    through_workflow,
)
from benchmarks.measure import Measured, isolated, timed
from cssc.datasets.inventory import Selection, take_inventory
from cssc.datasets.manifest import with_keys
from cssc.descriptors import PHOTO_DESCRIPTORS
from cssc.features.extraction import extract
from cssc.features.matrix import assemble
from cssc.features.planning import Plan, choose_recipe, missing_work
from cssc.features.recipe import deep_is_installed
from cssc.features.vocabulary import fit_vocabularies
from cssc.media.images import read_image

MODEL = "facebook/dinov2-small"


def library_steps(folder: Path) -> Measured:
    """What the workflow's jobs do, without the time that it takes to start them."""
    with tempfile.TemporaryDirectory() as scratch, get_context("fork").Pool(CORES) as pool:

        def work() -> None:
            items = with_keys(take_inventory(folder, Selection()), folder, [])
            recipe, wanted = choose_recipe(
                items, PHOTO_DESCRIPTORS, "", Path(scratch), Path(scratch, "history"), True
            )
            fit_vocabularies(Plan(recipe, wanted, []), items, folder, CORES)
            lacking = missing_work(items, recipe)
            pool.map(
                partial(extract, folder=folder, recipe=recipe, title=""),
                [lacking[n::CORES] for n in range(CORES)],
            )
            assemble(items, recipe, PHOTO_DESCRIPTORS)

        return timed(work)


def with_dinov2(files: list[Path], plain: bool) -> Measured:
    import torch
    import transformers

    from cssc.descriptors import dinov2

    module = (
        transformers.AutoModel.from_pretrained(MODEL)
        if plain
        else dinov2.load_network(MODEL).module
    )

    def plain_loop() -> None:
        for start in range(0, len(files), 16):
            squares = [
                Image.open(file).convert("RGB").resize((224, 224))
                for file in files[start : start + 16]
            ]
            with torch.inference_mode():
                module(torch.from_numpy(np.array(squares)).permute(0, 3, 1, 2) / 255)

    def ours() -> str:
        dinov2.describe([read_image(file) for file in files], MODEL)
        return str(module.dtype).removeprefix("torch.")

    return timed(plain_loop if plain else ours)


def write_large_photos(folder: Path, count: int, size: tuple[int, int] = (4000, 3000)) -> None:
    """Enlarged, with noise, so that a file is about as large as a camera's."""
    rng, picture = (
        np.random.default_rng(0),
        np.asarray(Image.fromarray(samples.coffee()).resize(size)),
    )
    noisy = (
        (picture + rng.integers(-9, 10, (*picture.shape[:2], 1), np.int16))
        .clip(0, 255)
        .astype(np.uint8)
    )
    for number in range(count):
        Image.fromarray(np.roll(noisy, 17 * number, axis=1)).save(
            folder / f"{number}.jpg", quality=90
        )


def run(data: Path) -> str:
    photos = data / "caltech256"
    floor, alone = isolated(decode_all, decode_photo, photos), isolated(library_steps, photos)
    whole = through_workflow(data, "caltech256", CORES)
    rows = [
        ratio_row("Caltech, four descriptors, without Snakemake", alone, floor, "decoding", 8),
        ratio_row("The same with the start of Snakemake and its jobs", whole, floor, "decoding", 8),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_large_photos(Path(scratch), 120)
        floor, ours = (
            isolated(decode_all, decode_photo, Path(scratch)),
            isolated(library_steps, Path(scratch)),
        )
    work = "120 JPEGs of 12 megapixels, four descriptors, without Snakemake"
    rows.append(ratio_row(work, ours, floor, "full-size decoding", 1))
    if deep_is_installed():
        files = sorted(photos.glob("*/*.jpg"))[:64]
        ours, plain = (isolated(with_dinov2, files, plain) for plain in (False, True))
        goal = 1 if ours.value == "float32" else round(1 / 1.5, 2)
        rows.append(
            ratio_row(
                f"DINOv2 on 64 photos, in {ours.value}", ours, plain, "plain float32 loop", goal
            )
        )
    return ratio_table(rows)
