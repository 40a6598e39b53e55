"""What the one process with the GPU does: all cores decode for it, and it runs the model."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias, cast

from cssc.catalog.table import Item
from cssc.encoders.pixels import SIDE
from cssc.encoders.tokens import LoadedModel
from cssc.features.cache import FeatureCache
from cssc.features.description import Description, decode_batch, encode_batch
from cssc.features.encoder import Encoder, find_gpu
from cssc.features.shards import Work
from cssc.features.space import FeatureSpace
from cssc.support.threads import batched
from cssc.support.workers import Workers

Described: TypeAlias = tuple[tuple[Item, list[str]], Description | None, str]
"""An entry of the work with its description, or with the cause of a crash."""

_decoders = cache(Workers)


def describe_on_gpu(
    folder: Path, space: FeatureSpace, store: FeatureCache, cores: int, batches: Sequence[Work]
) -> list[Described]:
    """Nothing if there is no GPU after all."""
    encoder = cast(Encoder, space.encoder)
    # Where the side is known, the decoding goes on during the seconds in which PyTorch starts.
    side = SIDE if encoder.is_built_in else find_gpu() and encoder.load(find_gpu()).side
    decode = partial(decode_batch, folder, space, store, side or SIDE)
    with ExitStack() as unless_all_goes_well:
        decoders = unless_all_goes_well.enter_context(_decoders(cores))
        decoded = decoders.each(decode, batches, ahead=len(batches))
        if not find_gpu():
            return []
        described = _encoded(decoded, encoder.load(find_gpu()))
        unless_all_goes_well.pop_all()  # The decoders stay for the next call.
    return described


def _encoded(decoded: Iterable[Described], model: LoadedModel) -> list[Described]:
    described = []
    for batch in batched(decoded, model.batch_size):
        encode_batch((found for _, found, _ in batch if found), model)
        described += batch
    return described
