"""The background and the people, from the options to Timelapse."""

import json

import pytest

import cssc
from cssc.drivers.export import export_results


def exported(photos, **options):
    """For each example's folder, its detections' categories."""
    out = photos.with_name("out")
    cssc.classify(photos, out, features="lbp", cores=1, **options)
    export_results(out, None, False, True)
    content = json.loads((out / "timelapse.json").read_text())
    kept = max(0.03, content["info"]["detector_metadata"]["conservative_detection_threshold"] / 2.5)
    found = {}
    for image in content["images"]:
        assert all(detection["conf"] >= kept for detection in image["detections"])
        names = {content["detection_categories"][d["category"]] for d in image["detections"]}
        found.setdefault(image["file"].rpartition("/")[0], set()).update(names)
    return found["across"], found["down"]


def test_the_export_asks_what_the_names_do_not_tell(photos, caplog):
    with pytest.raises(cssc.UserError, match=r"across, down.*--background.*--people.*name none"):
        exported(photos)
    assert not photos.with_name("out").joinpath("timelapse.json").exists()
    assert exported(photos, background="Across", people="down") == (set(), {"person"})
    assert "importing replaces the detections" in caplog.text
    assert exported(photos, background="none", people="none") == ({"animal"}, {"animal"})
    with pytest.raises(cssc.UserError, match=r"--people.*did you mean 'down'"):
        exported(photos, background="across", people="dwon")
    with pytest.raises(cssc.UserError, match=r"--background.*did you mean 'across'"):
        cssc.classify(photos, photos.with_name("out"), features="lbp", background="acros")
