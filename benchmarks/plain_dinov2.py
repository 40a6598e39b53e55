"""The peer for DINOv2: a plain transformers loop over a folder's JPEG files.

Its arguments are the folder, the file for the vectors, the model and the precision.
"""

import os
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image


class Photos(torch.utils.data.Dataset[torch.Tensor]):
    def __init__(self, files: list[Path]) -> None:
        self.files = files

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, number: int) -> torch.Tensor:
        with Image.open(self.files[number]) as picture:
            picture.draft("RGB", (224, 224))
            return torch.from_numpy(np.array(picture.convert("RGB").resize((224, 224))))


def main(folder: str, output: str, name: str, precision: str) -> None:
    """On a GPU all cores decode. On a processor the model needs them."""
    device, dtype = "cuda" if torch.cuda.is_available() else "cpu", getattr(torch, precision)
    model = transformers.AutoModel.from_pretrained(name, dtype=dtype).to(device)
    files, parts = sorted(Path(folder).rglob("*.jpg")), []
    size, n_workers = (64, os.cpu_count() or 1) if device == "cuda" else (8, 0)
    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], device=device)
    for squares in torch.utils.data.DataLoader(Photos(files), size, num_workers=n_workers):
        pixels = (squares.to(device) / 255 - mean) / deviation
        with torch.inference_mode():
            parts.append(model(pixels.to(dtype).permute(0, 3, 1, 2)).pooler_output)
    vectors = torch.nn.functional.normalize(torch.cat(parts).float()).cpu().numpy()
    np.savez(output, vectors=vectors, files=[file.relative_to(folder).as_posix() for file in files])


if __name__ == "__main__":
    main(*sys.argv[1:])
