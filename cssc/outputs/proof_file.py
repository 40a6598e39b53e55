"""proofs.json: all proofs of a results folder, and the random orders that they draw from."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cssc.answers.journal import Journal
from cssc.catalog.evidence import Evidence
from cssc.catalog.table import Catalog
from cssc.files import OWN_FOLDER, read_json, write_json
from cssc.measures.proof import Page, Proof, Roll, Standing

PROOFS = Path(OWN_FOLDER, "proofs.json")


@dataclass
class Proofs:
    seed: int
    """It outlasts an undo, so that nobody can draw until they like the sample."""
    proofs: list[Proof]
    turns: list[int]
    """For each page that was drawn, the number of its proof."""

    @classmethod
    def load(cls, folder: Path) -> "Proofs":
        plain = read_json(folder / PROOFS, default={})
        proofs = [
            Proof(own["fingerprint"], [Page(**page) for page in own["pages"]], own["date"])
            for own in plain.get("proofs", [])
        ]
        return cls(plain.get("seed", secrets.randbits(32)), proofs, plain.get("turns", []))

    def save(self, folder: Path) -> None:
        proofs = [vars(own) | {"pages": list(map(vars, own.pages))} for own in self.proofs]
        write_json(folder / PROOFS, {"format": 1} | vars(self) | {"proofs": proofs})

    def turn_page(self, proof: Proof, standing: Standing, likely: Sequence[int], size: int) -> None:
        if not proof.pages:
            self.proofs.append(proof)
        self.turns.append(list(map(id, self.proofs)).index(id(proof)))
        # Each proof has an order of its own, since a person may name what they see in another's.
        # This generator's stream is frozen, so a proof goes on after an upgrade.
        order = np.random.RandomState([self.seed, self.turns[-1]]).permutation(
            len(standing.is_checked)
        )
        proof.turn_page(standing, order, likely, size)

    def turn_back(self) -> None:
        """The page that was drawn last, whichever proof it is of."""
        if self.turns:
            self.proofs[self.turns.pop()].turn_back()
            self.proofs = [own for own in self.proofs if own.pages]

    def by_class(self, evidence: Evidence, roll: Roll) -> dict[str, Proof]:
        """Those that still hold."""
        return {name: own for own in self.proofs if (name := own.class_name(evidence, roll))}


def sentences(folder: Path, evidence: Evidence, catalog: Catalog, journal: Journal) -> list[str]:
    """Of the proofs that still hold, and have got past their first page."""
    if not (stored := Proofs.load(folder)).proofs:
        return []
    roll = Roll(catalog)
    return [
        f"{own.sentence(Standing.of(name, evidence, roll), journal.n_proofs(name))} "
        f"Last checked on {own.date}."
        for name, own in sorted(stored.by_class(evidence, roll).items())
        if len(own.pages) > 1
    ]
