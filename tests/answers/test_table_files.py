"""Tables in subfolders, and the lines about those that are not read."""

import shlex
import shutil

import pytest
from helpers import dataset_at

from cssc.run.unread_tables import name_unread_tables, name_unread_times
from cssc.support.errors import UserError
from cssc.support.progress import log

PHOTOS = ["train/1.jpg", "train/2.jpg", "valid/1.jpg", "valid/deep/3.jpg", "test/4.jpg"]


@pytest.fixture
def folder(tmp_path):
    for path in PHOTOS:
        write(tmp_path / "my set", path, path)
    return tmp_path / "my set"


def write(folder, path, text):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(text)


def labels(folder, **options):
    dataset = dataset_at(folder, folder.parent, folder_labels=False, **options)
    return {dataset.catalog.ids[row]: label.name for row, label in dataset.evidence.labels.items()}


@pytest.fixture
def lines(folder, monkeypatch):
    def lines(**options):
        said = []
        monkeypatch.setattr(log, "warning", lambda text, *values: said.append(text % values))
        name_unread_tables(dataset_at(folder, folder.parent, **options))
        return said

    return lines


def test_a_table_in_each_split(shared, tmp_path):
    found = labels(shutil.copytree(shared / "fixtures/inputs/table-per-split", tmp_path / "set"))
    assert (len(found), found["valid/250_0006.jpg"]) == (21, "zebra")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metadata.csv", "file_name,label\n1.jpg,b\ndeep/3.jpg,c"),
        ("Labels.csv", "id;breed\n1;b\n3;c"),
        ("labels.csv", "path,label\nvalid/1.jpg,b\n./3.jpg,c"),
        ("labels.csv", "path,label\nC:\\old\\1.jpg,b\nC:\\set\\valid\\deep\\3.jpg,c"),
        ("labels.csv", "folder,file,label\n,1.jpg,b\ndeep,3.jpg,c"),
    ],
)
def test_names_start_from_the_tables_folder(name, text, folder, lines):
    write(folder, "train/metadata.csv", "file_name,label\n1.jpg,a")
    write(folder, f"valid/{name}", text)
    assert labels(folder) == {"train/1.jpg": "a", "valid/1.jpg": "b", "valid/deep/3.jpg": "c"}
    assert lines() == []


def test_a_name_never_means_the_file_of_another_split(folder):
    write(folder, "test/labels.csv", "path,label\n2.jpg,a")
    with pytest.raises(UserError, match=r"line 2: the data set has no item 'test/2\.jpg'"):
        labels(folder)


def test_a_given_table_may_name_any_file(folder):
    write(folder, "train/all.csv", "path,label\n1.jpg,a\n4.jpg,b\n/old/valid/1.jpg,c")
    found = labels(folder, labels_file=str(folder / "train/all.csv"))
    assert found == {"train/1.jpg": "a", "test/4.jpg": "b", "valid/1.jpg": "c"}


def test_an_answer_wins_over_the_table_of_a_split(folder):
    write(folder, "train/labels.csv", text := "path,label\n1.jpg,a\n2.jpg,a")
    dataset_at(folder, folder.parent, folder_labels=False).book.say(
        "label", "", (one := ["train/1.jpg"]), {"b": one}
    )
    assert labels(folder) == {"train/1.jpg": "b", "train/2.jpg": "a"}
    assert (folder / "train/labels.csv").read_text() == text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("metadata.csv", "file_name,label\ntest/4.jpg,a"),
        ("train/metadata.csv", "file_name,text\n1.jpg,a dog on a beach"),
        ("train.csv", "id,breed\n4,a"),
        ("lists/val.txt", "train/1.jpg 0\ntrain/2.jpg 1"),
        ("export.txt", "Begin Time - msec\tEnd Time - msec\tgait\n1\t2\ta"),
        ("coco.json", '{"images": [{"file_name": "2.jpg"}, {"file_name": "4.jpg"}]}'),
        ("train/2.xml", "<annotation/>"),
        ("meta/labels.csv", "path,label\n4.jpg,a"),
        ("Book1.xlsx", "PK"),
        ("train/pairs.csv", "a,b,relation\n1.jpg,2.jpg,same"),
    ],
)
def test_what_looks_like_labels_is_named(path, text, folder, lines):
    write(folder, path, text)
    (line,) = lines()
    assert (f" {path} looks like labels" in line, labels(folder)) == (True, {})


def test_other_files_are_not(folder, lines):
    write(folder, "README.txt", "The class of 4.jpg is unknown.\n1 2 3")
    write(folder, "stations.csv", "station,lat\nA,50.5x")
    write(folder, "unlabelled/notes.txt", "later")
    write(folder, "train/1.jpg.json", '{"title": "1.jpg"}')
    write(folder, "train/2.jpg.supplemental-metadata.json", '{"title": "2.jpg"}')
    write(folder, "classes.txt", "cat\ndog")
    write(folder, "out/labels.csv", "path,label\n4.jpg,a")
    write(folder, "out/.cssc/run.json", "{}")
    (folder / "train/loop").symlink_to(folder)
    assert (lines(), labels(folder)) == ([], {})


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("path,label,DateTimeOriginal\n2.jpg,a,2024:05:13 06:00:00", "DateTimeOriginal"),
        ("Survey\nFile;Date;Species\n1.jpg;;a\n2.jpg;13.5.2024;a", "Date"),
        ("path,label,updated\n2.jpg,a,2024-05-13", ""),
        ("path,night time,day time\n2.jpg,1,0", ""),
    ],
)
def test_a_column_of_times_beside_photos_gets_one_line(text, heading, folder, caplog):
    write(folder, "train/labels.csv", text)
    name_unread_times(dataset := dataset_at(folder, folder.parent, folder_labels=False))
    said = f"the column {heading!r} of train/labels.csv is not used"
    assert [said in line for line in caplog.messages] == [True] * bool(heading)
    assert (bool(dataset.evidence.labels), dataset.evidence.remarks) == (True, [])


def test_many_of_one_kind_share_a_line(folder, lines):
    for number in range(9):
        write(folder, f"labels/{number}.txt", "0 0.5 0.5 0.1 0.1")
    assert ["Likewise 8 more .txt files" in line for line in lines()] == [True]


def test_the_remedies_work(folder, lines):
    write(folder, "train/_classes.csv", "filename, cat, dog\n1.jpg, 1, 0\n2.jpg, 0, 1")
    given = shlex.split(lines()[0].partition("--labels")[2])[0]
    assert labels(folder, labels_file=given) == {"train/1.jpg": "cat", "train/2.jpg": "dog"}

    write(folder, "valid/_classes.csv", "filename, cat, dog\n1.jpg, 0, 1")
    assert [f"into {given}" in line for line in lines(labels_file=given)] == [True]
    assert ["rename it labels.csv" in line for line in lines()] == [True, True]
    for table in list(folder.glob("*/_classes.csv")):
        table.rename(table.with_name("labels.csv"))
    assert (lines(), len(labels(folder)), labels(folder)["valid/1.jpg"]) == ([], 3, "dog")
    (line,) = lines(labels_file=str(folder / "train/labels.csv"))
    assert "valid/labels.csv looks like labels, and is not read. To use it, leave out" in line
