"""The peer for DINOv2: a plain float32 transformers loop over a folder's JPEG files."""

import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image

_BATCH = 16


def main(folder: Path, output: Path) -> None:
    model = transformers.AutoModel.from_pretrained("facebook/dinov2-small")
    files, parts = sorted(folder.rglob("*.jpg")), []
    mean, deviation = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    for start in range(0, len(files), _BATCH):
        batch = files[start : start + _BATCH]
        squares = [Image.open(file).convert("RGB").resize((224, 224)) for file in batch]
        pixels = (torch.from_numpy(np.array(squares)) / 255 - mean) / deviation
        with torch.inference_mode():
            parts.append(model(pixels.permute(0, 3, 1, 2)).pooler_output)
    vectors = torch.nn.functional.normalize(torch.cat(parts)).numpy()
    np.savez(output, vectors=vectors, files=[file.relative_to(folder).as_posix() for file in files])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
