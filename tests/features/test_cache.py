import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import dataset_at, read_rows, write_photo

from cssc.descriptors import DESCRIPTORS, lbp, phog
from cssc.descriptors.inputs import Picture
from cssc.features.cache import FeatureCache
from cssc.features.matrix import Features
from cssc.features.space import FeatureSpace
from cssc.media.images import read_image
from cssc.research.demo import write_clip
from cssc.run.extract import extract_all, gather
from cssc.run.plan import plan
from cssc.support.errors import UserError
from cssc.support.files import read_json
from cssc.support.packs import PackFolder


@pytest.fixture
def update(photos, tmp_path):
    """Runs the feature steps; returns the paths extracted and whether words were fitted."""

    def update(meanwhile=lambda: None, **settings):
        update.dataset = dataset = dataset_at(
            photos, tmp_path, **{"descriptors": "auto"} | settings
        )
        files, vocabularies = dataset.work, set(tmp_path.glob("features/store/vocabularies/*"))
        plan(dataset, workers=2, threads=2)
        fitted = set(tmp_path.glob("features/store/vocabularies/*")) != vocabularies
        meanwhile()
        extract_all(dataset, 1)
        gather(dataset)
        features = Features.load(*files.features)
        update.items, update.matrix = features.listed, features.values.copy()
        work = [entry for path in files.shards.iterdir() for entry in read_json(path)]
        return sorted(item[0] for item, _ in work), fitted

    return update


def overwrite(path, filler):
    """Damage that keeps the size."""
    content = path.read_bytes()
    half = len(content) // 2
    noise = np.random.default_rng(0).bytes(2400)
    path.write_bytes(
        content[:half] + (noise if filler == "noise" else bytes(2400)) + content[half + 2400 :]
    )


def test_only_new_content_is_extracted(update, photos):
    assert len(update()[0]) == 22
    assert update() == ([], False)
    (photos / "down5.png").rename(photos / "down/renamed.png")
    shutil.copy(photos / "down6.png", photos / "copy.png")
    assert update() == ([], False)
    write_photo(photos / "new.png", "down", 99)
    assert update() == (["new.png"], False)


def test_each_row_is_its_own_photo_whatever_the_packs_hold(update, photos):
    update(descriptors=["lbp", "phog"])
    (photos / "down5.png").unlink()
    shutil.copy(photos / "down6.png", photos / "copy.png")
    write_photo(photos / "added.png", "across", 99)
    update(descriptors=["lbp", "phog"])
    items = update.items
    pictures = [Picture(read_image(photos / item.id)) for item in items]
    blocks = [np.array([module.describe(p) for p in pictures]) for module in (lbp, phog)]
    expected = [(block - block.mean(axis=0)) / block.var(axis=0).sum() ** 0.5 for block in blocks]
    features = update.matrix
    np.testing.assert_allclose(features, np.hstack(expected), atol=1e-5)


def test_a_replacement_of_the_same_size_and_age_is_noticed(update, photos):
    path = write_photo(photos / "a.bmp", "down", 50)
    os.utime(path, (1000, 1000))
    update()
    os.utime(write_photo(path, "across", 50), (1000, 1000))
    assert update() == (["a.bmp"], False)


def test_words_are_refitted_on_request_or_when_half_is_new(update, photos):
    update()
    write_photo(photos / "new.png", "down", 99)
    assert update(refit_vocabulary=True)[1]
    with_history = update.matrix
    shutil.rmtree(photos.parent / "features")
    update()
    np.testing.assert_array_equal(update.matrix, with_history)
    for seed in range(100, 125):
        write_photo(photos / f"{seed}.png", "down", seed)
    assert update()[1]


@pytest.mark.parametrize("pattern", ["sift*/*.pack", "vocabularies/*.npy"])
def test_damage_at_full_size_is_found_and_mended(update, photos, tmp_path, pattern, caplog):
    update(descriptors=["sift"])
    write_photo(photos / "new.png", "down", 99)
    update(descriptors=["sift"], refit_vocabulary=True)
    before = update.matrix
    for path in tmp_path.glob(f"features/store/{pattern}"):
        overwrite(path, "zeros")
    update(descriptors=["sift"])
    assert "is damaged" in caplog.text
    np.testing.assert_array_equal(update.matrix, before)


def test_format_1_has_no_checksums_and_is_made_again(tmp_path, caplog):
    cache, rng = FeatureCache(tmp_path), np.random.default_rng(0)
    packs = cache.vectors(FeatureSpace(DESCRIPTORS, {}, None), "lbp")
    values = {f"{n:032}": rng.random(295, np.float32).tobytes() for n in range(9)}
    packs.add(values)
    cache.add_vocabulary("sift-a", rng.random((30, 128), np.float32))
    for path in tmp_path.glob("*/*"):
        path.rename(path.with_stem(path.stem.rpartition("-")[0]))
    assert (len(packs.lacking(values.keys())), cache.find_vocabulary("sift-a")) == (9, "")
    assert "damaged" not in caplog.text


def test_a_cut_pack_is_lacking(tmp_path):
    PackFolder(tmp_path).add({"k" * 32: b"abc"})
    (pack,) = tmp_path.iterdir()
    whole = pack.read_bytes()
    for length in range(len(whole)):
        pack.write_bytes(whole[:length])
        assert PackFolder(tmp_path).lacking({"k" * 32})


def test_a_damaged_matrix_is_refused(update):
    update(descriptors=["lbp"])
    files = update.dataset.work
    overwrite(files.matrix, "zeros")
    with pytest.raises(UserError, match=r"features\.npy is damaged: delete it"):
        Features.load(*files.features)


def test_only_the_files_own_faults_are_remembered(tmp_path):
    cache = FeatureCache(tmp_path)
    cache.failures.add({"a" * 32: b"no video stream", "b" * 32: b"Cannot allocate memory"})
    assert cache.unreadable({"a" * 32, "b" * 32}) == {"a" * 32: "no video stream"}


def test_a_file_that_changes_during_the_run_does_not_poison_the_cache(update, photos):
    update(meanwhile=lambda: write_photo(photos / "down5.png", "across", 77))
    assert read_rows(update.dataset.results / "skipped.csv") == [
        {"path": "down5.png", "reason": "changed while it was being read"}
    ]
    write_photo(photos / "down5.png", "down", 5)
    assert update()[0] == ["down5.png"]


def test_photos_and_clips_together(update, photos):
    write_clip(photos / "still.mp4", [np.zeros((32, 32, 3), np.uint8)])
    update()
    features = update.matrix
    assert len(features) == 23
    assert np.mean(np.sum(features**2, axis=1)) == pytest.approx(4)
    with pytest.raises(UserError, match="choose auto or dinov2"):
        update(descriptors=["stip"])


def test_writers_need_no_lock(tmp_path):
    def write(start):
        values = {f"{n:032}": bytes([n]) * n for n in range(start % 40, start % 40 + 10)}
        PackFolder(tmp_path / "a").add(values)
        assert dict(PackFolder(tmp_path / "a").read(values.keys())) == values

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(80)))
    assert PackFolder(tmp_path / "a").lacking({f"{n:032}" for n in range(50)}) == {f"{49:032}"}
