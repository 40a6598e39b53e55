"""The way to a GPU, which is taken here with PyTorch's processor device."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

from cssc.catalog.table import PHOTO, Item
from cssc.descriptors import DESCRIPTORS, DETAILS, WHOLE
from cssc.encoders.hub import DINOV2
from cssc.features import extraction, feeding, shards
from cssc.features.cache import FeatureCache
from cssc.features.encoder import Encoder
from cssc.features.space import FeatureSpace
from cssc.scenes.details import GRID, N_KINDS, WIDTH, Details
from cssc.support.files import version_of
from cssc.support.workers import Worker

NAMES = [WHOLE, DETAILS]
SPACE = FeatureSpace({name: DESCRIPTORS[name] for name in NAMES}, {}, Encoder(*DINOV2))


@pytest.fixture
def with_gpu(monkeypatch):
    for module in (shards, extraction):
        monkeypatch.setattr(module, "may_have_gpu", lambda: True)
    monkeypatch.setattr(shards, "deep_is_installed", lambda: True)


@pytest.fixture
def extract(tmp_path, with_gpu, monkeypatch):
    """Five photos, a panorama and a broken file, two to a batch, and all in this process."""
    monkeypatch.setattr(Worker, "call", lambda _, function, *given: function(*given))
    monkeypatch.setattr(shards, "_BATCH_ITEMS", 2)
    monkeypatch.setattr(extraction, "_GPU_BATCHES_A_CORE", 1)
    cat, coffee = data.chelsea(), data.coffee()
    pictures = cat, coffee, cat[::-1], data.astronaut(), coffee[:, 200:], np.hstack([cat] * 2)
    for number, picture in enumerate(pictures):
        Image.fromarray(picture).save(tmp_path / f"{number}.jpg")
    (tmp_path / "6.jpg").write_text("no picture")
    files = sorted(tmp_path.glob("*.jpg"))
    work = [(Item(f.name, PHOTO, version_of(f), content=f.stem * 32), NAMES) for f in files]

    def extract(wants_gpu):
        cache, shard = (
            FeatureCache(tmp_path / str(wants_gpu)),
            shards.Shard("0", 0, 0, 2, wants_gpu),
        )
        causes = extraction.extract_shard(shard, work, tmp_path, SPACE, cache, "")
        assert [*causes] == ["6" * 32]
        keys = {item.key for item, _ in work}
        wholes, details = (sorted(cache.vectors(SPACE, name).read(keys)) for name in NAMES)
        return (
            np.array([np.frombuffer(packed, "<f4") for _, packed in wholes]),
            np.array([Details.unpacked(packed).mean for _, packed in details]),
        )

    return extract


def test_a_gpu_gets_one_shard_with_all_cores_unless_the_processor_is_done_sooner(with_gpu):
    def planned(n_photos):
        work = [(Item("a.jpg", PHOTO, "9:0:0"), NAMES)] * n_photos
        return [(shard.cores, shard.wants_gpu) for shard, _ in shards.split_work(work, SPACE, 4)]

    assert planned(20_000) == [(4, True)]
    assert planned(200) == [(1, False)] * 4


def test_a_device_summarises_many_pictures_as_numpy_does_each():
    torch = pytest.importorskip("torch")
    patches = np.random.default_rng(0).normal(size=(3, 2, GRID**2, WIDTH))
    patches[0] = 1
    patches /= np.linalg.norm(patches, axis=-1, keepdims=True)
    together = Details.of(torch.from_numpy(patches), N_KINDS).packed()
    assert np.array_equal(
        together[1:], [Details.of(each, N_KINDS).packed() for each in patches[1:]]
    )
    assert Details.unpacked(bytes(together[0])).sizes.max() == GRID**2


@pytest.mark.slow
def test_the_feeder_gives_each_photo_the_processors_features(extract, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setattr(feeding, "find_gpu", lambda: "cpu")
    for fed, plain in zip(extract(True), extract(False), strict=True):
        fed, plain = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (fed, plain))
        assert not np.array_equal(fed, plain)
        assert np.vecdot(fed, plain).min() > 0.97
        assert (fed @ plain.T).argmax(axis=1).tolist() == [*range(6)]


@pytest.mark.parametrize(
    "error", [RuntimeError("out of memory"), ChildProcessError("SIGSEGV"), None]
)
def test_the_processor_does_what_the_gpu_leaves(extract, monkeypatch, caplog, error):
    def describe_once(folder, space, store, _cores, batches):
        if batches[0][0][0].file == "0.jpg":
            work = [entry for batch in batches for entry in batch]
            found = extraction.describe_batch(folder, space, store, work)
            return [
                (entry, description, "") for entry, description in zip(work, found, strict=True)
            ]
        if error:
            raise error
        return []

    monkeypatch.setattr(extraction, "describe_on_gpu", describe_once)
    assert all(map(np.array_equal, extract(True), extract(False)))
    assert caplog.text.count("so the processor does") == bool(error)
