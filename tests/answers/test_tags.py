import pytest
from helpers import dataset_at, write_photo
from hypothesis import given
from hypothesis import strategies as st

from cssc.catalog.labels import NOTHING_SAID, Origin, Statement
from cssc.support.errors import UserError

TABLES = {
    "columns": "filename, Dog, sea side,note\na.png, 1, 1,x y\nb.png, 1, 0,\nc.png, 0, 0,\n",
    "marks": "file;Dog;sea side\na.png;TRUE;x\nb.png;1,0;\nc.png;no;\n",
    "lists": """path,labels\na.png,"['Dog', 'sea side']"\nb.png,"[""Dog""]"\nc.png,[]\n""",
    "joined": "path,tags\na.png,sea side; Dog;\nb.png,Dog\nc.png,\n",
    "commas": 'path,tags\na.png,"Dog, sea side"\nb.png,Dog\nc.png,other\n',
    "rows": "path,label\na.png,Dog\nb.png,Dog\na.png,sea side\nc.png,\n",
}


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a", "b", "c", "d", "pet/e"]):
        write_photo(tmp_path / "in" / f"{name}.png", "down", seed)
    return tmp_path / "in"


def known(folder, **options):
    dataset = dataset_at(folder, folder.parent, folder_labels=True, **options)
    names, table = dataset.evidence.encoded_tags(5)
    return {
        name: "".join("01?"[answer] for answer in column)
        for name, column in zip(names, table.T, strict=True)
    }


@pytest.mark.parametrize("shape", TABLES)
def test_all_shapes_give_the_same_tags_and_a_subfolder_denies_nothing(folder, shape):
    (folder / "labels.csv").write_text(TABLES[shape])
    assert known(folder, tags=True) == {"Dog": "110??", "pet": "000?1", "sea side": "100??"}


@pytest.mark.parametrize("shape", sorted(TABLES.keys() - {"commas"}))
def test_without_tags_the_message_names_the_option(folder, shape):
    (folder / "labels.csv").write_text(TABLES[shape])
    with pytest.raises(UserError, match=r"line \d.*--tags"):
        known(folder)


def test_one_mark_a_row_is_plain_labels_and_an_unfilled_list_waits(folder):
    (folder / "labels.csv").write_text("path,Dog,cat\na.png,1,0\nb.png,0,1\nc.png,0,0\n")
    assert known(folder) == {"Dog": "10??0", "cat": "01??0", "pet": "00??1"}
    (folder / "labels.csv").write_text("path,label\na.png,Dog\nb.png,\nc.png,\n")
    assert known(folder, tags=True)["Dog"] == "1????"


def test_a_slip_in_a_tags_column_is_named(folder):
    (folder / "labels.csv").write_text(TABLES["columns"].replace("b.png, 1", "b.png, n/a"))
    with pytest.raises(UserError, match="line 3: 'Dog' must be 1 or 0"):
        known(folder, tags=True)


def test_a_tick_speaks_of_one_tag_and_is_taken_back(folder):
    (folder / "labels.csv").write_text(TABLES["columns"])
    (folder / "ticks.csv").write_text("path,tag,answer\nd.png,Dog,yes\nb.png,sea side,YES\n")
    (dataset := dataset_at(folder, folder.parent, tags=True)).places.prepare()
    dataset.book.say("label", "", ["d.png"], {"pet": ["d.png"]}, {"Dog": ["d.png"]})
    assert known(folder, tags=True) == {"Dog": "1100?", "pet": "00011", "sea side": "110??"}
    assert [remark.a for remark in dataset.evidence.remarks] == ["b.png"]
    with pytest.raises(UserError, match="--tags"):
        known(folder)
    dataset.book.undo()
    assert known(folder, tags=True)["Dog"] == "1101?"
    (folder / "labels.csv").unlink()
    with pytest.raises(UserError, match="--tags"):
        known(folder)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans())), st.integers(0, 9))
def test_the_last_word_on_each_tag_counts_however_the_ticks_are_split(ticks, cut):
    def label_of(name):
        label = NOTHING_SAID
        for tick in name:
            label = label.after(Statement(*tick, Origin("table")), is_class=False)
        return label

    for label in (label_of(ticks), label_of(ticks[cut:]).before(label_of(ticks[:cut]))):
        assert [label.has(tag) for tag in "abc"] == list(map(dict(ticks).get, "abc"))
