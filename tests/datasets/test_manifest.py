import pytest

from cssc.datasets import manifest
from cssc.datasets.listing import list_folder


def test_reading_goes_on_where_it_was_cut_off(photos, tmp_path, monkeypatch):
    items, read, read_one = list_folder(photos), [], manifest._with_new_key
    expected = manifest.with_keys(items, photos, tmp_path / "whole.csv")

    def cut_off_at_the_tenth(item, folder):
        read.append(item)
        if len(read) == 10:
            raise KeyboardInterrupt
        return read_one(item, folder)

    monkeypatch.setattr(manifest, "_SECONDS_BETWEEN_SAVES", -1)
    monkeypatch.setattr(manifest, "_with_new_key", cut_off_at_the_tenth)
    with pytest.raises(KeyboardInterrupt):
        manifest.with_keys(items, photos, tmp_path / "known.csv")
    assert manifest.with_keys(items, photos, tmp_path / "known.csv") == expected
    assert read[10:] == items[9:]
