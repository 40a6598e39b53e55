"""Feature extraction, cold, beside only decoding the same files on the same cores."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import av
import numpy as np
from PIL import Image
from skimage import data as samples
from threadpoolctl import threadpool_limits

from benchmarks.measure import Measured, isolated, snakemake, timed, verdict
from cssc.datasets.inventory import Selection, take_inventory
from cssc.datasets.manifest import with_keys
from cssc.descriptors import PHOTO_DESCRIPTORS
from cssc.features.extraction import extract
from cssc.features.matrix import assemble
from cssc.features.planning import Plan, choose_recipe, missing_work
from cssc.features.recipe import deep_is_installed
from cssc.features.vocabulary import fit_vocabularies
from cssc.media.images import read_image
from cssc.reports.markdown import markdown_table

CORES = os.cpu_count() or 1
MODEL = "facebook/dinov2-small"


def decode_photo(path: Path) -> None:
    with Image.open(path) as image:
        np.asarray(image.convert("RGB"))


def decode_clip(path: Path) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            frame.to_ndarray()


def decode_all(decode: Callable[[Path], None], folder: Path) -> Measured:
    files = [folder / item.path for item in take_inventory(folder, Selection()) if item.usable]
    with Pool(CORES) as pool:
        return timed(lambda: pool.map(decode, files, chunksize=8) and None)


def library_steps(folder: Path) -> Measured:
    """What the workflow's jobs do, without the time that it takes to start them."""
    with tempfile.TemporaryDirectory() as scratch, Pool(CORES, threadpool_limits, (1,)) as pool:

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


def through_workflow(data: Path, name: str, cores: int) -> Measured:
    with tempfile.TemporaryDirectory() as scratch:
        return snakemake(
            Path(scratch),
            cores,
            f"features/sets/{name}/features.npy",
            "--config",
            f"data_dir={data}",
        )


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


def ratio_row(work: str, ours: Measured, floor: Measured, what: str, goal: float) -> list[object]:
    ratio = ours.seconds / floor.seconds
    return [
        work,
        ours,
        f"{what}: {floor.seconds:.1f} s",
        f"{ratio:.2f}x",
        f"{goal:g}x",
        verdict(ratio <= goal),
    ]


def run(data: Path) -> str:
    photos, clips = data / "caltech256", data / "hockeyfight"
    decoding = isolated(decode_all, decode_photo, photos)
    hockey = through_workflow(data, "hockeyfight", CORES)
    rows = [
        ratio_row(
            "HockeyFight, STIP and MoSIFT, by the workflow",
            hockey,
            isolated(decode_all, decode_clip, clips),
            "decoding",
            30,
        ),
        ratio_row(
            "Caltech, four descriptors, in one process pool",
            isolated(library_steps, photos),
            decoding,
            "decoding",
            8,
        ),
        ratio_row(
            "The same by the workflow, with the start of Snakemake and its jobs",
            through_workflow(data, "caltech256", CORES),
            decoding,
            "decoding",
            8,
        ),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        write_large_photos(Path(scratch), 200)
        floor = isolated(decode_all, decode_photo, Path(scratch))
        rows.append(
            ratio_row(
                "200 JPEGs of 12 megapixels, four descriptors, in one process pool",
                isolated(library_steps, Path(scratch)),
                floor,
                "full-size decoding",
                1,
            )
        )
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "hockeyfight").mkdir()
        for clip in sorted(clips.iterdir())[::4]:
            Path(scratch, "hockeyfight", clip.name).symlink_to(clip)
        one, two, eight = (
            through_workflow(Path(scratch), "hockeyfight", cores) for cores in (1, 2, 8)
        )
        rows.append(
            ratio_row("A quarter of HockeyFight, `--cores 2`", two, one, "`--cores 1`", 0.6)
        )
        rows.append(ratio_row("The same, `--cores 8`", eight, two, "`--cores 2`", 1.05))
    if deep_is_installed():
        files = sorted(photos.glob("*/*.jpg"))[:96]
        ours, plain = (isolated(with_dinov2, files, plain) for plain in (False, True))
        goal = 1 if ours.value == "float32" else round(1 / 1.5, 2)
        rows.append(
            ratio_row(
                f"DINOv2 on 96 photos, in {ours.value}", ours, plain, "plain float32 loop", goal
            )
        )
    return markdown_table(["Work", "Measured", "Beside", "Ratio", "At most", ""], rows)
