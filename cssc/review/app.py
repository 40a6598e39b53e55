"""The page's routes. They are the page's own, and no public interface."""

import mimetypes
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException

from cssc import reports
from cssc.arrays import UNLABELLED
from cssc.datasets.items import CLIP, ROW
from cssc.datasets.statements import RELATIONS
from cssc.errors import UserError
from cssc.files import digest
from cssc.review.previews import clip_webp, photo_jpeg
from cssc.review.session import Session

_MAX_LABEL = 200
# Windows takes these from its registry, where other programs often make them text/plain.
_PAGE_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(session: Session, thumbnails: dict[str, bytes]) -> Flask:
    for ending, kind in _PAGE_TYPES.items():
        mimetypes.add_type(kind, ending)
    app = Flask(__name__, static_folder="page", static_url_path="/page")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=100_000)
    rows_by_id = {digest(item.path, item.key): row for row, item in enumerate(session.items)}
    # An id names a file and its content, so a tab from before a restart cannot mean another item.
    ids = list(rows_by_id)

    def row_of(item_id: Any) -> int:
        if not isinstance(item_id, str) or item_id not in rows_by_id:
            abort(404, "That item is not in the data set. Reload the page.")
        return rows_by_id[item_id]

    def describe(row: int) -> dict[str, Any]:
        item, result = session.items[row], session.result
        number = result.predicted[row]
        return {
            "id": ids[row],
            "path": item.path,
            "picture": item.kind != ROW,
            "label": result.classes[number] if number != UNLABELLED else "",
            "given": result.given[row],
            "confidence": round(result.confidence[row], 3),
        }

    @app.before_request
    def refuse_other_sites() -> None:
        own = f"http://{request.host}"
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if foreign or request.headers.get("Origin", own) != own:
            abort(403, "Requests from other sites are refused.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(HTTPException)
    @app.errorhandler(UserError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> tuple[dict[str, Any], int]:
        if isinstance(error, HTTPException):
            return {"error": error.description}, error.code or 400
        return {"error": str(error)}, 409

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("review.html")

    @app.get("/base.css")
    def shared_style() -> Response:
        return send_file(Path(reports.__file__).with_name("page") / "base.css")

    @app.get("/favicon.ico")
    def no_icon() -> Response:
        return Response(status=204)

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        current = session.state()
        shown = {
            key: [describe(row) for row in current[key] or []] for key in ("question", "upcoming")
        }
        return (
            current
            | shown
            | {"title": session.dataset.title, "doubtBelow": session.dataset.doubt_below}
        )

    @app.post("/api/<any(pair, label, skip, undo, named):action>")
    def act(action: str) -> dict[str, Any]:
        body = request.get_json()
        if not isinstance(body, dict) or not isinstance(body.get("items", []), list):
            abort(400, "The request is not understood.")
        rows, value = [row_of(item_id) for item_id in body.get("items", [])], body.get("value")
        if action == "pair" and len(set(rows)) == len(rows) == 2 and value in RELATIONS:
            session.relate(rows[0], rows[1], value)
        elif action == "label" and len(rows) == 1:
            session.label(rows[0], _checked_label(value))
        elif action == "skip" and len(rows) in (1, 2):
            session.skip(rows)
        elif action == "undo":
            session.undo()
        elif action == "named":
            session.stop_naming()
        else:
            abort(400, "The request is not understood.")
        return state()

    @app.get("/api/galleries")
    def galleries() -> list[dict[str, Any]]:
        result, found = session.result, []
        solved = session.dataset.can_solve(result.classes)
        names = [*result.classes, ""] if solved else result.classes
        for number, name in enumerate(names):
            rows = result.members(number if name else UNLABELLED)
            count = request.args.get("count", 0, int) if request.args.get("open") == name else 10
            if rows:
                found.append(
                    {
                        "name": name,
                        "size": len(rows),
                        "items": [describe(row) for row in rows[:count]],
                    }
                )
        return found

    @app.get("/<any(small, large):size>/<item_id>")
    def picture(size: str, item_id: str) -> Response:
        item = session.items[row_of(item_id)]
        if item.key not in thumbnails:
            abort(404, "That item has no picture.")
        path, moving = session.dataset.source / item.path, size == "large" and item.kind == CLIP
        enlarge = clip_webp if moving else photo_jpeg
        content = enlarge(path) if size == "large" else thumbnails[item.key]
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(content, mimetype="image/webp" if moving else "image/jpeg", headers=headers)

    return app


def _checked_label(value: Any) -> str:
    label = value.strip() if isinstance(value, str) else ""
    if not 0 < len(label) <= _MAX_LABEL or any(c < " " or "\ud800" <= c <= "\udfff" for c in label):
        abort(400, f"A class name is one line of 1 to {_MAX_LABEL} characters.")
    return label
