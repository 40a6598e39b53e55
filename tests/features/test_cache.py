import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import read_rows, write_photo

from cssc.datasets.demo import write_clip
from cssc.descriptors import lbp, phog
from cssc.descriptors.inputs import Picture
from cssc.errors import UserError
from cssc.features.extraction import extract
from cssc.features.store import Shelf
from cssc.media.images import read_image
from cssc.pipeline import featurising
from cssc.pipeline.dataset import STORE
from cssc.pipeline.project import Project
from cssc.pipeline.settings import load_settings


@pytest.fixture
def update(photos, tmp_path, monkeypatch):
    """Runs the feature steps; returns the paths extracted and whether words were fitted."""
    monkeypatch.chdir(tmp_path)

    def update(meanwhile=lambda: None, **settings):
        overrides = {"datasets": {"set": {"path": str(photos), **settings}}}
        update.dataset = dataset = Project(load_settings(tmp_path / "config.yaml", overrides))[
            "set"
        ]
        files = dataset.cache / "manifest.csv", dataset.cache / "plan.json"
        vocabularies = set(STORE.glob("vocabularies/*"))
        featurising.plan_extraction(dataset, *files, n_workers=2, n_threads=2)
        plan = featurising.load_plan(dataset)
        fitted = set(STORE.glob("vocabularies/*")) != vocabularies
        meanwhile()
        work = [
            entry for shard in plan.shards for entry in featurising.read_shard(dataset, shard.name)
        ]
        extract(work, photos, plan.recipe, "test")
        featurising.gather_features(dataset, *files)
        return sorted(item.path for item, _ in work), fitted

    return update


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
    items = featurising.load_items(update.dataset)
    pictures = [Picture(read_image(photos / item.path)) for item in items]
    blocks = [np.array([module.describe(p) for p in pictures]) for module in (lbp, phog)]
    expected = [(block - block.mean(axis=0)) / block.var(axis=0).sum() ** 0.5 for block in blocks]
    features = featurising.load_features(update.dataset)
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
    with_history = featurising.load_features(update.dataset).copy()
    shutil.rmtree("features")
    update()
    np.testing.assert_array_equal(featurising.load_features(update.dataset), with_history)
    for seed in range(100, 125):
        write_photo(photos / f"{seed}.png", "down", seed)
    assert update()[1]


def test_a_damaged_pack_is_extracted_again(update, tmp_path):
    update()
    before = featurising.load_features(update.dataset).copy()
    pack = next(tmp_path.glob("features/store/lbp*/*.pack"))
    pack.write_bytes(pack.read_bytes()[:-9])
    assert update()[0]
    np.testing.assert_array_equal(featurising.load_features(update.dataset), before)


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
    features = featurising.load_features(update.dataset)
    assert len(features) == 23
    assert np.mean(np.sum(features**2, axis=1)) == pytest.approx(4)
    with pytest.raises(UserError, match="choose auto or dinov2"):
        update(descriptors=["stip"])


def test_writers_need_no_lock(tmp_path):
    def write(start):
        values = {f"{n:032}": bytes([n]) * n for n in range(start % 40, start % 40 + 10)}
        Shelf(tmp_path, "a").add(values)
        assert dict(Shelf(tmp_path, "a").read(values.keys())) == values

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(80)))
    assert Shelf(tmp_path, "a").lacking({f"{n:032}" for n in range(50)}) == {f"{49:032}"}


def test_format_1_still_opens(tmp_path):
    (tmp_path / "a").mkdir()
    numbers = [n.to_bytes(8, "little") for n in (1, 67, 3)]
    (tmp_path / "a/x.pack").write_bytes(
        b"CSSCPK01" + numbers[0] + numbers[1] + b"k" * 32 + numbers[2] + b"abc"
    )
    assert dict(Shelf(tmp_path, "a").read({"k" * 32})) == {"k" * 32: b"abc"}
