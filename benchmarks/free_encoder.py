"""Stand-ins for the built-in models that cost next to nothing, so that all else can be timed."""

import hashlib
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from cssc.encoders.dinov2_onnx import graph_stem
from cssc.encoders.hub import DINOV2, DINOV2_BASE
from cssc.encoders.pixels import SIDE
from cssc.scenes.details import GRID


def install(assets: Path) -> dict[str, str]:
    """Returns the environment in which cssc takes them for the graphs that it has built."""
    (assets / "cssc").mkdir(parents=True, exist_ok=True)
    for model, width, n_patches in ((DINOV2, 384, GRID**2), (DINOV2_BASE, 768, 1)):
        graph = _graph(width, n_patches)
        name = f"{graph_stem(model)}-{hashlib.sha256(graph).hexdigest()[:16]}.onnx"
        (assets / "cssc" / name).write_bytes(graph)
    return {"HF_ASSETS_CACHE": str(assets)}


def _graph(width: int, n_patches: int) -> bytes:
    """Each token is a projection of a few pixels. Only the test of the scene reads patches."""
    rng, step = np.random.default_rng(0), SIDE // GRID
    constants = {
        "starts": np.array([step // 2] * 2),
        "ends": np.array([SIDE] * 2),
        "axes": np.array([0, 1]),
        "steps": np.array([step] * 2),
        "grey": np.float32(127.5),
        "by_patch": np.array([1, n_patches, -1]),
        "flat": np.array([1, 1, -1]),
        "to_patch": rng.normal(size=(3 * GRID**2 // n_patches, width)).astype(np.float32),
        "to_whole": rng.normal(size=(3 * GRID**2, width)).astype(np.float32),
    }
    nodes = [
        helper.make_node("Slice", ["pixels", "starts", "ends", "axes", "steps"], ["bytes"]),
        helper.make_node("Cast", ["bytes"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Sub", ["floats", "grey"], ["sample"]),
        helper.make_node("Reshape", ["sample", "by_patch"], ["colours"]),
        helper.make_node("Reshape", ["sample", "flat"], ["row"]),
        helper.make_node("MatMul", ["colours", "to_patch"], ["patches"]),
        helper.make_node("MatMul", ["row", "to_whole"], ["whole"]),
        helper.make_node("Concat", ["whole", "patches"], ["last"], axis=1),
        helper.make_node("Identity", ["last"], ["earlier"]),
    ]
    graph = helper.make_graph(
        nodes,
        "free",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, [SIDE, SIDE, 3])],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            for name in ("earlier", "last")
        ],
        [numpy_helper.from_array(np.asarray(values), name) for name, values in constants.items()],
    )
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())
