from hypothesis import given, settings
from hypothesis import strategies as st

from cssc.catalog.table import CLIP, PHOTO, Item
from cssc.descriptors import DESCRIPTORS
from cssc.features import shards
from cssc.features.space import FeatureSpace


def split_work(work, n_workers):
    return list(shards.split_work(work, FeatureSpace(DESCRIPTORS, {}, None), n_workers))


def photos(count, descriptor):
    return [(Item(str(n), PHOTO, "100000:0:0"), [descriptor]) for n in range(count)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 20_000), st.integers(1, 64), st.sampled_from(["sift", "dinov2"]))
def test_every_item_is_in_one_shard_and_no_shard_is_long(count, n_workers, descriptor):
    work = photos(count, descriptor)
    parts = split_work(work, n_workers)
    assert sorted(item.id for _, part in parts for item, _ in part) == sorted(i.id for i, _ in work)
    assert all(part and shard.seconds < 601 for shard, part in parts)


def test_a_worker_gets_one_shard_until_that_would_be_long():
    assert [len(split_work(photos(5000, "sift"), n)) for n in (1, 3, 16)] == [1, 3, 16]
    assert len(split_work(photos(20, "sift"), 16)) == 1
    assert len(split_work(photos(25_000, "dinov2"), 3)) == 6


def test_clips_that_alternate_with_photos_are_shared_out():
    work = [(Item(str(n), (PHOTO, CLIP)[n % 2], "3000000:0:0"), ["sift"]) for n in range(100)]
    assert [sum(item.kind == CLIP for item, _ in part) for _, part in split_work(work, 2)] == [
        25
    ] * 2
