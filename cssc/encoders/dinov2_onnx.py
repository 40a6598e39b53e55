"""The built-in encoders: DINOv2 in 8-bit integers, through ONNX Runtime."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

from cssc.encoders.hub import CONFIG, SHA256, WEIGHTS, Pinned, model_file, own_cache
from cssc.encoders.pixels import squeezed
from cssc.encoders.tokens import Tokens
from cssc.support.arrays import Array
from cssc.support.files import file_digest, write_bytes

PRECISION = "int8.2"
"""The number is the graph's version: raise it when the vectors change."""


def built_graph(model: Pinned) -> Path | None:
    """An intact one: its name ends in its digest."""
    found = sorted(own_cache().glob(f"{(stem := _stem(model))}-*.onnx"))
    return next((path for path in found if path.stem == f"{stem}-{file_digest(path)[:16]}"), None)


def graph_file(model: Pinned) -> Path:
    """Built on first use. It appears by a rename, so jobs that start together need no lock."""
    if built := built_graph(model):
        return built
    from safetensors.numpy import load_file

    from cssc.encoders.dinov2_graph import build_graph

    config = json.loads(model_file(*model, CONFIG).read_bytes())
    graph = build_graph(load_file(model_file(*model, WEIGHTS)), config, int8=True)
    path = own_cache() / f"{_stem(model)}-{hashlib.sha256(graph).hexdigest()[:16]}.onnx"
    write_bytes(path, graph, durable=True)
    return path


def open_session(graph: Path | bytes) -> Any:
    """On one thread: each core has a process of its own."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@cache
def session_of(model: Pinned) -> Any:
    return open_session(graph_file(model))


def encode(rgb: Array, session: Any) -> Tokens:
    """One at a time: a batch would share its scales, and a vector depend on the other pictures."""
    return Tokens.of([own[0] for own in session.run(None, {"pixels": squeezed(rgb)})])


def _stem(model: Pinned) -> str:
    """By the weights' checksum, so that only a graph that was built from checked ones is found."""
    return f"dinov2-{SHA256[model][WEIGHTS][:12]}-{PRECISION}"
