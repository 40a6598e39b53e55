import shutil

import pytest
from helpers import cssc as command
from helpers import predictions, snakemake

import cssc
from cssc.features import encoder


def test_without_the_extra_one_line_says_so(photos, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder, "deep_is_installed", lambda: False)
    with pytest.raises(cssc.UserError, match="names needs the extra `deep`"):
        cssc.classify(photos, tmp_path / "out", names="a,b")


@pytest.mark.slow
@pytest.mark.skipif(not encoder.deep_is_installed(), reason="needs the extra `deep`")
def test_real_photos_are_sorted_by_names_alone_by_both_drivers(shared, tmp_path):
    folder = tmp_path / "data/zoo"
    folder.mkdir(parents=True)
    truth = {"250": "zebra", "207": "Swan", "087": ""}
    for number in truth:
        for photo in sorted(shared.glob(f"data/caltech256/{number}*/*.jpg"))[:10]:
            shutil.copy(photo, folder)
    command("classify", folder, "--out", tmp_path / "out", "--names", "zebra, Swan")
    rows = predictions(tmp_path / "out")
    assert sum(row["label"] == truth[path[:3]] for path, row in rows.items()) >= 26
    assert "given" not in {row["source"] for row in rows.values()}
    shutil.copytree(tmp_path / "out/.cssc/features/store", tmp_path / "features/store")
    (tmp_path / "config.yaml").write_text("descriptors: [dinov2]\nnames: [Swan, zebra]")
    snakemake(tmp_path)
    assert predictions(tmp_path / "results/zoo") == rows
