"""The peer for DINOv2: a plain float32 transformers loop over a folder's JPEG files."""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

_BATCH = 16


def main(folder: Path) -> None:
    model = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
    files = sorted(folder.rglob("*.jpg"))
    for start in range(0, len(files), _BATCH):
        batch = files[start : start + _BATCH]
        squares = [Image.open(file).convert("RGB").resize((224, 224)) for file in batch]
        with torch.inference_mode():
            model(torch.from_numpy(np.array(squares)).permute(0, 3, 1, 2) / 255)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
