"""DINOv2 (Oquab et al. 2023) as an ONNX graph for one picture, built from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from cssc.encoders.pixels import IMAGENET_DEVIATION, IMAGENET_MEAN, SIDE
from cssc.encoders.tokens import detail_depths
from cssc.support.arrays import Array

_RUNTIME = "com.microsoft"
_LARGEST_WEIGHT = 63
"""Seven bits: with eight, processors without VNNI overflow, and would give other vectors."""
_SMOOTHING = 0.7


def build_graph(weights: Mapping[str, Array], config: Mapping[str, Any], int8: bool) -> bytes:
    """From `pixels`, uint8 of shape (224, 224, 3), to the normed tokens at `detail_depths`."""
    graph, n_layers = _Graph(weights, config), config["num_hidden_layers"]
    tokens, outputs = graph.embed("pixels"), []
    for number in range(n_layers):
        layer = f"encoder.layer.{number}"
        tokens = graph.attend(tokens, layer, int8)
        # Rounding the first one's input would cause a third of the whole error.
        tokens = graph.feed_forward(tokens, layer, int8 and number > 0, int8)
        if number + 1 in detail_depths(n_layers):
            outputs.append(
                graph.norm(tokens, weights["layernorm.weight"], weights["layernorm.bias"])
            )
    return graph.finished(outputs)


class _Graph:
    def __init__(self, weights: Mapping[str, Array], config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def embed(self, pixels: str) -> str:
        """The pixels' normalisation is folded into the projection of the patches."""
        kernel, bias = self._pair("embeddings.patch_embeddings.projection")
        patch, kernel = kernel.shape[-1], kernel.transpose(2, 3, 1, 0)
        n_across, deviation = SIDE // patch, np.array(IMAGENET_DEVIATION)
        bias = bias - np.einsum("yxco,c->o", kernel, IMAGENET_MEAN / deviation)
        kernel = (kernel / (255 * deviation[:, None])).reshape(3 * patch**2, -1)
        rows = self._op("Reshape", pixels, [n_across, patch, n_across, 3 * patch])
        patches = self._op(
            "Reshape", self._op("Transpose", rows, perm=[0, 2, 1, 3]), [1, n_across**2, -1]
        )
        projected = self._op("MatMul", self._op("Cast", patches, to=TensorProto.FLOAT), kernel)
        places = self._weights["embeddings.position_embeddings"][0]
        first = self._weights["embeddings.cls_token"] + places[0]
        placed = self._op("Add", projected, _resampled(places[1:], n_across) + bias)
        return self._op("Concat", first, placed, axis=1)

    def attend(self, tokens: str, layer: str, int8: bool) -> str:
        parts = [self._pair(f"{layer}.attention.attention.{n}") for n in ("query", "key", "value")]
        weight, bias = map(np.concatenate, zip(*parts, strict=True))
        joined = self._normed_linear(tokens, f"{layer}.norm1", weight, bias, int8)
        queries, keys, values = self._ops("Split", [joined], 3, axis=2)
        n_heads = self._config["num_attention_heads"]
        heard = self._op(
            "MultiHeadAttention", queries, keys, values, num_heads=n_heads, domain=_RUNTIME
        )
        names = f"{layer}.attention.output.dense", f"{layer}.layer_scale1"
        return self._op(
            "Add", tokens, self._scaled_linear(heard, self._op("Abs", heard), *names, int8)
        )

    def feed_forward(self, tokens: str, layer: str, int8_in: bool, int8_out: bool) -> str:
        wide = self._normed_linear(
            tokens, f"{layer}.norm2", *self._pair(f"{layer}.mlp.fc1"), int8_in
        )
        wide = self._op("Gelu", wide, domain=_RUNTIME)
        names = f"{layer}.mlp.fc2", f"{layer}.layer_scale2"
        return self._op("Add", tokens, self._scaled_linear(wide, wide, *names, int8_out))

    def norm(self, tokens: str, gain: Array, shift: Array) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", tokens, gain, shift, epsilon=epsilon)

    def finished(self, outputs: list[str]) -> bytes:
        pixels = helper.make_tensor_value_info("pixels", TensorProto.UINT8, [SIDE, SIDE, 3])
        tokens = [
            helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs
        ]
        graph = helper.make_graph(self._nodes, "dinov2", [pixels], tokens, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(graph, ir_version=9, opset_imports=versions)
        return bytes(model.SerializeToString())

    def _normed_linear(self, tokens: str, norm: str, weight: Array, bias: Array, int8: bool) -> str:
        """A channel's size is shared between the input and the weights (Xiao et al. 2023)."""
        gain, shift = self._pair(norm)
        sizes = (np.abs(gain) + np.abs(shift) / 3 + 1e-4) / (np.linalg.norm(weight, axis=0) + 1e-4)
        moved = sizes**_SMOOTHING
        return self._linear(
            self.norm(tokens, gain / moved, shift / moved), weight * moved, bias, int8
        )

    def _scaled_linear(self, rows: str, sizes: str, name: str, scale: str, int8: bool) -> str:
        """Each token is rounded on its own scale, since a few are far larger than the rest."""
        (weight, bias), factors = self._pair(name), self._weights[f"{scale}.lambda1"]
        lowest_gelu = 0.17
        largest = self._op("Add", self._op("ReduceMax", sizes, axes=[-1]), lowest_gelu)
        product = self._linear(
            self._op("Div", rows, largest), weight * factors[:, None], 0 * bias, int8
        )
        return self._op("Add", self._op("Mul", product, largest), bias * factors)

    def _linear(self, rows: str, weight: Array, bias: Array, int8: bool) -> str:
        if not int8:
            return self._op("Add", self._op("MatMul", rows, weight.T), bias)
        steps = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT + 1e-12
        rounded = np.rint(weight.T / steps).astype(np.int8)
        return self._op("DynamicQuantizeMatMul", rows, rounded, steps, "", bias, domain=_RUNTIME)

    def _pair(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self._ops(kind, list(inputs), 1, **attributes)[0]

    def _ops(self, kind: str, inputs: list[Any], n_outputs: int, **attributes: Any) -> list[str]:
        """An input is another operation's output, by name, or a constant."""
        names = [
            given if isinstance(given, str) else self._constant(np.asarray(given))
            for given in inputs
        ]
        outputs = [f"{kind}{len(self._nodes)}.{number}" for number in range(n_outputs)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def _constant(self, values: Array) -> str:
        name, is_float = f"constant{len(self._constants)}", values.dtype.kind == "f"
        self._constants.append(
            numpy_helper.from_array(values.astype("f4") if is_float else values, name)
        )
        return name


def _resampled(places: Array, n_across: int) -> Array:
    """A square grid of position vectors, at another size by PyTorch's bicubic kernel."""
    n_stored, a = round(len(places) ** 0.5), -0.75
    centres = (np.arange(n_across) + 0.5) * n_stored / n_across - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    d = np.abs(centres[:, None] - taps)
    shares = np.where(d <= 1, ((a + 2) * d - a - 3) * d**2 + 1, a * (((d - 5) * d + 8) * d - 4))
    mixing = np.einsum("ot,ots->os", shares, np.eye(n_stored)[taps.clip(0, n_stored - 1)])
    grid = places.reshape(n_stored, n_stored, -1)
    return np.einsum("ay,bx,yxc->abc", mixing, mixing, grid, optimize=True).reshape(n_across**2, -1)
