import pytest
from helpers import blobs

import cssc
from cssc.drivers.folder import make_features, opened
from cssc.outputs.private_paths import row_names, within, without_folders
from cssc.run.finish import finish


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("cats/gone.jpg", "cats/gone.jpg"),
        ("./gone.mp4#t=1,2", "gone.mp4#t=1,2"),
        ("/home/alice/photos/cats/1.jpg", "…/cats/1.jpg"),
        ("C:\\Users\\alice\\1.jpg", "…/1.jpg"),
        ("../../alice/photos/1.jpg", "…/1.jpg"),
        ("/data/local-files/?d=home/alice/cats/1.jpg", "…/cats/1.jpg"),
    ],
)
def test_a_typed_path_keeps_only_the_data_sets_folders(typed, shown):
    assert within([typed], ["cats/1.jpg", "/home/alice/photos/cats/2.jpg"]) == {typed: shown}


def test_a_tables_rows_lose_the_folders_that_they_share():
    names = ["/home/alice/cats/1.jpg", "/home/alice/dogs/1.jpg", "a/b"]
    assert row_names(names) == ["…/cats/1.jpg", "…/dogs/1.jpg", "a/b"]
    assert row_names(["C:\\Users\\alice\\1.jpg", "C:\\Users\\bob\\2.jpg"]) == ["…/1.jpg", "…/2.jpg"]


@pytest.mark.parametrize(
    "folder",
    ["/home/alice o'brien/my photos/", "C:\\\\Users\\\\alice\\\\", "\\\\nas\\alice\\", "~/"],
)
def test_a_message_loses_the_folders_that_it_quotes(folder):
    assert without_folders(f"No such file: '{folder}a.pt'") == "No such file: '…/a.pt'"


def test_a_message_without_a_path_stays():
    message = "Input/output error at 1 / 2; put ./ before the path"
    assert without_folders(message) == message


def test_no_edition_of_the_report_names_a_folder_outside_the_data_set(tmp_path):
    (folder := tmp_path / "alice/plants").mkdir(parents=True)
    X, _, labels = blobs(30, 2)
    rows = [
        f"{folder}/{n}.jpg,{x[0]},{x[1]},{['a', 'b', ''][label]}"
        for n, (x, label) in enumerate(zip(X, labels, strict=True))
    ]
    (folder / "features.csv").write_text("\n".join(["id,x,y,label", *rows]))
    cssc.classify(folder, folder.parent / "out", cores=1)
    with opened(folder, tmp_path / "out", sorter=folder.parent / "out/sorter.npz") as dataset:
        make_features(dataset, 1)
        finish(dataset, 1, short_report=tmp_path / "short.html")
    for page in (tmp_path / "out/report.html", tmp_path / "short.html"):
        html = page.read_text(encoding="utf-8")
        assert "<td>sorter.npz</td>" in html
        assert "/29.jpg" in html
        assert "alice" not in html
        assert tmp_path.name not in html
