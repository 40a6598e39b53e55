"""A training set: a folder a class, with copies of the items that are given or sure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cssc.catalog.names import is_clutter, joined, split_role
from cssc.catalog.table import CLIP
from cssc.features.cache import FeatureCache
from cssc.outputs.exports.kinship import Kinship
from cssc.outputs.exports.selection import CROSSING_COPY, SUSPECT, Selection
from cssc.outputs.exports.sides import TRAIN, Draw, earlier_shares
from cssc.outputs.exports.stills import Form, forms_of, still_of
from cssc.outputs.exports.verdicts import Verdicts
from cssc.outputs.file_tree import Tree, refuse_own_tree, update_tree
from cssc.outputs.sorted_tree import folder_names, places_in
from cssc.support.delivery import KEPT
from cssc.support.endings import is_raw
from cssc.support.errors import UserError
from cssc.support.files import OWN_FOLDER, csv_text
from cssc.support.formulas import escaped
from cssc.support.progress import log
from cssc.support.sheets import METADATA_FILE

LEFT_OUT_FILE = "left_out.csv"
_METADATA = "file_name", "label", "source", "confidence", "original"
_FEWEST_TO_SCORE, _N_NAMED = 5, 5


class _Placed(NamedTuple):
    row: int
    form: Form


def export_folders(
    verdicts: Verdicts, root: Path, results: Path, shares: Mapping[str, float] | None = None
) -> None:
    # The ledger is a file, since the readers of such trees take every folder for a class.
    tree = Tree(root, root / OWN_FOLDER, results / KEPT / root.resolve().name)
    if root.exists() and not tree.ledger.is_file():
        others = not root.is_dir() or not all(is_clutter(path.name) for path in root.iterdir())
        if others or tree.ledger.exists():
            raise UserError(f"{root} holds other files: name a new folder, or an earlier export")
    refuse_own_tree(verdicts.source, [verdict.item for verdict in verdicts.files], root)
    is_scene = any(verdict.item.clock for verdict in verdicts.files)
    shares = shares or earlier_shares(results, root)
    if shares:
        verdicts = verdicts.with_cameras(FeatureCache.in_results(results))
    draw = Draw.load(results, shares) if shares else None
    chosen = Selection(verdicts, Kinship.of(verdicts, is_scene), draw)
    folders = folder_names(sorted({name for row in chosen.kept() for name in chosen.names(row)}))
    placed = _places(verdicts, chosen, folders)
    items = {place: verdicts.files[row].item for place, (row, _) in placed.items()}
    converted = [place for place, (_, form) in placed.items() if form.is_converted]
    converters = {p: partial(still_of, verdicts.source, items[p], p) for p in converted}
    tables = dict(_tables(verdicts, chosen, placed))
    if draw:
        draw.save()
    _remove_empty_folders(root)
    update_tree(tree, items, verdicts.source, True, converters, tables)
    # ImageFolder numbers the folders that it finds, so a missing one would shift all later classes.
    for side in {chosen.sides[row] for row in chosen.kept()}:
        for folder in folders.values():
            (root / side / folder).mkdir(exist_ok=True)
    _summarise(root, chosen, len(folders))
    _warn_of_thin_sides(chosen, [*folders], shares)
    n_clips = sum(items[place].kind == CLIP for place in converted)
    if n_photos := len(converted) - n_clips:
        log.info("%d photos were converted to JPEG or PNG, which ImageFolder reads", n_photos)
    if n_clips:
        log.info("ImageFolder reads no clips, so %d have one of their frames beside them", n_clips)


def _places(
    verdicts: Verdicts, chosen: Selection, folders: Mapping[str, str]
) -> dict[str, _Placed]:
    rows = {verdicts.files[row].item.file: row for row in chosen.kept()}
    named = [verdicts.files[r]._replace(label=n) for r in rows.values() for n in chosen.names(r)]
    forms = list(forms_of(named, verdicts.source))
    homes = [f"{chosen.sides[rows[v.item.file]]}/{folders[v.label]}".lstrip("/") for v, _ in forms]
    renamed = [v.item._replace(file=v.item.file + form.added_ending) for v, form in forms]
    placed = (_Placed(rows[verdict.item.file], form) for verdict, form in forms)
    return dict(zip(places_in(homes, renamed), placed, strict=True))


def _tables(
    verdicts: Verdicts, chosen: Selection, placed: Mapping[str, _Placed]
) -> Iterator[tuple[str, bytes]]:
    """Each side's metadata.csv has every picture once, since its readers open all that it lists."""
    by_side: dict[str, dict[int, tuple[Any, ...]]] = defaultdict(dict)
    for place, (row, form) in placed.items():
        verdict, side, names = verdicts.files[row], chosen.sides[row], chosen.names(row)
        if form.is_converted or not (verdict.item.kind == CLIP or is_raw(verdict.item.file)):
            path = place.removeprefix(f"{side}/")
            path = path if escaped(path) == path else f"./{path}"
            source = "given" if verdict.given.issuperset(names) else "predicted"
            confidence = float(min(map(verdict.confidence_of, names)))
            by_side[side].setdefault(
                row, (path, joined(names), source, confidence, verdict.item.file)
            )
    for side, lines in by_side.items():
        yield f"{side}/{METADATA_FILE}".lstrip("/"), csv_text(_METADATA, lines.values()).encode()
    reasons = [
        (verdicts.files[row].item.file, *why) for row, why in sorted(chosen.left_out.items())
    ]
    if reasons:
        yield LEFT_OUT_FILE, csv_text(("path", "reason", "second_path"), reasons).encode()
    if crossing := [(path, other) for path, reason, other in reasons if reason == CROSSING_COPY]:
        log.warning(
            "%s is a copy of %s, and so crosses your splits (%d in all). A model that was trained "
            "on your folder has seen part of its test",
            *(*crossing[0], len(crossing)),
        )


