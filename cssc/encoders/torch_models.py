"""Any image model that transformers can load, on an accelerator if there is one."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from cssc.encoders.download_errors import explain_download
from cssc.encoders.hub import (
    PROCESSOR,
    SHA256,
    WEIGHTS,
    checked_folder,
    fetch_error,
    refuse_failed_download,
)
from cssc.encoders.pixels import IMAGENET_DEVIATION, IMAGENET_MEAN, SIDE, squeezed
from cssc.encoders.tokens import Tokens, detail_depths
from cssc.support.arrays import Array
from cssc.support.errors import UserError
from cssc.support.progress import log

_UNUSED = (
    "pooler.",
    "text_model.",
    "text_projection.",
    "visual_projection.",
    "logit_",
    "embeddings.mask_token",
)


def choose_hardware() -> tuple[str, torch.dtype]:
    """bfloat16 only where the hardware computes in it natively."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if native else torch.float32
    if torch.backends.mps.is_available():
        return "mps", torch.float32
    native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return "cpu", torch.bfloat16 if native else torch.float32


class Network:
    """A model that would give wrong or random vectors is refused."""

    def __init__(self, model: str, revision: str | None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device, self.dtype = choose_hardware()
        source = str(checked_folder(model, revision)) if (model, revision) in SHA256 else model
        try:
            self.module = _load(source, revision, self.dtype)
            self._scale, self._shift = _normalisation(source, revision, self.module.config)
            self._side = self._find_side()
        except (UserError, MemoryError):
            raise
        except Exception as error:  # Each library below transformers has errors of its own.
            if not Path(source).is_dir() and (failure := explain_download(error)):
                raise fetch_error(model, failure) from error
            if isinstance(error, OSError):
                refuse_failed_download(source, revision, WEIGHTS)
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise UserError(
                f"cannot load the model {model!r}: {cause}. Name an image model, or "
                "a folder that holds all of one."
            ) from error

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    def embed(self, images: Sequence[Array]) -> Array:
        """The pooled output for each RGB image, at unit length."""
        return np.concatenate([self._embed(part, self._side) for part in self._batches(images)])

    def encode(self, images: Sequence[Array]) -> Iterator[Tokens]:
        """With the patches, which only DINOv2 has in this form."""
        for part in self._batches(images):
            yield from map(Tokens.of, self.run(_at_depths, self._pixels(part, self._side)))

    def _batches(self, images: Sequence[Array]) -> Iterator[Sequence[Array]]:
        # On a processor, small batches keep the activations in its cache.
        size = 4 if self.device == "cpu" else len(images)
        return (images[start : start + size] for start in range(0, len(images), size))

    def run(
        self, forward: Callable[[Any, torch.Tensor], torch.Tensor], inputs: torch.Tensor
    ) -> Array:
        """Rows of unit length. What the accelerator cannot do, the processor does from then on."""
        try:
            if inputs.is_floating_point():
                inputs = inputs.to(self.dtype)
            with torch.no_grad():
                rows = forward(self.module.to(self.device), inputs.to(self.device)).float().cpu()
        except RuntimeError as error:
            if self.device == "cpu":
                raise
            # Most processors are several times slower in the GPU's bfloat16.
            device, self.device, self.dtype = self.device, "cpu", torch.float32
            self.module.to(self.device, self.dtype)
            by_processor = self.run(forward, inputs)
            cause = str(error).partition("\n")[0]
            log.warning(
                "the GPU (%s) cannot run the model, so the processor does: %s", device, cause
            )
            return by_processor
        return np.asarray(torch.nn.functional.normalize(rows, dim=-1).numpy())

    def _embed(self, images: Sequence[Array], side: int) -> Array:
        return self.run(_pooled, self._pixels(images, side))

    def _pixels(self, images: Sequence[Array], side: int) -> torch.Tensor:
        squares = np.array([squeezed(rgb, side) for rgb in images])
        return torch.from_numpy(squares * self._scale + self._shift).permute(0, 3, 1, 2)

    def _find_side(self) -> int:
        """224 px, unless the model takes only a size of its own."""
        config = getattr(self.module.config, "vision_config", self.module.config)
        stated = getattr(config, "image_size", SIDE)
        is_flexible = config.model_type.startswith("dinov") or not isinstance(stated, int)
        trial = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
        device, side = self.device, SIDE
        try:
            first = self._embed([trial], side)
        except (ValueError, RuntimeError):
            if is_flexible:
                raise
            self.device, side = device, stated
            first = self._embed([trial], side)
        if not np.allclose(first, self._embed([trial], side), atol=1e-4):
            raise ValueError(
                "it gives one picture different vectors, as models that mask patches do"
            )
        return side


@cache
def load_network(model: str, revision: str | None) -> Network:
    return Network(model, revision)


def _load(model: str, revision: str | None, dtype: torch.dtype) -> Any:
    module, loading = transformers.AutoModel.from_pretrained(
        model, revision=revision, dtype=dtype, trust_remote_code=False, output_loading_info=True
    )
    if missing := sorted(key for key in loading["missing_keys"] if not key.startswith(_UNUSED)):
        raise ValueError(f"its files lack {len(missing)} of its weights, such as {missing[0]}")
    if module.config.model_type == "vit_mae":
        raise ValueError("ViT-MAE masks patches at random")
    if any(key.startswith("pooler.") for key in loading["missing_keys"]):
        module.pooler = None  # Its weights would be random, and others in every job.
    return module.eval()


def _normalisation(model: str, revision: str | None, config: Any) -> tuple[Array, Array]:
    """The factor and the offset for each channel: its processor's, or else its family's."""
    try:
        saved = transformers.ImageProcessingMixin.get_image_processor_dict(
            model, revision=revision
        )[0]
    except OSError:
        refuse_failed_download(model, revision, PROCESSOR)
        saved = {}
    processors: Any = transformers.IMAGE_PROCESSOR_MAPPING.get(type(config), {})
    family = processors.get("pil")
    if config.model_type.startswith("dinov2"):  # It borrows another family's processor.
        saved = {"image_mean": IMAGENET_MEAN, "image_std": IMAGENET_DEVIATION} | saved

    def setting(name: str, default: Any = None) -> Any:
        return saved.get(name, getattr(family, name, default))

    scale = setting("rescale_factor", 1 / 255) if setting("do_rescale") is not False else 1
    mean, deviation = (
        (0, 1) if setting("do_normalize") is False else map(setting, ("image_mean", "image_std"))
    )
    if mean is None or deviation is None:
        raise ValueError("it has no image processor that says how to scale the pixels")
    deviations = np.array(deviation, np.float32)
    return scale / deviations, -np.array(mean, np.float32) / deviations


def _pooled(module: Any, pixels: torch.Tensor) -> torch.Tensor:
    """A model that also reads text, such as CLIP, keeps its image half in `vision_model`."""
    output = getattr(module, "vision_model", module)(pixel_values=pixels)
    pooled = getattr(output, "pooler_output", None)
    return output.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)


def _at_depths(module: Any, pixels: torch.Tensor) -> torch.Tensor:
    states = module(pixel_values=pixels, output_hidden_states=True).hidden_states
    depths = detail_depths(module.config.num_hidden_layers)
    return torch.stack([module.layernorm(states[own]) for own in depths], dim=1)
