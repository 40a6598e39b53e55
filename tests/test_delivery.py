from pathlib import Path

from cssc import migrate
from cssc.support.delivery import deliver, withdraw_others
from cssc.support.files import signature, write_json


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_text()
        for p in folder.rglob("*.txt")
        if ".cssc" not in p.parts
    }


def test_ours_is_replaced_and_every_version_of_the_users_is_kept(tmp_path, caplog):
    path = tmp_path / "a.txt"
    path.write_text("mine")
    deliver(path, "1")
    deliver(path, "2")
    path.write_text("3")
    deliver(path, "4")
    assert contents(tmp_path) == {"a.txt": "4", "kept/a.txt": "mine", "kept/a (2).txt": "3"}
    assert str(tmp_path / "kept/a (2).txt") in caplog.text


def test_only_an_untouched_result_is_withdrawn(tmp_path):
    for name in "abc":
        deliver(tmp_path / f"{name}.txt", name)
    (tmp_path / "b.txt").write_text("edited")
    withdraw_others(tmp_path, [tmp_path / "a.txt"])
    assert contents(tmp_path) == {"a.txt": "a", "b.txt": "edited"}


def test_a_file_that_is_open_in_excel_gets_a_stand_in_until_it_is_closed(tmp_path, monkeypatch):
    path, replace = tmp_path / "a.txt", Path.replace

    def unless_open(partial, target):
        if target == path:
            raise PermissionError(13, "The file is being used by another process")
        return replace(partial, target)

    deliver(path, "1")
    with monkeypatch.context() as excel:
        excel.setattr(Path, "replace", unless_open)
        deliver(path, "2")
        deliver(path, "3")
    assert contents(tmp_path) == {"a.txt": "1", "a (new).txt": "3"}
    deliver(path, "4")
    assert contents(tmp_path) == {"a.txt": "4"}


def test_format_1_of_the_record_still_counts(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("old")
    files = {path.name: signature(path.stat()) for path in tmp_path.iterdir()}
    write_json(tmp_path / ".cssc/published.json", {"id": "set", "files": files})
    (tmp_path / "b.txt").write_text("edited")
    migrate.results_folder(tmp_path)
    for name in "ab":
        deliver(tmp_path / f"{name}.txt", "new")
    assert contents(tmp_path) == {"a.txt": "new", "b.txt": "new", "kept/b.txt": "edited"}
