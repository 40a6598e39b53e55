"""What the page's Timeline view is told: the recordings, and the stretches of one of them."""

from typing import Any

from cssc.review.views import Views

_LOOK = ("label", "given", "doubtful")


def timeline_view(views: Views, wanted: str) -> dict[str, Any]:
    """Of the wanted recording or, if it is not there, of the first."""
    stage = views.session.stage
    if not stage or not (recordings := stage.recordings):
        return {"files": [], "file": "", "stretches": []}
    file = wanted if wanted in recordings else next(iter(recordings))
    items = [stage.features.catalog[row] for row in recordings[file]]
    stretches: list[dict[str, Any]] = []
    for item in items:
        said, last = views.describe(item.id), stretches[-1] if stretches else {}
        if last.get("end") == item.start and all(last[key] == said[key] for key in _LOOK):
            last.update(end=item.end, confidence=min(last["confidence"], said["confidence"]))
        else:
            stretches.append(said | {"start": item.start, "end": item.end})
    return {
        "files": list(recordings),
        "file": file,
        "length": items[0].length,
        "window": stage.features.catalog.window,
        "stretches": stretches,
    }
