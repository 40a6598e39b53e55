import numpy as np
import pytest
from PIL import Image
from skimage import data

from cssc.descriptors import DESCRIPTORS
from cssc.errors import UserError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from cssc.descriptors import dinov2  # noqa: E402

IMAGES = [data.chelsea(), data.coffee(), np.zeros((1, 1, 3), np.uint8)]


@pytest.fixture
def tiny_model(tmp_path):
    torch.manual_seed(0)
    config = transformers.Dinov2Config(hidden_size=24, num_hidden_layers=2, num_attention_heads=2)
    transformers.Dinov2Model(config).save_pretrained(tmp_path)
    return str(tmp_path)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.03)])
def test_a_model_in_a_folder_gives_its_pooled_output(tiny_model, dtype, tolerance, monkeypatch):
    monkeypatch.setattr(dinov2, "choose_hardware", lambda: ("cpu", dtype))
    module = transformers.AutoModel.from_pretrained(tiny_model)
    for image, ours in zip(IMAGES, dinov2.describe(IMAGES, tiny_model), strict=True):
        pixels = np.asarray(Image.fromarray(image).resize((224, 224))) / 255
        pixels = torch.tensor((pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).float()
        theirs = module(pixels.permute(2, 0, 1)[None]).pooler_output[0].detach().numpy()
        np.testing.assert_allclose(ours, theirs / np.linalg.norm(theirs), atol=tolerance)


def test_a_folder_without_a_model_is_a_plain_error(tmp_path):
    with pytest.raises(UserError, match="cannot load the model"):
        dinov2.describe(IMAGES, str(tmp_path))


@pytest.mark.slow
def test_the_default_model_sees_a_cat_in_a_mirrored_grey_cat():
    grey_cat = np.dstack([IMAGES[0][:, ::-1, 1]] * 3)
    cat, coffee, other_cat = dinov2.describe([*IMAGES[:2], grey_cat], "facebook/dinov2-small")
    assert cat @ other_cat > 0.7 > 0.3 > cat @ coffee
    assert DESCRIPTORS["dinov2"].version == 1  # These values may change only with it.
    pinned = [-0.0056, -0.016, -0.1094, 0.0228, 0.0313, -0.0218]
    np.testing.assert_allclose(cat[:6], pinned, atol=0.005)
