import numpy as np
from helpers import write_photos

from cssc.drivers.folder import opened
from cssc.review import feed


def test_a_sample_with_the_examples_comes_first_and_leaves_no_trace(tmp_path, monkeypatch):
    monkeypatch.setattr(feed, "_MAX_SAMPLE", 24)
    folder, stages = write_photos(tmp_path / "photos", 2, 50), {}
    for name in ("sampled", "whole"):
        with opened(folder, tmp_path / name, features="sift") as dataset:
            stages[name] = []
        feed.feed(dataset, 1, stages[name].append, lambda _: None)
        monkeypatch.setattr(feed, "_MAX_SAMPLE", 400)
    first, last = stages["sampled"][0], stages["sampled"][-1]
    assert (len(first.features.rows), first.is_complete, last.is_complete) == (24, False, True)
    assert sum(bool(item.label) for item in first.features.catalog) == 4
    assert np.array_equal(last.features.values, stages["whole"][-1].features.values)
