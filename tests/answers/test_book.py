"""What the steps and the tables say together, as files, tables and names change."""

import pytest
from helpers import LOG, dataset_at, write_recording

import cssc
from cssc.support.errors import UserError


@pytest.fixture
def opened(photos):
    def opened(**options):
        (dataset := dataset_at(photos, photos.parent, **options)).places.prepare()
        return dataset.book

    return opened


def say(book, path, yes=(), no=()):
    book.say("label", "", [path], dict.fromkeys(yes, (path,)), dict.fromkeys(no, (path,)))


def table(photos, *rows):
    (photos / "labels.csv").write_text("\n".join(["path,label", *rows]))


def test_the_later_of_a_table_and_a_step_wins(opened, photos):
    table(photos, "down5.png,cat")
    say(opened(), "down5.png", ["dog"])
    table(photos, "down5.png,cat", "down6.png,cat")
    assert opened().label_of("down5.png").name == "dog"
    table(photos, "down5.png,fox")
    assert opened().label_of("down5.png").name == "fox"
    assert "'dog': gives way" in str(*opened().evidence().remarks)
    say(opened(), "down5.png", no=["fox"])
    assert not opened().label_of("down5.png").name  # The dog does not come back.
    table(photos, "down5.png,cat")
    assert opened().label_of("down5.png")[:1] == ("cat",)


def test_a_move_into_a_class_is_a_later_word_and_a_folders_new_name_is_none(opened, photos):
    say(opened(), "down5.png", ["dog"])
    say(opened(), "down/down0.png", ["dog"])
    (photos / "down5.png").rename(photos / "across/down5.png")
    (photos / "down").rename(photos / "blue")
    labels = map(opened().label_of, ("across/down5.png", "blue/down0.png"))
    assert [label.name for label in labels] == ["across", "dog"]


def test_a_renamed_class_takes_in_what_comes_into_its_folder_later(opened, photos):
    opened().rename("down", "blue", is_merge=False)
    (photos / "down5.png").rename(photos / "down/down5.png")
    assert opened().evidence().class_counts == {"across": 3, "blue": 4}


@pytest.mark.parametrize("in_table", [False, True])
@pytest.mark.parametrize("a", [True, False, None])
@pytest.mark.parametrize("b", [True, False, None])
def test_after_a_merge_an_item_lacks_a_tag_only_if_it_lacked_both(opened, photos, a, b, in_table):
    if in_table and a is not None:
        (photos / "ticks.csv").write_text(f"path,tag,answer\ndown5.png,A,{'yes' if a else 'no'}")
    book = opened(tags=True)
    said = {"A": None if in_table else a, "B": b}
    say(book, "down5.png", *([name for name in said if said[name] is x] for x in (True, False)))
    book.rename("A", "B", is_merge=True)
    label = opened(tags=True).label_of("down5.png")
    assert (label.has("A"), label.has("B")) == (
        None,
        a or b or (False if a is b is False else None),
    )


def test_a_word_on_a_whole_clip_replaces_the_spans_that_contradict_it(opened, photos):
    write_recording(photos / "a.mp4", "rrssrr")
    table(photos, '"a.mp4#t=0,2",empty', '"a.mp4#t=2,4",deer')
    assert opened().n_spans_against(["a.mp4"], "fox") == 1
    say(book := opened(), "a.mp4", ["fox"])
    windows = [f"a.mp4#t={start},{start + 2}" for start in (0, 2, 4)]
    assert [book.label_of(path).name for path in ("a.mp4", *windows)] == [
        "fox",
        "empty",
        "fox",
        "fox",
    ]
    say(book, "a.mp4", ["empty"])
    assert {book.label_of(path).name for path in ("a.mp4", *windows)} == {"empty"}


def test_a_denial_holds_only_for_the_windows_that_were_seen_whole(opened, photos):
    write_recording(photos / "a.mp4", "rrssrrss")
    say(opened(), "a.mp4#t=2,4", no=["down"])
    assert [len(opened(window=seconds).evidence().sides("down")[1]) for seconds in (1, 4)] == [5, 3]


def test_a_pair_gives_way_to_a_merge_until_that_is_undone(opened):
    (book := opened()).relate("down5.png", "across/across0.png", "different", ["down", "across"])
    book.rename("down", "across", is_merge=True)
    assert (len(book.evidence().pairs), len(book.evidence().overruled)) == (0, 1)
    book.undo()
    assert len(book.evidence().pairs) == 1


def test_another_table_of_labels_has_a_log_of_its_own(opened, photos, tmp_path):
    say(opened(), "down5.png", ["dog"])
    (quality := tmp_path / "quality.csv").write_text("path,label\ndown6.png,sharp")
    say(book := opened(labels_file=str(quality)), "down7.png", ["blurred"])
    assert "dog" not in book.evidence().class_counts
    assert "blurred" not in (photos / LOG).read_text()


def test_nothing_is_saved_while_a_table_has_a_mistake(opened, photos):
    book = opened()
    table(photos, "nothing.png,cat")
    book.catch_up()
    with pytest.raises(UserError, match="line 2"):
        say(book, "down5.png", ["dog"])
    assert not (photos / LOG).exists()


def test_albums_that_were_reviewed_as_such_stay_albums_and_overrule_no_answer(opened):
    said = {"down/down0.png": "x", "down/down1.png": "y", "across/across0.png": "x"}
    for path, name in said.items():
        say(opened(folder_labels=False), path, [name])
    assert opened().evidence().class_counts == {"x": 2, "y": 1}
    assert opened(folder_labels=True).label_of("down/down0.png").name == "x"


def test_a_rename_holds_for_later_rows_while_the_table_keeps_the_old_name(opened, photos):
    table(photos, "down5.png,cat")
    opened().rename("cat", "lynx", is_merge=False)
    table(photos, "down5.png,cat", "down6.png,cat")
    assert opened().label_of("down6.png").name == "lynx"
    table(photos, "down5.png,lynx", "down6.png,cat")
    assert opened().label_of("down6.png").name == "cat"


def test_a_rename_holds_for_a_row_whose_file_was_away(opened, photos):
    table(photos, "down5.png,cat")
    say(opened(), "down6.png", ["cat"])
    cssc.classify(photos, photos.parent / "results/set", features="lbp", cores=1)
    photos.joinpath("down5.png").rename(away := photos.parent / "away.png")
    opened().rename("cat", "lynx", is_merge=False)
    away.rename(photos / "down5.png")
    assert opened().evidence().class_counts["lynx"] == 2
