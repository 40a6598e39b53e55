"""A book that follows its own writes must agree with one that reads the files anew."""

import random

import pytest

from cssc.answers.book import AnswerBook
from cssc.catalog.digests import with_digests
from cssc.catalog.listing import list_items
from cssc.tables.places import AnswerPlaces


@pytest.fixture
def new_book(photos, tmp_path):
    def new_book():
        catalog = with_digests(list_items(photos), photos, tmp_path / "known.csv")
        places = AnswerPlaces(photos, tmp_path / "out", tmp_path / "known.csv", {}, catalog.files)
        return AnswerBook(catalog, places, lambda *_: False)

    return new_book


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_answers_reads_back_and_is_undone(new_book, photos, seed):
    before = "Note;Label;Path\r\nmine;a;down5.png\r\nlater;;down6.png\r\n"
    (photos / "labels.csv").write_bytes(before.encode())
    book, rng, steps = new_book(), random.Random(seed), []
    for _ in range(25):
        *labelled, a, b = rng.sample(book.catalog.ids, rng.randint(2, 4))
        answers = {(own,): rng.choice(["a", "=b", "c|d"]) for own in labelled}
        steps.append(book.write(answers | {(a, b): rng.choice(["same", "different"])}))
        said = book.read()
        assert said == new_book().read()
        assert all(said.labels[book.catalog.rows[own]].name == answers[own,] for own in labelled)
    assert not any(map(book.revert, reversed(steps)))
    assert (photos / "labels.csv").read_bytes().decode() == before
    assert not book.read().pairs


def test_each_answer_says_where_it_came_from(new_book, photos):
    (photos / "labels.csv").write_text("path,label\ndown5.png,a\ndown6.png,b\n")
    labels, rows = (book := new_book()).read(asked={"down6.png"}).labels, book.catalog.rows
    origins = [labels[rows[own]].origin[:3] for own in ("down/down0.png", "down5.png", "down6.png")]
    table = str(photos / "labels.csv")
    assert origins == [("place", "", 0), ("table", table, 2), ("question", table, 3)]


def test_an_answer_follows_its_file_even_if_a_kill_cut_the_log(new_book, photos, tmp_path):
    book = new_book()
    for own in ("down5.png", "down6.png"):
        book.write({(own,): own[:5]})
    (log,) = tmp_path.glob("out/.cssc/answered/*.log")
    log.write_text(log.read_text() + '\n[["cut')
    book.write({("down7.png",): "down7"})
    for number in (5, 6, 7):
        (photos / f"down{number}.png").rename(photos / f"moved{number}.png")
    labels, rows = (book := new_book()).read().labels, book.catalog.rows
    assert [labels[rows[f"moved{n}.png"]].name for n in (5, 6, 7)] == ["down5", "down6", "down7"]
