"""The text half of SigLIP (Zhai et al. 2023)."""

from collections.abc import Sequence

import tokenizers
import torch

from cssc.encoders.hub import SIGLIP, TOKENIZER, model_file
from cssc.encoders.torch_models import Network
from cssc.support.arrays import Array

_LENGTH, _END = 64, 1


def embed_text(texts: Sequence[str]) -> Array:
    """A row of unit length each. It was trained on texts that are padded to one length."""
    tokenizer = tokenizers.Tokenizer.from_file(str(model_file(*SIGLIP, TOKENIZER)))
    tokenizer.enable_truncation(_LENGTH)
    tokenizer.enable_padding(length=_LENGTH, pad_id=_END)
    ids = torch.tensor([encoding.ids for encoding in tokenizer.encode_batch(list(texts))])
    with torch.inference_mode():
        rows = Network(*SIGLIP).module.text_model(ids).pooler_output.float()
    return torch.nn.functional.normalize(rows).numpy()
