"""DINOv2 (Oquab et al. 2023), or another image model that transformers can load."""

import contextlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

from cssc.descriptors.inputs import Floats
from cssc.errors import UserError

SIDE = 224
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


@dataclass(frozen=True)
class _Network:
    module: Any
    mean: torch.Tensor
    deviation: torch.Tensor


def describe(images: list[NDArray[np.uint8]], model: str) -> Floats:
    """The pooled output for each RGB image, at unit length.

    The whole image is squeezed into the square: the usual central crop cuts subjects off.
    """
    network = load_network(model)
    device, dtype = network.module.device, network.module.dtype
    squares = [
        Image.fromarray(rgb).resize((SIDE, SIDE), Image.Resampling.BICUBIC) for rgb in images
    ]
    batch = torch.from_numpy(np.array(squares)).to(device)
    pixels = ((batch / 255 - network.mean) / network.deviation).permute(0, 3, 1, 2).to(dtype)
    # On a processor, small batches keep the activations in its cache.
    with torch.inference_mode():
        parts = pixels.split(len(pixels) if device.type == "cuda" else 4)
        pooled = torch.cat([_pooled(network.module(pixel_values=part)) for part in parts])
    return np.asarray(torch.nn.functional.normalize(pooled.float(), dim=1).cpu().numpy())


def choose_hardware() -> tuple[str, torch.dtype]:
    """A GPU if there is one, and bfloat16 only where the hardware computes in it natively."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if native else torch.float32
    native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "cpu", torch.bfloat16 if native else torch.float32


@cache
def load_network(model: str) -> _Network:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device, dtype = choose_hardware()
    try:
        module, loading = transformers.AutoModel.from_pretrained(
            model, dtype=dtype, trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"cannot load the model {model!r}: {str(error).splitlines()[0]} "
            "Check the name and the network, or give a folder that holds the model."
        ) from error
    if any(key.startswith("pooler.") for key in loading["missing_keys"]):
        module.pooler = None  # Its weights would be random, and others in every job.
    if module.config.model_type == "dinov2":
        # Only the class token is pooled, so the last layer need not work on the others.
        module.encoder.layer[-1].mlp.register_forward_pre_hook(lambda _, given: given[0][:, :1])
    settings = dict(_IMAGENET)
    with contextlib.suppress(OSError):  # A model need not come with a processor.
        path = transformers.utils.hub.cached_file(model, "preprocessor_config.json")
        settings |= json.loads(Path(path).read_bytes()) if path else {}
    mean, deviation = (torch.tensor(settings[key], device=device) for key in _IMAGENET)
    # A model that also reads text, such as CLIP, keeps its image half in `vision_model`.
    return _Network(getattr(module, "vision_model", module).to(device).eval(), mean, deviation)


def _pooled(output: Any) -> torch.Tensor:
    pooled = getattr(output, "pooler_output", None)
    return output.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)
