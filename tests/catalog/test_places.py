import pytest

from cssc.catalog.names import folder_labels, guessed_folder_labels, is_clutter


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


@pytest.mark.parametrize(
    "labels",
    [
        {"2023/a": "", "2024-05-01 Rome/b": "", "20240612/c": "", "cat/d": "cat"},
        {"007/a": "007", "1/b": "1", "2024/c": "2024"},
        {"DCIM/100CANON/a": "", "DCIM/101_PANA/b": ""},
        {"DCIM/100CANON/a": "", "cat/b": "cat", "dog/c": "dog"},
        {
            "camara2/f": "",
            "cam1/a": "",
            "Site_B/b": "",
            "camera 03/c": "",
            "camera/d": "camera",
            "camel/e": "camel",
        },
        {"export/images/cat/a": "cat", "export/images/dog/b": "dog", "export/images/c": ""},
        {"images/2022/a": "", "images/2023/b": ""},
        {"images/a": "", "cover": ""},
        {"good/a": "good", "b": ""},
        {"good/a": "good", "unlabelled/b": ""},
        {"photos/a": "photos", "screenshots/b": "screenshots"},
        {"data/train/cat/a": "cat", "data/train/dog/b": "dog", "data/test/c": ""},
    ],
)
def test_dates_cameras_and_wrappers_are_no_classes(labels):
    assert guessed_folder_labels(list(labels)) == list(labels.values())
