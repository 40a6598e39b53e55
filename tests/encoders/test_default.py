import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import cssc, run
from skimage import data

from cssc.encoders import dinov2_onnx
from cssc.encoders.hub import DINOV2
from cssc.encoders.pixels import squeezed
from cssc.features.encoder import Encoder


def test_offline_it_says_what_to_do(photos, tmp_path):
    out = tmp_path / "out"
    offline = os.environ | {"HF_HOME": str(tmp_path / "none"), "HF_HUB_OFFLINE": "1"}
    last = cssc("classify", photos, "--out", out, env=offline, ok=False).splitlines()[-1]
    assert "cannot fetch the model" in last
    assert "--features auto" in last


@pytest.mark.slow
def test_it_sees_a_cat_in_a_mirrored_grey_cat_whatever_shares_the_batch():
    model, grey = Encoder.named(DINOV2.model).load(), np.dstack([data.chelsea()[:, ::-1, 1]] * 3)
    squares = [squeezed(picture) for picture in (data.chelsea(), data.coffee(), grey)]
    cat, coffee, other_cat = model.encode(squares).whole
    assert cat @ other_cat > 0.7 > 0.3 > cat @ coffee
    assert np.array_equal(coffee, model.encode(squares[1:2]).whole[0])
    in_float32 = [-0.0056, -0.016, -0.1094, 0.0228, 0.0313, -0.0218]
    np.testing.assert_allclose(cat[:6], in_float32, atol=0.012)


@pytest.mark.slow
def test_jobs_that_start_together_share_one_graph_and_mend_a_damaged_one(tmp_path):
    env = os.environ | {"HF_ASSETS_CACHE": str(tmp_path)}
    code = "from cssc.encoders import dinov2_onnx, hub; dinov2_onnx.graph_file(hub.DINOV2)"
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: run(sys.executable, "-c", code, env=env), range(3)))
    (graph,) = (tmp_path / "cssc").glob("*.onnx")
    graph.write_bytes(graph.read_bytes()[:-9])
    run(sys.executable, "-c", code, env=env)
    assert graph.read_bytes() == dinov2_onnx.graph_file(DINOV2).read_bytes()
