"""Any image model that transformers can load."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from cssc.encoders.devices import batch_size_on, dtype_on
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

_UNUSED = (
    "pooler.",
    "text_model.",
    "text_projection.",
    "visual_projection.",
    "logit_",
    "embeddings.mask_token",
)


class Network:
    """A model that would give wrong or random vectors is refused."""

    def __init__(self, model: str, revision: str | None, device: str = "cpu") -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._device, dtype = device, dtype_on(device)
        self.precision, self.batch_size = str(dtype).removeprefix("torch."), batch_size_on(device)
        source = str(checked_folder(model, revision)) if (model, revision) in SHA256 else model
        try:
            self.module = _load(source, revision, dtype).to(device)
            scaling = _normalisation(source, revision, self.module.config)
            self._scale, self._shift = (torch.tensor(part, device=device) for part in scaling)
            self.side = self._find_side()
        except (UserError, MemoryError):
            raise
        except Exception as error:  # Each library below transformers has errors of its own.
            if device != "cpu":  # The processor tries next, and says what is wrong with the model.
                raise
            if not Path(source).is_dir() and (failure := explain_download(error)):
                raise fetch_error(model, failure) from error
            if isinstance(error, OSError):
                refuse_failed_download(source, revision, WEIGHTS)
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise UserError(
                f"cannot load the model {model!r}: {cause}. Name an image model, or "
                "a folder that holds all of one."
            ) from error

    @torch.inference_mode()
    def encode(self, squares: Sequence[Array], with_patches: bool = False) -> Tokens:
        """The pixels reach the device as bytes."""
        given = torch.from_numpy(np.stack(squares)).to(self._device)
        pixels = (given * self._scale + self._shift).to(self.module.dtype).permute(0, 3, 1, 2)
        depths = _at_depths(self.module, pixels) if with_patches else [_pooled(self.module, pixels)]
        return Tokens.of([rows.float() for rows in depths], with_patches)

    def _find_side(self) -> int:
        """224 px, unless the model takes only a size of its own."""
        config = getattr(self.module.config, "vision_config", self.module.config)
        stated = getattr(config, "image_size", SIDE)
        is_flexible = config.model_type.startswith("dinov") or not isinstance(stated, int)
        trial = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
        side = SIDE
        try:
            first = self.encode([squeezed(trial, side)]).whole
        except (ValueError, RuntimeError):
            if is_flexible:
                raise
            side = stated
            first = self.encode([squeezed(trial, side)]).whole
        if not np.allclose(first, self.encode([squeezed(trial, side)]).whole, atol=1e-4):
            raise ValueError(
                "it gives one picture different vectors, as models that mask patches do"
            )
        return side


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
    return output.last_hidden_state[:, :1] if pooled is None else pooled.flatten(1)[:, None]


def _at_depths(module: Any, pixels: torch.Tensor) -> list[torch.Tensor]:
    states = module(pixel_values=pixels, output_hidden_states=True).hidden_states
    depths = detail_depths(module.config.num_hidden_layers)
    return [module.layernorm(states[depth]) for depth in depths]
