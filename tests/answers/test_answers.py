import pytest
from helpers import said_in

from cssc.catalog.table import PHOTO, Catalog, Item
from cssc.support.errors import UserError

ITEMS = [Item(path, PHOTO) for path in ("x/a.jpg", "y/a.jpg", "y/b, c.jpg", "cafe\u0301.jpg")]


def read(folder, labels="", pairs="", items=ITEMS):
    files = folder / "labels.csv", folder / "pairs.csv"
    for file, text in zip(files, (labels, pairs), strict=True):
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return said_in(folder, Catalog.of(items))


@pytest.mark.parametrize(
    "text",
    [
        'path,label\nx/a.jpg,007\n"y/b, c.jpg",NA\n',
        '\ufeffPath,LABEL\r\nx/a.jpg,007\r\n"y/b, c.jpg",NA',
        "label;note;path\n007;one, two;x/a.jpg\nNA;;y/b, c.jpg\n",
        "path\tlabel\rx\\a.jpg\t007\r.\\y\\b, c.jpg\tNA\r",
        'My labels, 2024\n\n path , label ,,\n,,,\n x/a.jpg , 007 \n\n "b, c.jpg" , NA\ny/a.jpg,\n',
        'sep=;\nfilename;class\nX/A.JPG;007\nx/a.jpg;007\n"b, c.jpg";NA\n',
        'id,breed\nx/a,007\n"b, c",NA\n',
        'id,image,choice\n1,/data/files/?d=set/x/a.jpg,007\n2,"C:\\Users\\y\\b, c.jpg",NA\n',
    ],
)
def test_every_way_to_save_the_labels_gives_the_same(text, tmp_path):
    assert read(tmp_path, text).labels == {"x/a.jpg": "007", "y/b, c.jpg": "NA"}


def test_pairs_accents_and_whole_paths(tmp_path):
    answers = read(tmp_path, pairs=f"Relation,B,A\nSAME,caf\u00e9.jpg,{tmp_path}/x/a.jpg\n")
    assert answers.pairs == [("x/a.jpg", "cafe\u0301.jpg", "same")]


def test_labels_and_paths_that_look_alike_are_alike(tmp_path):
    text = 'path,label\nx/a.jpg,caf\u00e9\u00a0cat\n"b,\u00a0c.jpg",cafe\u0301 cat\n'
    assert read(tmp_path, text).class_counts == {"caf\u00e9 cat": 2}


def test_the_file_wins_over_the_folder(tmp_path):
    items = [Item("x/a.jpg", PHOTO, label="x"), Item("x/b.jpg", PHOTO, label="x")]
    assert read(tmp_path, "path,label\nb.jpg,y\n", items=items).labels == {
        "x/a.jpg": "x",
        "x/b.jpg": "y",
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"labels": "path,label\n\nq.jpg,cat\n"}, "labels.csv, line 3.*no item 'q.jpg'"),
        ({"labels": "path,label\na.jpg,cat\n"}, "line 2.*'x/a.jpg' or 'y/a.jpg'"),
        ({"labels": "path,label\nx/a.jpg,cat\nx\\a.jpg,dog\n"}, "line 3.*line 2"),
        ({"labels": "path,label\nx/a.jpg,big, cat\n"}, "line 2: more cells"),
        (
            {"labels": 'path,label,note\nx/a.jpg,cat,"oh\ny/a.jpg,dog,\n'},
            "line 2: a quotation mark",
        ),
        ({"labels": "x/a.jpg,cat\n"}, "no header"),
        ({"labels": "nr,kind\nx/a.jpg,cat\n"}, "starts with 'nr,kind'.*path, label"),
        ({"labels": "path,label\nold/caf\u00e9.jpg,cat\n"}, "no item.*the nearest is 'cafe"),
        ({"labels": "path,label\n" + "q.jpg,cat\n" * 9}, "line 2.*line 4[^5]*9 rows"),
        ({"labels": "path,label,label\nx/a.jpg,a,b\n"}, "more than one column"),
        ({"labels": "path,label\nx/a.jpg,é\n".encode("cp1252")}, "CSV UTF-8"),
        ({"labels": "path,label\n".encode("utf-16-le")}, "CSV UTF-8"),
        ({"pairs": "a,b,relation\nx/a.jpg,y/a.jpg,maybe\n"}, "pairs.csv, line 2.*'maybe'"),
        ({"pairs": "a,b,relation\nx/a.jpg,x/a.jpg,different\n"}, "line 2.*itself"),
    ],
)
def test_mistakes_give_the_file_and_the_line(files, message, tmp_path):
    with pytest.raises(UserError, match=message):
        read(tmp_path, **files)


def test_a_zero_byte_is_refused_however_late_it_comes(tmp_path):
    with pytest.raises(UserError, match="CSV UTF-8"):
        read(tmp_path, "path,label\n" + "x/a.jpg,cat\n" * 90_000 + "y/a.jpg,d\0g\n")


def test_the_files_name_in_any_case(tmp_path):
    (tmp_path / "Labels.CSV").write_text("path,label\nx/a.jpg,cat\n")
    assert said_in(tmp_path, Catalog.of(ITEMS)).labels == {"x/a.jpg": "cat"}
