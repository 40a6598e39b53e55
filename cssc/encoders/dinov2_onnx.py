"""The built-in encoders: DINOv2 in 8-bit integers, through ONNX Runtime."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cssc.encoders.hub import CONFIG, SHA256, WEIGHTS, Pinned, model_file, own_cache
from cssc.encoders.pixels import SIDE
from cssc.encoders.tokens import Tokens
from cssc.support.arrays import Array
from cssc.support.files import file_digest, write_bytes

PRECISION = "int8.2"
"""The number is the graph's version: raise it when the vectors change."""


def built_graph(model: Pinned) -> Path | None:
    """An intact one: its name ends in its digest."""
    found = sorted(own_cache().glob(f"{(stem := graph_stem(model))}-*.onnx"))
    return next((path for path in found if path.stem == f"{stem}-{file_digest(path)[:16]}"), None)


def graph_file(model: Pinned) -> Path:
    """Built on first use. It appears by a rename, so jobs that start together need no lock."""
    if built := built_graph(model):
        return built
    from safetensors.numpy import load_file

    from cssc.encoders.dinov2_graph import build_graph

    config = json.loads(model_file(*model, CONFIG).read_bytes())
    graph = build_graph(load_file(model_file(*model, WEIGHTS)), config, int8=True)
    path = own_cache() / f"{graph_stem(model)}-{hashlib.sha256(graph).hexdigest()[:16]}.onnx"
    write_bytes(path, graph, durable=True)
    return path


class OnnxDinov2:
    side, precision = SIDE, PRECISION
    batch_size = 1
    """A batch would share its scales, and a vector depend on the other pictures."""

    def __init__(self, graph: Path | bytes) -> None:
        """On one thread: each core has a process of its own."""
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def encode(self, squares: Sequence[Array], with_patches: bool = False) -> Tokens:
        passes = [self._session.run(None, {"pixels": square}) for square in squares]
        depths = passes[0] if len(passes) == 1 else map(np.concatenate, zip(*passes, strict=True))
        return Tokens.of(list(depths), with_patches)


def graph_stem(model: Pinned) -> str:
    """By the weights' checksum, so that only a graph that was built from checked ones is found."""
    return f"dinov2-{SHA256[model][WEIGHTS][:12]}-{PRECISION}"
