"""Caltech-256 and HockeyFight: downloaded or taken from the user's archive, checked, unpacked."""

import re
import shutil
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cssc.support.errors import UserError
from cssc.support.partials import scratch_folder
from cssc.support.progress import log

CALTECH_CLASSES = (
    "056.dog",
    "057.dolphin-101",
    "060.duck",
    "087.goldfish",
    "089.goose",
    "105.horse",
    "124.killer-whale",
    "207.swan",
    "250.zebra",
)


@dataclass(frozen=True)
class Archive:
    url: str
    checksum: str | None
    wanted: str
    """Matches the members to unpack: `path` is where one goes and `group` its class."""
    minimum: dict[str, int]
    """Files of each class."""


ARCHIVES = {
    "caltech256": Archive(
        "https://data.caltech.edu/records/nyy15-4j048/files/256_ObjectCategories.tar",
        "md5:67b4f42ca05d46448c6bb8ecd2220f6d",
        rf"(?:^|/)(?P<path>(?P<group>{'|'.join(map(re.escape, CALTECH_CLASSES))})/\w+\.jpg)$",
        dict.fromkeys(CALTECH_CLASSES, 1),
    ),
    "hockeyfight": Archive(
        "http://visilab.etsii.uclm.es/personas/oscar/FightDetection/HockeyFights.zip",
        None,
        r"(?:^|/)(?P<path>(?P<group>fi|no)\w+\.(?:avi|mp4))$",
        {"fi": 500, "no": 500},
    ),
}


def download(url: str, checksum: str | None, folder: Path, name: str) -> Path:
    """The file appears only once it is whole and its checksum is right."""
    import pooch  # Planning a run imports this module too.

    pooch.get_logger().setLevel("WARNING")
    log.info("downloading %s", url)
    try:
        downloader = pooch.HTTPDownloader(progressbar=True, timeout=60, chunk_size=1 << 20)
        return Path(pooch.retrieve(url, checksum, name, folder, downloader=downloader))
    except ValueError as error:
        raise UserError(f"the file at {url} has the wrong checksum") from error
    except OSError as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise UserError(
            f"cannot download {url} ({status or error.strerror or type(error).__name__})"
        ) from error


def fetch_set(name: str, folder: Path, given: str = "") -> None:
    """Make `folder` from the archive at `given` (a path or an address), beside it, or online."""
    archive = ARCHIVES[name]
    beside = folder.parent / archive.url.rpartition("/")[2]
    source = given or (str(beside) if beside.is_file() else archive.url)
    try:
        with scratch_folder(folder.parent) as scratch:
            remote = source.startswith(("http://", "https://"))
            file = (
                download(source, archive.checksum, scratch, "archive") if remote else Path(source)
            )
            _unpack(file, archive, scratch / name)
            (scratch / name).rename(folder)
    except (
        UserError,
        OSError,
        EOFError,
        tarfile.TarError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise UserError(
            f"{name}: {str(error).splitlines()[0]}. Get {beside.name} another way and put it in "
            f"{folder.parent}, or name it under `archives` in config.yaml."
        ) from error


def _unpack(file: Path, archive: Archive, folder: Path) -> None:
    counts: Counter[str] = Counter()
    for member, content in _members(file):
        if match := re.search(archive.wanted, member):
            target = folder / match["path"]
            counts[match["group"]] += not target.exists()
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
    for group, minimum in archive.minimum.items():
        if counts[group] < minimum:
            raise UserError(
                f"the archive has {counts[group]} files of class {group}, not {minimum} or more"
            )


def _members(file: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if tarfile.is_tarfile(file):
        with tarfile.open(file) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content
    else:
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                with archive.open(name) as stream:
                    yield name, stream
