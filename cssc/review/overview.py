"""What the page's Overview is told: the groups of no named class, each by a few members."""

from typing import Any

from cssc.review.views import Views
from cssc.solvers.clusters import PUT_ASIDE, representatives

_MOST_GROUPS = 300


def overview(views: Views, _: str) -> dict[str, Any]:
    if not (advice := views.session.advice):
        return {"groups": [], "total": 0}
    record, groups = views.session.record, []
    skipped, followers = record.journal.skipped, set(advice.classifier.followers(advice.result))
    for rows in advice.look_alikes:
        paths = [advice.result.paths[row] for row in rows if row not in followers]
        left = [path for path in paths if path not in skipped and record.has(path, "") is None]
        if left and len(paths) - len(left) < PUT_ASIDE and views.session.are_present(left):
            groups.append(left)
    tuning = advice.classifier.model.tuning
    shown = [
        {
            "size": len(own),
            "items": views.described(own[place] for place in representatives(len(own), tuning)),
        }
        for own in groups[:_MOST_GROUPS]
    ]
    return {"groups": shown, "total": len(groups)}
