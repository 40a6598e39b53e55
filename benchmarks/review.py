"""The review page on large folders, timed at its HTTP interface."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE
from typing import Any

import numpy as np
import psutil
from PIL import Image

from benchmarks import free_encoder, made_up_photos
from benchmarks.data import fashion_images
from benchmarks.measure import results_table, verdict
from cssc.encoders.hub import DINOV2_BASE
from cssc.support.sheets import LOG_FILE

N_PHOTOS, N_ITEMS, N_PAGES = 10_000, 100_000, 20
SECONDS_A_PAGE = 2


class Client:
    def __init__(self, address: str, classes: dict[str, str]) -> None:
        self.address, self.classes = address, classes

    def fetch(self, route: str, body: Any = None) -> bytes:
        content = json.dumps(body).encode() if body else None
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(self.address + route, content, headers)
        with urllib.request.urlopen(request, timeout=60) as response:
            return bytes(response.read())

    def wait_for(self, condition: Callable[[Any], Any], state: Any = None) -> Any:
        while not condition(state := state or json.loads(self.fetch("api/state"))):
            if state["problem"]:
                raise RuntimeError(state["problem"])
            state = None
            time.sleep(0.05)
        return state

    def answer(self, group: Any) -> Any:
        """As the true classes say."""
        kinds = {item["id"]: self.classes[item["path"]] for item in group["items"]}
        label = group["label"] or Counter(kinds.values()).most_common(1)[0][0]
        body = {
            "items": list(kinds),
            "proposed": group["label"],
            "value": label,
            "ticked": [item_id for item_id in kinds if kinds[item_id] == label],
            "unticked": [item_id for item_id in kinds if kinds[item_id] != label],
        }
        return json.loads(self.fetch("api/group", body))


@contextmanager
def reviewing(
    folder: Path, classes: dict[str, str], *options: str, variables: Mapping[str, str] = {}
) -> Iterator[Client]:
    line = [sys.executable, "-m", "cssc", "review", folder, "--out", f"{folder}.out", *options]
    with subprocess.Popen(
        [*map(str, line), "--no-browser"], env=os.environ | variables, stderr=PIPE, text=True
    ) as server:
        try:
            found = (re.search(r"http://\S+", line) for line in server.stderr or ())
            yield Client(next(match[0] for match in found if match), classes)
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                process.kill()


def first_group(scratch: Path, data: Path) -> list[object]:
    made_up_photos.write_folder(scratch / "photos", made_up_photos.small, N_PHOTOS, data)
    (scratch / "photos/labels.csv").unlink()
    start = time.perf_counter()
    with reviewing(scratch / "photos", {}) as client:
        for item in client.wait_for(lambda state: state["group"])["group"]["items"]:
            client.fetch(f"small/{item['id']}")
        seconds = time.perf_counter() - start
    title = f"From a cold start on {N_PHOTOS:,} photos to the first group and its pictures"
    return [title, f"{seconds:.1f} s", "12.5 s", verdict(seconds <= 12.5)]


def write_fashion(folder: Path) -> dict[str, str]:
    """Fashion-MNIST, and then mirrored. Returns each file's class."""
    (images, numbers), classes = fashion_images(), {}
    folder.mkdir()
    for number, image in enumerate([*images, *images[: N_ITEMS - len(images), :, ::-1]]):
        Image.fromarray(image).save(folder / f"{number}.png")
        classes[f"{number}.png"] = f"kind {numbers[number % len(images)]}"
    return classes


def next_groups(client: Client, kind: str) -> list[object]:
    """From no labels, so that new classes outdate the groups that were kept ready."""
    state, delays = client.wait_for(lambda state: not (state["extraction"] or state["solving"])), []
    for _ in range(N_PAGES):
        time.sleep(SECONDS_A_PAGE)
        start = time.perf_counter()
        state = client.wait_for(lambda state: state["group"], client.answer(state["group"]))
        delays.append(time.perf_counter() - start)
    return [
        f"From an answer to the next group, among {N_ITEMS:,} items with {kind}",
        f"median {np.median(delays):.2f} s, slowest {max(delays):.2f} s",
        "0.5 s",
        verdict(max(delays) <= 0.5),
    ]


def run(data: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        rows, folder = [first_group(Path(scratch), data)], Path(scratch, "fashion")
        classes, variables = write_fashion(folder), free_encoder.install(Path(scratch))
        features = "--features", "dinov2", "--model", DINOV2_BASE.model
        for kind, *options in (["classes"], ["tags", "--tags"]):
            with reviewing(folder, classes, *features, *options, variables=variables) as client:
                rows.append(next_groups(client, kind))
            (folder / LOG_FILE).unlink()
    return results_table(["Work", "Measured", "At most", ""], rows)
