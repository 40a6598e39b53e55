"""The keywords that a person gave a file, without those that we wrote."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import exiv2

from cssc.outputs.exports.embedded import embedded_in
from cssc.outputs.exports.keywords import (
    DOUBTFUL,
    FLAT,
    Keyword,
    distinct,
    identity,
    nested_keywords,
)
from cssc.outputs.exports.merging import echoes, take_out_ours
from cssc.outputs.exports.note import Note, note_in
from cssc.outputs.exports.properties import read_sidecar, texts


def keywords_of(file: Path, sidecars: Sequence[Path]) -> list[Keyword]:
    sources, not_theirs = [embedded_in(file)], set[str]()
    for sidecar in sidecars:
        data = read_sidecar(sidecar)
        note, present = note_in(data, sidecar) or Note(), _identities(data)
        take_out_ours(data, Note(note.classes))
        sources.append(data)
        nested = [own for source in sources for own in nested_keywords(source)]
        # What a manager has repeated of ours, and what the person has deleted from the sidecar.
        not_theirs |= (echoes(data, note, nested) - {*note.seen}) | ({*note.seen} - present)
        not_theirs |= {identity(own) for own in note.classes.get(FLAT.key, ())} - {*note.seen}
    return [
        tuple(unicodedata.normalize("NFC", level).strip() for level in own)
        for own in _all_in(sources)
        if identity(*own) not in not_theirs and own[0] != DOUBTFUL
    ]


def _all_in(sources: Sequence[exiv2.XmpData]) -> list[Keyword]:
    nested = [own for source in sources for own in nested_keywords(source)]
    return distinct(nested, (k for own in sources for k in FLAT.keywords(texts(own, FLAT.key))))


def _identities(data: exiv2.XmpData) -> set[str]:
    return {identity(*own) for own in _all_in([data])}
