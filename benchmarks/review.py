"""The review page on 10,000 photos, timed at its HTTP interface."""

import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.data import write_many_photos
from benchmarks.everyday_cases import dataset
from benchmarks.measure import command, results_table, verdict
from cssc.support.sheets import LOG_FILE

N_PHOTOS, N_ANSWERS, N_PAGES = 10_000, 3000, 40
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
            "ticked": [own for own in kinds if kinds[own] == label],
            "unticked": [own for own in kinds if kinds[own] != label],
        }
        return json.loads(self.fetch("api/group", body))


def next_groups(client: Client, items: list[Any]) -> list[float]:
    """The earlier answers go through the page too, so that the undo list is as long."""
    by_class: dict[str, list[str]] = {}
    for item in sorted(items, key=lambda item: item["id"])[:N_ANSWERS]:
        by_class.setdefault(client.classes[item["path"]], []).append(item["id"])
    for label, ids in by_class.items():
        client.fetch("api/label", {"items": ids, "value": label})
    state, delays = client.wait_for(lambda state: state["group"] and not state["solving"]), []
    for _ in range(N_PAGES):
        time.sleep(SECONDS_A_PAGE)
        start = time.perf_counter()
        state = client.wait_for(lambda state: state["group"], client.answer(state["group"]))
        delays.append(time.perf_counter() - start)
    return delays


def names_beside_labels(scratch: Path, classes: dict[str, str], extraction: float) -> list[object]:
    """Both runs start from the review's cache, and its time is added to each."""
    run = "cssc", "classify", "photos", "--out", "out"
    labelled = extraction + command(scratch, *run).seconds
    (scratch / "photos" / LOG_FILE).unlink()
    named = extraction + command(scratch, *run, "--names", ",".join(set(classes.values()))).seconds
    measured = f"{named:.0f} s, against {labelled:.0f} s: {named / labelled:.2f}x"
    return [
        "`--names` with all the names, beside labels",
        measured,
        "1.5x",
        verdict(named <= 1.5 * labelled),
    ]


def measure(
    server: "subprocess.Popen[str]", classes: dict[str, str], start: float
) -> tuple[float, list[list[object]]]:
    """Also the time to all features."""
    found = (re.search(r"http://\S+", line) for line in server.stderr or ())
    client = Client(next(match[0] for match in found if match), classes)
    for item in client.wait_for(lambda state: state["group"])["group"]["items"]:
        client.fetch(f"small/{item['id']}")
    first = time.perf_counter() - start
    while json.loads(client.fetch("api/state"))["extraction"]:
        time.sleep(2)
    client.wait_for(lambda state: not state["solving"])
    whole = time.perf_counter() - start
    items = json.loads(client.fetch(f"api/members?count={N_PHOTOS}"))["items"]
    client.fetch(f"small/{items[0]['id']}")
    before = psutil.Process(server.pid).memory_info().rss
    served = sum(len(client.fetch(f"small/{item['id']}")) for item in items)
    growth = psutil.Process(server.pid).memory_info().rss - before
    delays = next_groups(client, items)
    return whole, [
        [
            "Cold, to the first group and its pictures",
            f"{first:.1f} s; all features after {whole:.0f} s",
            "30 s",
            verdict(first <= 30),
        ],
        [
            f"With {N_ANSWERS:,} answers, to the next group, {N_PAGES} times",
            f"median {1000 * np.median(delays):.0f} ms, slowest {1000 * max(delays):.0f} ms",
            "200 ms",
            verdict(max(delays) <= 0.2),
        ],
        [
            "The server's growth while it serves every thumbnail",
            f"{growth / 1e6:.0f} MB, for {served / 1e6:.0f} MB of them",
            "a tenth",
            verdict(growth <= served / 10),
        ],
    ]


def run(data: Path) -> str:
    sources = [dataset(name, data).source for name in ("caltech101", "groceries")]
    review = [sys.executable, "-m", "cssc", "review", "photos", "--out", "out", "--no-browser"]
    with tempfile.TemporaryDirectory() as scratch:
        classes = write_many_photos(Path(scratch, "photos"), sources, N_PHOTOS)
        start = time.perf_counter()
        with subprocess.Popen(review, cwd=scratch, stderr=subprocess.PIPE, text=True) as server:
            try:
                whole, rows = measure(server, classes, start)
            finally:
                server.kill()
        rows.append(names_beside_labels(Path(scratch), classes, whole))
    return results_table(["Work", "Measured", "At most", ""], rows)
