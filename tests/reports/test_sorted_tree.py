import pytest

from cssc.datasets.listing import PHOTO, Item
from cssc.reports.solution import Solution
from cssc.reports.sorted_tree import sort_items

PATHS = ["x/a.jpg", "y/a.jpg", "b.jpg"]


@pytest.fixture
def sort(tmp_path):
    for path in PATHS:
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / path).write_text(path)

    def sort(predicted, copies, paths=PATHS, classes=("cat", "dog")):
        solution = Solution(
            paths, list(classes), predicted, [1, 1, 0.5][: len(paths)], [], 0, 0, [], [], []
        )
        tree = tmp_path / "out/sorted"
        sort_items(
            solution,
            [Item(path, PHOTO, key=path) for path in paths],
            tmp_path / "in",
            tree,
            copies,
            0.7,
        )
        return sorted(
            (str(file.parent.relative_to(tree)), file.read_text()) for file in tree.rglob("*.jpg")
        )

    return sort


@pytest.mark.parametrize("copies", [False, True])
def test_the_tree_follows_the_predictions(sort, copies):
    assert sort([0, 0, 1], copies) == [
        ("_doubtful/dog", "b.jpg"),
        ("cat", "x/a.jpg"),
        ("cat", "y/a.jpg"),
    ]
    assert sort([1, 1, -1], not copies) == [
        ("_doubtful/_unreached", "b.jpg"),
        ("dog", "x/a.jpg"),
        ("dog", "y/a.jpg"),
    ]


def test_what_may_be_the_only_copy_is_never_removed(sort, tmp_path):
    sort([0, 1, 1], copies=True)
    (tmp_path / "out/sorted/cat/a.jpg").write_text("retouched")
    (tmp_path / "out/sorted/dog/mine.jpg").write_text("mine")
    (tmp_path / "in/b.jpg").unlink()
    assert {text for _, text in sort([0, 0], True, PATHS[:2])} >= {"retouched", "mine", "b.jpg"}


def test_a_class_name_cannot_leave_the_tree(sort, tmp_path):
    assert len(sort([0, 1, 1], copies=True, classes=("../../up", ".."))) == 3
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]