def _remove_empty_folders(root: Path) -> None:
    for folder in [*root.glob("*/*/"), *root.glob("*/")]:
        with suppress(OSError):
            folder.rmdir()


def _summarise(root: Path, chosen: Selection, n_classes: int) -> None:
    sides = Counter(chosen.sides[row] for row in chosen.kept())
    by_side = ", ".join(f"{count} in {side}" for side, count in sides.most_common())
    by_side = f": {by_side}" * chosen.has_splits
    log.info("%s has %d items in %d classes%s", root, sides.total(), n_classes, by_side)
    reasons = Counter(reason for reason, _ in chosen.left_out.values())
    if reasons:
        counts = "; ".join(f"{reason}: {count}" for reason, count in reasons.most_common())
        log.info("%s lists what is left out (%s)", root / LEFT_OUT_FILE, counts)
    if reasons[SUSPECT]:
        log.info("to bring back a label that is right, keep it under Suspects in `cssc review`")


def _warn_of_thin_sides(chosen: Selection, classes: list[str], shares: Mapping[str, float]) -> None:
    counts = Counter(
        (chosen.sides[row], name) for row in chosen.kept() for name in chosen.names(row)
    )
    sides = Counter(chosen.sides[row] for row in chosen.kept())
    roles = set(map(split_role, sides))
    wanted = {*chosen.sides, *(side for side in shares if side not in roles)} - {"", TRAIN}
    for side in sorted(wanted, reverse=True):
        thin = [name for name in classes if counts[side, name] < _FEWEST_TO_SCORE]
        if thin:
            named = ", ".join(f"{name} ({counts[side, name]})" for name in thin[:_N_NAMED])
            more = f" and {len(thin) - _N_NAMED} more" * (len(thin) > _N_NAMED)
            log.warning(
                "%s has too few items to score %s%s. It holds only what a person labelled, so "
                "label more or give it a larger share",
                *(side, named, more),
            )
        elif sides[side] < 0.8 * (target := shares.get(side, 0) * sides.total()):
            log.warning(
                "%s has %d items instead of %d, since it holds only what a person labelled",
                *(side, sides[side], target),
            )
    if any(sides[side] and not counts[side, name] for side in sides for name in classes):
        log.warning("some classes' folders are empty, so give ImageFolder allow_empty=True")
