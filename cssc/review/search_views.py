"""What the page's Find and Suspects views are told. All of it needs `with session.changed`."""

from typing import Any

from cssc.review.advice import GROUP_SIZE
from cssc.review.views import Views
from cssc.solvers.groups import GROUP_SECONDS, TILE_SECONDS

_SECONDS_A_CHECK = 2 * (TILE_SECONDS + GROUP_SECONDS / GROUP_SIZE)
"""Twice that of a group's tile, since a search must not overlook one."""


def find_view(views: Views, label: str) -> dict[str, Any]:
    """Without a class it is that of "something new"."""
    finding = views.finding
    page = finding.page(label)
    return _about(views, label) | {
        "items": [
            views.describe(path, label) | {"ticked": path in page.ticked} for path in page.paths
        ]
    }


def proof_view(views: Views, label: str) -> dict[str, Any]:
    proving = views.proving
    if obstacle := proving.obstacle(label):
        return _about(views, label) | {"obstacle": obstacle, "items": [], "offers": []}
    proof, _, standing, page, why_ended = proving.progress(label)
    unticked = views.unticked_on("prove", page, label)
    items = [
        views.describe(path, label) | {"ticked": unticked is not None and path not in unticked}
        for path in page
    ]
    return _about(views, label) | {
        "isStarted": bool(proof.pages),
        "sentence": proof.sentence(standing) if proof.pages or standing.is_checked.all() else "",
        "ended": why_ended,
        "unchecked": int((~standing.is_checked).sum()),
        "offers": [
            offer | {"seconds": offer["checks"] * _SECONDS_A_CHECK}
            for offer in proof.offers(standing)
        ],
        "items": items,
    }


def suspect_view(views: Views, path: str) -> dict[str, Any]:
    """The likeliest mistake or, if it is still a suspect, the one shown or just undone."""
    session, suspects = views.session, views.suspects()
    if not path and session.undone_paths:  # It is suspect again only after the next solve.
        path, suspects = session.undone_paths[0], [] if session.is_solving else suspects
    if not suspects:
        return {"item": None}
    path, instead, score = next(
        (suspect for suspect in suspects if suspect[0] == path), suspects[0]
    )
    item, paths = views.describe(path), {suspect[0] for suspect in suspects}
    return {
        "item": item,
        "instead": instead,
        "score": score,
        "examples": [views.examples(name, paths) for name in (item["label"], instead)],
    }


def _about(views: Views, label: str) -> dict[str, Any]:
    return {
        "found": views.n_found(label),
        "curve": views.finding.curve(label),
        "examples": views.examples(label),
    }
