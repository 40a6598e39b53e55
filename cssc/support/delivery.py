"""Writing results where people can edit them, without ever replacing a person's file.

`.cssc/written/<name>` beside a result lists the digests of what we put there, the latest last.
"""

import itertools
import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from cssc.support.files import OWN_FOLDER, file_digest, read_json, scratch_for, write_json
from cssc.support.progress import log

KEPT = "kept"
"""The folder, beside the results, for the files that were in their way."""


def deliver(path: Path, content: bytes | str | Iterable[bytes]) -> None:
    """Write `path`. A file there that is not as we wrote it is first moved to `kept/`."""
    content = content.encode() if isinstance(content, str) else content
    with scratch_for(path) as partial:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        new, present = file_digest(partial), file_digest(path)
        ours = present == new or _is_ours(path, present)
        # The record comes first, so that a run that is killed leaves nothing that it does not list.
        write_json(_record(path), [present, new] if ours else [new])
        try:
            if os.path.lexists(path) and not ours:
                kept = set_aside(path, path.parent / KEPT / path.name)
                log.warning("%s is not as cssc wrote it, so your version is now %s", path, kept)
            partial.replace(path)
        except PermissionError:  # Windows cannot replace a workbook that is open in Excel.
            log.warning("%s is open in another program; the new one is %s", path, stand_in(path))
            deliver(stand_in(path), partial.read_bytes())
        else:
            withdraw(stand_in(path))


def was_edited(path: Path) -> bool:
    return path.exists() and not _is_ours(path, file_digest(path))


def stand_in(path: Path) -> Path:
    """Where a result waits while its own name cannot be replaced."""
    return path.with_stem(f"{path.stem} (new)")


def has_stand_in(paths: Iterable[Path]) -> bool:
    return any(stand_in(path).exists() for path in paths)


def set_aside(path: Path, wanted: Path) -> Path:
    """Move the file to that place or, if it is taken, to a numbered one beside it."""
    numbered = (wanted.with_stem(f"{wanted.stem} ({number})") for number in itertools.count(2))
    free = next(p for p in itertools.chain([wanted], numbered) if not os.path.lexists(p))
    free.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(path, free))


def withdraw_others(folder: Path, results: Collection[Path]) -> None:
    """Remove what earlier runs delivered and this one does not, unless it was edited."""
    names = {record.name for record in (folder / OWN_FOLDER / "written").glob("[!.]*")}
    for path in {folder / name for name in names}:
        if path not in results and path not in map(stand_in, results):
            withdraw(path)


def withdraw(path: Path) -> None:
    if path.is_file() and _is_ours(path, file_digest(path)):
        try:
            path.unlink()
        except PermissionError:
            log.warning("%s is out of date, but open in another program", path)


def _record(path: Path) -> Path:
    return path.parent / OWN_FOLDER / "written" / path.name


def _is_ours(path: Path, content_digest: str) -> bool:
    return bool(content_digest) and content_digest in read_json(_record(path), default=[])
