"""The floor for a run: decode a folder's JPEG files and resize them, in a process a core."""

import sys
from multiprocessing import Pool
from pathlib import Path

from PIL import Image


def decode(file: Path) -> None:
    with Image.open(file) as picture:
        picture.draft("RGB", (224, 224))
        picture.convert("RGB").resize((224, 224))


if __name__ == "__main__":
    with Pool() as pool:
        pool.map(decode, sorted(Path(sys.argv[1]).rglob("*.jpg")), chunksize=8)
