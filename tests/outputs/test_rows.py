"""From windows to a file's row, to its events, and to its background."""

import numpy as np
import pytest

from cssc.catalog.evidence import Evidence
from cssc.catalog.labels import Label, Origin
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.catalog.windows import cut
from cssc.outputs.events import find_events, find_stretches, webvtt
from cssc.verdicts.background import find_background
from cssc.verdicts.predictions import Predictions
from cssc.verdicts.rows import Rows

CLASSES = ["deer", "ground", "fox"]


def judged(*recordings, given=(), background="ground"):
    """A letter a window. A capital is sure, and `?` is of no named class."""
    files = Catalog.of(Item(f"{n}.mp4", CLIP, "1") for n in range(len(recordings)))
    catalog = cut(files, 0, lambda item: (2 * len(recordings[int(item.file[0])]),) * 2)
    letters = "".join(recordings)
    found = Predictions(
        list(catalog.ids),
        CLASSES,
        ["dgf".find(letter.lower()) for letter in letters],
        [
            1.0 if n in given else 0.9 if letter.isupper() else 0.6
            for n, letter in enumerate(letters)
        ],
        [n in given for n in range(len(letters))],
        unusualness=[1.0] * len(letters),
        background=background,
        presence=[0.5] * len(letters),
    )
    return found, catalog


@pytest.mark.parametrize(
    ("letters", "row"),
    [
        ("GGGGDGGGGG", ("deer", 0.9, "predicted")),
        ("GGGdGG", ("deer", 0.6, "predicted")),
        ("GGgGGG", ("ground", 0.6, "predicted")),
        ("GDDGFG", ("deer", 0.45, "predicted")),
        ("GDDGf?", ("deer", 0.9, "predicted")),
        ("GDfffG", ("deer", 0.45, "predicted")),
        ("GG?GGG", ("", 0.0, "unreached")),
    ],
)
def test_a_file_has_the_class_that_surely_appears(letters, row):
    assert Rows.of(*judged(letters), Evidence()).predictions.rows() == [("0.mp4", *row)]


def said_of_clip(name, **spans):
    whole = dict.fromkeys(range(5), Label.of(name, Origin("table"), is_of_file=True))
    return Evidence(whole | {row: Label.of(span, Origin("table")) for span, row in spans.items()})


def test_a_label_for_the_file_stands_and_one_for_a_span_is_not_the_files():
    assert Rows.of(*judged("GDGFG", given=[1]), said_of_clip("deer")).predictions.given == [True]
    (row,) = Rows.of(*judged("GDGGG", given=[0]), Evidence()).predictions.rows()
    assert row[1:] == ("deer", 0.9, "predicted")
    whole = Rows.of(*judged("GGFGG", given=range(5)), said_of_clip("ground", fox=2))
    assert whole.predictions.rows() == [("0.mp4", "fox", 1, "given")]
    assert whole.catalog[0].box == "0,0,1,1,0.5"


@pytest.mark.parametrize(
    ("recordings", "quiet", "background"),
    [
        (["GGGGDG", "GFGGGG"], "", "ground"),
        (["DDDDDD", "DDDDDD", "FFFFFF"], "", ""),
        (["DDDFFF"], "", ""),
        (["DDDDDG"], "G", "ground"),
    ],
)
def test_the_background_lies_around_the_events(recordings, quiet, background):
    amounts = np.array([0.2 if letter == quiet else 1 for letter in "".join(recordings)])
    assert find_background(*judged(*recordings), amounts) == background


def test_an_events_mean_does_not_hide_its_doubtful_window():
    found, catalog = judged("DDDdDDD")
    (event,) = find_events(found, catalog)
    assert event[1:] == (0, 14, "deer", pytest.approx(6 / 7))
    cues = webvtt(find_stretches(found, catalog), 0.7).split("\n\n")[1:]
    assert [cue.split("\n")[1] for cue in cues] == ["deer (90%)", "deer? (60%)", "deer (90%)"]
    assert cues[1].startswith("00:00:06.000 --> 00:00:08.000")
