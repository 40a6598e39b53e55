import numpy as np
import pytest
from PIL import Image
from skimage import data

from cssc.encoders.hub import DINOV2, SIGLIP, model_file
from cssc.encoders.pixels import squeezed
from cssc.features.encoder import Encoder
from cssc.support.errors import UserError

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from safetensors.numpy import load_file, save_file  # noqa: E402

from cssc.encoders import dinov2_onnx, torch_models  # noqa: E402
from cssc.encoders.dinov2_graph import build_graph  # noqa: E402

IMAGES = [data.chelsea(), data.coffee(), np.zeros((1, 1, 3), np.uint8)]
TINY = {
    "hidden_size": 24,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 48,
}
IMAGENET = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


@pytest.fixture(autouse=True)
def in_float32(monkeypatch):
    monkeypatch.setattr(torch_models, "dtype_on", lambda _: torch.float32)


def saved(config, folder):
    torch.manual_seed(0)
    module = transformers.AutoModel.from_config(config).eval()
    with torch.no_grad():
        for weights in module.parameters():  # Norms and scales start at one, which hides mistakes.
            weights += 0.1 * torch.randn_like(weights)
    module.save_pretrained(folder)
    return module


def theirs(module, mean, deviation, side=224):
    squares = np.array([Image.fromarray(image).resize((side, side)) for image in IMAGES])
    pixels = torch.tensor((squares / 255 - mean) / deviation).float().permute(0, 3, 1, 2)
    return torch.nn.functional.normalize(module(pixel_values=pixels).pooler_output).detach().numpy()


def tokens(model, with_patches=False):
    return model.encode([squeezed(rgb, model.side) for rgb in IMAGES], with_patches)


def ours(folder):
    return tokens(Encoder.named(str(folder)).load()).whole


def by_onnx(graph):
    return tokens(dinov2_onnx.OnnxDinov2(graph), with_patches=True)


@pytest.fixture
def dinov2(tmp_path):
    return saved(transformers.Dinov2Config(**TINY, image_size=518, patch_size=14), tmp_path)


@pytest.mark.parametrize(("int8", "tolerance"), [(False, 1e-4), (True, 0.03)])
def test_the_onnx_graph_gives_what_transformers_does(dinov2, tmp_path, int8, tolerance):
    graph = build_graph(load_file(tmp_path / "model.safetensors"), dinov2.config.to_dict(), int8)
    wholes, patches = by_onnx(graph)
    np.testing.assert_allclose(wholes, theirs(dinov2, *IMAGENET), atol=tolerance)
    by_torch = tokens(torch_models.Network(str(tmp_path), None), with_patches=True)
    np.testing.assert_allclose(patches, by_torch.patches, atol=2 * tolerance)


@pytest.mark.slow
def test_so_does_the_real_model_in_float32():
    module = transformers.AutoModel.from_pretrained(DINOV2.model, revision=DINOV2.revision)
    weights = load_file(model_file(*DINOV2, "model.safetensors"))
    found = by_onnx(build_graph(weights, module.config.to_dict(), int8=False))
    np.testing.assert_allclose(found.whole, theirs(module, *IMAGENET), atol=1e-4)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.03)])
def test_a_folder_gives_its_pooled_output(dinov2, tmp_path, dtype, tolerance, monkeypatch):
    monkeypatch.setattr(torch_models, "dtype_on", lambda _: dtype)
    np.testing.assert_allclose(ours(tmp_path), theirs(dinov2, *IMAGENET), atol=tolerance)


def test_a_model_gets_its_own_size_and_its_processors_scaling(tmp_path):
    config = transformers.SiglipVisionConfig(**TINY, image_size=256, patch_size=32)
    module = saved(config, tmp_path)
    (tmp_path / "processor_config.json").write_text(
        '{"image_processor": {"image_mean": [0.1, 0.2, 0.3], "image_std": [0.5, 0.5, 0.9]}}'
    )
    expected = theirs(module, [0.1, 0.2, 0.3], [0.5, 0.5, 0.9], 256)
    np.testing.assert_allclose(ours(tmp_path), expected, atol=1e-5)


def test_without_a_processor_it_gets_its_familys_scaling(tmp_path):
    module = saved(transformers.ViTConfig(**TINY), tmp_path)
    np.testing.assert_allclose(ours(tmp_path), theirs(module, 0.5, 0.5), atol=1e-5)


def test_weights_under_other_names_are_refused(dinov2, tmp_path):
    file = tmp_path / "model.safetensors"
    save_file({f"other.{name}": weights.copy() for name, weights in load_file(file).items()}, file)
    with pytest.raises(UserError, match=r"its files lack \d+ of its weights"):
        ours(tmp_path)


@pytest.mark.parametrize("family", ["ViTMAEConfig", "BertConfig", None])
def test_other_models_are_refused(tmp_path, family):
    if family:
        saved(getattr(transformers, family)(**TINY), tmp_path)
    with pytest.raises(UserError, match="cannot load the model"):
        ours(tmp_path)


@pytest.mark.parametrize("pinned", [DINOV2, SIGLIP])
def test_other_weights_do_not_pass_for_a_pinned_models(dinov2, tmp_path, hub, pinned):
    hub.files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UserError, match="wrong checksum"):
        torch_models.Network(*pinned)


@pytest.mark.parametrize("served", [["config.json"], ["config.json", "model.safetensors"]])
def test_a_refused_download_of_another_models_weights_or_scaling_is_named(
    dinov2, tmp_path, hub, served
):
    hub.files, hub.failure = {name: (tmp_path / name).read_bytes() for name in served}, (403, {})
    with pytest.raises(UserError, match=r"refused \(HTTP 403\)"):
        Encoder.named("some/model").prepare()


def test_a_model_by_name_needs_no_processor_even_offline(dinov2, tmp_path, hub, monkeypatch):
    hub.files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    revision = Encoder.named("some/plain").revision
    online = tokens(torch_models.Network("some/plain", revision)).whole
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert np.array_equal(tokens(torch_models.Network("some/plain", revision)).whole, online)


def test_damaged_weights_in_a_folder_are_refused(dinov2, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"cut off")
    with pytest.raises(UserError, match="cannot load the model"):
        ours(tmp_path)
