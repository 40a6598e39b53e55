"""What the page's Overview is told: the groups of no named class, each by a few members."""

from typing import Any

from cssc.review.views import Views
from cssc.solvers.clusters import PUT_ASIDE, representatives

_MOST_GROUPS = 300


def overview(views: Views, _: str) -> dict[str, Any]:
    if not (advice := views.session.advice):
        return {"groups": [], "total": 0}
    session, groups = views.session, []
    skipped, followers = (
        session.book.journal.skipped,
        set(advice.classifier.followers(advice.result)),
    )
    for rows in advice.look_alikes:
        paths = [advice.result.paths[row] for row in rows if row not in followers]
        left = [path for path in paths if path not in skipped and session.has(path, "") is None]
        if left and len(paths) - len(left) < PUT_ASIDE and session.are_present(left):
            groups.append(left)
    tuning = advice.classifier.model.tuning
    shown = [
        {
            "size": len(group),
            "items": views.described(group[place] for place in representatives(len(group), tuning)),
        }
        for group in groups[:_MOST_GROUPS]
    ]
    return {"groups": shown, "total": len(groups)}
