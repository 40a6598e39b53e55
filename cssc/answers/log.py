"""cssc-answers.jsonl: a line a step. It is only ever appended to, by one writer at a time."""

import codecs
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from cssc.answers.steps import Step, parsed
from cssc.support.errors import UserError
from cssc.support.lock import editing
from cssc.support.memory import without_collecting

FORMAT = 1
_HEADER = json.dumps({"format": FORMAT}).encode() + b"\n"
_CUT_OFF = b" (cut off, and never acknowledged)"
_TAIL_BYTES = 200


class Log:
    def __init__(self, path: Path) -> None:
        self.path, self.steps, self.damaged_lines = path, list[Step](), list[int]()
        self._offset, self._n_lines, self._tail = 0, 0, b""

    def catch_up(self) -> list[Step] | None:
        """The steps that anyone has added. None if it is another file now, and was read anew."""
        try:
            with self.path.open("rb") as file:
                file.seek(self._offset - len(self._tail))
                content = file.read()
        except FileNotFoundError:
            content = b""
        if not content.startswith(self._tail):
            self.steps, self.damaged_lines = [], []
            self._offset, self._n_lines, self._tail = 0, 0, b""
            self.catch_up()
            return None
        n_before = len(self.steps)
        if len(content) > len(self._tail):
            with without_collecting():
                self._take_in(content[len(self._tail) :])
        return self.steps[n_before:]

    def append(self, steps: Sequence[Step]) -> None:
        """They are on the disk when it returns, or else the file is as it was."""
        lines = b"".join(step.as_line() for step in steps)
        try:
            with editing(self.path), self.path.open("a+b", buffering=0) as file:
                size = file.seek(0, os.SEEK_END)
                left = memoryview((self._closing(size) if size else _HEADER) + lines)
                try:
                    while left:
                        left = left[file.write(left) :]
                    os.fsync(file.fileno())
                except OSError:
                    file.truncate(size)
                    raise
        except OSError as error:
            raise UserError(
                f"cannot write {self.path}: {error.strerror}. "
                "Check that the disk has room, and that you may write there."
            ) from error

    def _closing(self, size: int) -> bytes:
        """What the last line lacks, if a kill has cut it off or an editor has taken its end."""
        with self.path.open("rb") as file:
            file.seek(size - 1)
            if file.read(1) == b"\n":
                return b""
            file.seek(0)
            return b"\n" if _is_json(file.read().rpartition(b"\n")[2]) else _CUT_OFF + b"\n"

    def _take_in(self, content: bytes) -> None:
        *lines, unended = content.split(b"\n")
        is_whole = _is_json(unended)
        steps, damaged, name = [], [], str(self.path)
        for number, line in enumerate([*lines, unended] if is_whole else lines, self._n_lines + 1):
            try:
                step = parsed(line)
            except ValueError:
                damaged += [number] * (not self._says_nothing(line))
            else:
                step.file, step.line = name, number
                steps.append(step)
        taken = content if is_whole else content[: len(content) - len(unended)]
        self.steps += steps
        self.damaged_lines += damaged
        self._n_lines, self._offset = self._n_lines + len(lines), self._offset + len(taken)
        self._tail = (self._tail + taken[-_TAIL_BYTES:])[-_TAIL_BYTES:]

    def _says_nothing(self, line: bytes) -> bool:
        """A header may stand anywhere, since two logs can be joined."""
        line = line.removeprefix(codecs.BOM_UTF8).strip()
        with suppress(ValueError, TypeError, KeyError):
            if json.loads(line)["format"] > FORMAT:
                raise UserError(f"{self.path} was written by a newer cssc: upgrade this one")
            return True
        return not line or line.endswith(_CUT_OFF)


def _is_json(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False
