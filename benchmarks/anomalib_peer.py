"""anomalib's PatchCore or AnomalyDINO, at its defaults, on one core.

It runs in a Python of its own, since anomalib needs another PyTorch. It reads draws of examples and
pictures as JSON, and prints each picture's score and seconds.
"""

import json
import sys
import time
from importlib import import_module
from typing import Any

from PIL import Image


def judged(name: str, examples: list[str], pictures: list[str]) -> list[tuple[float, float]]:
    torch, transforms = (
        import_module("torch"),
        import_module("torchvision.transforms.v2.functional"),
    )
    torch.set_num_threads(1)
    peer = getattr(import_module("anomalib.models"), name)()

    def batch_of(path: str) -> Any:
        pixels = transforms.to_image(Image.open(path).convert("RGB"))
        return peer.pre_processor.transform(pixels[None] / 255)

    found = []
    with torch.no_grad():
        for path in examples:
            peer.model.train()(batch_of(path))
        peer.fit()
        for path in pictures:
            start = time.perf_counter()
            score = float(peer.model.eval()(batch_of(path)).pred_score)
            found.append((score, time.perf_counter() - start))
    return found


if __name__ == "__main__":
    print(json.dumps([judged(sys.argv[1], *draw) for draw in json.load(sys.stdin)]))
