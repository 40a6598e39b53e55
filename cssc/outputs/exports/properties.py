"""XMP properties through Exiv2: from a sidecar and to one, and as lists of texts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import exiv2

from cssc.support.errors import UnreadableError
from cssc.support.files import rewrite

_MAX_BYTES = 20_000_000
_RDF = "22-rdf-syntax-ns#"

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
exiv2.XmpProperties.registerNs("urn:cssc:1.0/", "cssc")


def read_sidecar(sidecar: Path) -> exiv2.XmpData:
    if not sidecar.exists() or not (size := sidecar.stat().st_size):
        return exiv2.XmpData()
    if size > _MAX_BYTES:
        raise UnreadableError(f"{sidecar} is over {_MAX_BYTES // 10**6} MB")
    try:
        data = parsed(text := sidecar.read_text(encoding="utf-8-sig"))
    except (exiv2.Exiv2Error, UnicodeError) as error:
        raise UnreadableError(f"{sidecar} cannot be read as XMP") from error
    if _RDF not in text:  # Exiv2 takes any other XML for an empty packet.
        raise UnreadableError(f"{sidecar} is not XMP")
    return data


def parsed(packet: str) -> exiv2.XmpData:
    """Through the bare packet, since reading it as a file would rewrite its dates and places."""
    holder = exiv2.ImageFactory.create(exiv2.ImageType.xmp)
    holder.setXmpPacket(packet)
    return holder.xmpData()


def write_sidecar(sidecar: Path, data: exiv2.XmpData) -> None:
    holder = exiv2.ImageFactory.create(exiv2.ImageType.xmp)
    holder.setXmpData(data)
    holder.writeMetadata()
    # Exiv2 only logs that it cannot encode a property, and then gives an empty packet.
    if _RDF.encode() not in (packet := bytes(holder.data())):
        raise UnreadableError(f"{sidecar} has properties that cannot be written back")
    rewrite(sidecar, packet)


def texts(data: exiv2.XmpData, key: str) -> list[str]:
    if key not in data:
        return []
    value = data[key].value()
    return list(filter(None, value if isinstance(value, exiv2.XmpArrayValue) else [str(value)]))


def set_texts(data: exiv2.XmpData, key: str, kind: exiv2.TypeId, values: Sequence[str]) -> None:
    """An empty list is left out: in Immich it would hide the next field."""
    if key in data:
        del data[key]
    if values:
        data[key] = exiv2.XmpArrayValue(list(values), kind)


def by_property(data: exiv2.XmpData) -> dict[str, dict[str, str]]:
    """Exiv2 gives each part of a structure a key of its own. Here they are together, as text."""
    parts: dict[str, dict[str, str]] = defaultdict(dict)
    for datum in data:
        parts[re.split(r"[\[/]", datum.key())[0]][datum.key()] = datum.toString()
    return dict(parts)
