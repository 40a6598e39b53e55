from dataclasses import replace

import numpy as np
import pytest

from cssc.catalog.evidence import Evidence
from cssc.encoders.hub import DINOV2
from cssc.features.encoder import Encoder
from cssc.features.sorter import StoredSorter
from cssc.features.space import FeatureSpace
from cssc.support.errors import UserError

DEFAULT = Encoder(*DINOV2)


def sorter_with(encoder):
    return StoredSorter(FeatureSpace({}, {}, encoder), {}, np.zeros((0, 0)), [], Evidence())


@pytest.mark.parametrize("precision", ["int8.1", "bfloat16", "int4.9"])
def test_the_model_is_the_same_in_any_precision(precision):
    assert sorter_with(replace(DEFAULT, precision=precision)).encoder_for(DINOV2.model) == DEFAULT


@pytest.mark.parametrize(
    ("stored", "asked", "cause"),
    [
        (replace(DEFAULT, revision="abc123"), "", "another revision.*make it again"),
        (DEFAULT, "facebook/dinov2-base", "dinov2-small: leave out --model"),
        (Encoder("../model", "abc123"), "", "no model of Hugging Face"),
        (Encoder("some/model", "../abc"), "some/model", "no model of Hugging Face"),
        (Encoder("", "abc123"), DINOV2.model, "came from a folder"),
        (Encoder("", "abc123"), "", "came from a folder"),
    ],
)
def test_a_refusal_names_the_cause_and_no_model_twice(stored, asked, cause):
    with pytest.raises(UserError, match=cause) as refusal:
        sorter_with(stored).encoder_for(asked)
    assert str(refusal.value).count(asked or DINOV2.model) <= 1
