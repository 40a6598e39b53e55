import pytest

from cssc.datasets.places import are_dates, folder_labels, is_clutter


@pytest.mark.parametrize(
    "labels",
    [
        {"train/cat/a": "cat", "train/dog/x/b": "dog", "Test/c": "", "val/dog/d": "dog", "e": ""},
        {"seg_train/cat/a": "cat", "seg_train/dog/b": "dog", "seg_pred/seg_pred/c": ""},
        {"train/a": "", "test/b": ""},
        {"train/cat/a": "cat", "train/dog/b": "dog", "unlabelled/c": "", "train/unlabeled/d": ""},
        {"train/cat/a": "cat", "train/dog/b": "dog", "test/cat/c": "cat", "bird/d": "bird"},
        {"train/steam/a": "train", "train/diesel/b": "train", "car/c": "car"},
        {"train/a": "train", "b": ""},
        {"steam train/a": "steam train", "toy train/b": "toy train"},
    ],
)
def test_a_split_is_no_class_but_a_train_is(labels):
    assert folder_labels(list(labels)) == list(labels.values())


def test_bins_and_previews_are_clutter_but_classes_like_them_are_not():
    clutter = "#recycle", "@Recycle", "RECYCLER", "System Volume Information", "My Previews.lrdata"
    assert all(map(is_clutter, clutter))
    assert not any(map(is_clutter, ("recycle", "recycling", "thumbs", "snapshot", "license plate")))


def test_dates():
    assert are_dates(["2023", "2024-05-01 Rome", "20240612", "misc"])
    assert not are_dates(["007", "1", "cat", "2024"])
