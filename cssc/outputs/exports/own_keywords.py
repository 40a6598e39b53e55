"""The keywords that a person gave a file, without those that we wrote."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from cssc.outputs.exports.edits import take_out_ours
from cssc.outputs.exports.embedded import embedded_in
from cssc.outputs.exports.keywords import DOUBTFUL, FLAT, Keyword, identity, keywords_in
from cssc.outputs.exports.note import Note, note_in
from cssc.outputs.exports.properties import read_sidecar


def keywords_of(file: Path, sidecars: Sequence[Path]) -> list[Keyword]:
    sources, not_theirs = [embedded_in(file)], set[str]()
    for sidecar in sidecars:
        data = read_sidecar(sidecar)
        note = note_in(data, sidecar) or Note()
        edits = take_out_ours(data, note, sources)
        sources.append(data)
        not_theirs |= {*edits.deleted, *edits.echoes}
        not_theirs |= {identity(ours) for ours in note.classes.get(FLAT.key, ())} - {*note.seen}
    return [
        tuple(unicodedata.normalize("NFC", level).strip() for level in keyword)
        for keyword in keywords_in(sources)
        if identity(*keyword) not in not_theirs and keyword[0] != DOUBTFUL
    ]
