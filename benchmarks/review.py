"""How long the review page takes from an answer to the next question."""

import json
import re
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import fashion_features
from benchmarks.measure import verdict
from cssc.experiments.splits import Trial
from cssc.files import write_csv

N_ANSWERS = 100


def review_response(scratch: Path) -> list[list[object]]:
    """Answers come three a second, so the solver never rests."""
    X, classes = (array[:10_000] for array in fashion_features())
    (scratch / "table").mkdir()
    np.save(scratch / "table/features.npy", X)
    labels = [(row, classes[row]) for row in Trial(classes, 0, 0).labelled_per_class(1)]
    write_csv(scratch / "table/labels.csv", ("path", "label"), labels)
    arguments = [sys.executable, "-m", "cssc", "review", "table", "--out", "out", "--no-browser"]
    with subprocess.Popen(arguments, cwd=scratch, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                match[0]
                for line in server.stderr or ()
                if (match := re.search(r"http://\S+", line))
            )
            delays = _answer(address, classes)
        finally:
            server.kill()
    measured = f"median {1000 * np.median(delays):.0f} ms, slowest {1000 * max(delays):.0f} ms"
    return [
        [
            f"Review on 10,000 items: from an answer to the next question, {N_ANSWERS} times",
            measured,
            "200 ms",
            verdict(max(delays) <= 0.2),
        ]
    ]


def _answer(address: str, classes: Any) -> list[float]:
    def next_question(route: str, body: Any = None) -> Any:
        content = json.dumps(body).encode() if body else None
        request = urllib.request.Request(
            f"{address}api/{route}", content, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)["question"]

    def wait_for(question: Any) -> Any:
        deadline = time.monotonic() + 60
        while not question and time.monotonic() < deadline:
            time.sleep(0.05)
            question = next_question("state")
        return question

    question, delays = wait_for(None), []
    for _ in range(N_ANSWERS):
        time.sleep(0.33)
        first, second = (classes[int(item["path"])] for item in question)
        answer = {
            "items": [item["id"] for item in question],
            "value": "same" if first == second else "different",
        }
        start = time.perf_counter()
        question = wait_for(next_question("pair", answer))
        delays.append(time.perf_counter() - start)
    return delays
