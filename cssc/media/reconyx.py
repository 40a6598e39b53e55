"""The time and serial number in a Reconyx camera's maker's note, as ExifTool lays it out."""

import struct
from typing import NamedTuple


class _NoteLayout(NamedTuple):
    start: bytes
    time_at: int
    time_format: str
    is_month_first: bool
    """The time runs from the second to the year, but for this."""
    serial: slice
    encoding: str


_LAYOUTS = (
    _NoteLayout(b"\x01\xf1", 0x16, "6H", True, slice(0x2A, 0x48), "utf-16-le"),  # HyperFire
    _NoteLayout(b"RECONYXUF\0", 0x3B, "5BH", False, slice(0x4B, 0x5A), "ascii"),  # UltraFire
    _NoteLayout(b"RECONYXH2\0", 0x3E, "6H", False, slice(0x7E, 0x9C), "utf-16-le"),  # HyperFire 2
)


def read_note(note: bytes) -> tuple[str, str]:
    """The time in ISO form, and the serial number. Both are empty for another maker's note."""
    layout = next((known for known in _LAYOUTS if note.startswith(known.start)), None)
    if not layout or len(note) < layout.serial.stop:
        return "", ""
    readings = (struct.unpack_from(end + layout.time_format, note, layout.time_at) for end in "<>")
    # Some cameras write the time in the other byte order, which gives no such year.
    if not (fields := next((found for found in readings if 1990 < found[-1] < 2100), None)):
        return "", ""
    second, minute, hour, day, month, year = fields
    day, month = (month, day) if layout.is_month_first else (day, month)
    serial = note[layout.serial].decode(layout.encoding, "ignore").partition("\0")[0]
    return f"{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}", serial.strip()
