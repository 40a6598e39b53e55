import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from cssc.research.papers import downloads, tables
from cssc.support.errors import UserError


@pytest.fixture
def server(tmp_path):
    """A folder, and its address on loopback."""
    folder = tmp_path / "served"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{http.server_port}/"
        http.shutdown()


@pytest.fixture
def caltech(server, monkeypatch):
    folder, address = server
    members = [f"{name}/001_0001.jpg" for name in (*downloads.CALTECH_CLASSES, "001.ak47")]
    with tarfile.open(folder / "c.tar", "w") as tar:
        for member in (*members, "056.dog/RENAME2", "../../056.dog/../../evil.jpg"):
            tar.addfile(tarfile.TarInfo(f"256_ObjectCategories/{member}"), io.BytesIO())
    checksum = "md5:" + hashlib.md5((folder / "c.tar").read_bytes()).hexdigest()
    served = replace(downloads.ARCHIVES["caltech256"], url=address + "c.tar", checksum=checksum)
    monkeypatch.setitem(downloads.ARCHIVES, "caltech256", served)
    return folder / "c.tar"


def test_only_the_nine_animals_are_unpacked(caltech, tmp_path):
    downloads.fetch_set("caltech256", tmp_path / "data/caltech256")
    files = sorted(path for path in (tmp_path / "data").rglob("*") if path.is_file())
    assert [path.parent.name for path in files] == list(downloads.CALTECH_CLASSES)


@pytest.mark.parametrize(("damage", "cause"), [("remove", "404"), ("cut", "checksum")])
def test_a_failed_download_says_what_to_do_and_leaves_nothing(caltech, damage, cause, tmp_path):
    caltech.unlink() if damage == "remove" else caltech.write_bytes(caltech.read_bytes()[:999])
    with pytest.raises(UserError, match=f"{cause}.*another way"):
        downloads.fetch_set("caltech256", tmp_path / "data/caltech256")
    assert not list((tmp_path / "data").iterdir())


def test_the_users_own_zip_is_counted(tmp_path):
    archive, folder = tmp_path / "mine.zip", tmp_path / "data/hockeyfight"
    with zipfile.ZipFile(archive, "w") as file:
        for name in [
            *(f"x/fi{n}_xvid.avi" for n in range(500)),
            *(f"no{n}__xvid.avi" for n in range(499)),
        ]:
            file.writestr(name, "")
    with pytest.raises(UserError, match="499 files of class no"):
        downloads.fetch_set("hockeyfight", folder, str(archive))
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr("no238mpg_xvid.avi", "")
    downloads.fetch_set("hockeyfight", folder, str(archive))
    assert len(list(folder.iterdir())) == 1000


def test_seeds_is_kept_only_with_the_right_shape(server, tmp_path, monkeypatch):
    folder, address = server
    monkeypatch.setattr(tables, "SEEDS_URL", address + "seeds.txt")
    (folder / "seeds.txt").write_text("<html>Moved</html>")
    with pytest.raises(UserError, match="210 rows"):
        tables.load_table("seeds", tmp_path / "tables")
    assert not list((tmp_path / "tables").iterdir())
    np.savetxt(
        folder / "seeds.txt", np.c_[np.eye(210, 7), np.arange(210) % 3 + 1], delimiter="\t\t"
    )
    assert tables.load_table("seeds", tmp_path / "tables").classes[:4].tolist() == [
        0,
        1,
        2,
        0,
    ]


def test_a_mat_file_is_fetched_and_recoded(server, shared, tmp_path, monkeypatch):
    folder, address = server
    (folder / "g50c.mat").symlink_to(shared / "data/tables/g50c.mat")
    monkeypatch.setattr(tables, "MAT_URL", address)
    table = tables.load_table("g50c", tmp_path / "tables")
    assert (set(table.classes), table.splits.shape, table.splits.max()) == ({0, 1}, (10, 50), 549)


@pytest.mark.slow
def test_usps_comes_out_of_its_package(tmp_path):
    assert np.bincount(tables.load_table("usps", tmp_path).classes).tolist() == [1200, 300]
