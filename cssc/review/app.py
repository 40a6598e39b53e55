"""The web application: the page's files, and who may ask for anything."""

import mimetypes
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException

from cssc import outputs
from cssc.review.api import api_routes
from cssc.review.previews import preview_routes
from cssc.review.views import Views
from cssc.support.errors import UserError

# Windows takes these from its registry, where other programs often make them text/plain.
_PAGE_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(views: Views) -> Flask:
    for ending, kind in _PAGE_TYPES.items():
        mimetypes.add_type(kind, ending)
    app = Flask(__name__, static_folder="page", static_url_path="/page")
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=2_000_000)
    app.register_blueprint(api_routes(views))
    app.register_blueprint(preview_routes(views.session))

    @app.before_request
    def refuse_other_sites() -> None:
        origin = f"http://{request.host}"
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        # The browser is led to the page itself by a file, which counts as another site.
        if (foreign and request.endpoint != "page") or request.headers.get(
            "Origin", origin
        ) != origin:
            abort(403, "Requests from other sites are refused.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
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

    @app.get('/<any("base.css", "framed.js", "playing.js"):name>')
    def shared_with_the_report(name: str) -> Response:
        return send_file(Path(outputs.__file__).with_name("page") / name)

    @app.get("/favicon.ico")
    def no_icon() -> Response:
        return Response(status=204)

    return app
