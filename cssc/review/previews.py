"""The routes for pictures, clips and results. Nothing else on the disk is served."""

import io
import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, abort, request, send_file
from PIL import Image

from cssc.catalog.spans import Span
from cssc.catalog.table import CLIP, Catalog, Item
from cssc.media import playback
from cssc.media.images import brightened, read_image
from cssc.outputs.events import SUBTITLES, subtitle_files
from cssc.outputs.originals import ORIGINALS
from cssc.outputs.pictures import PICTURES
from cssc.review.session import Session
from cssc.run.results import REPORT, RESULT_FILES
from cssc.support.boxes import Box
from cssc.support.packs import Location

_PHOTO_SIDES = {"medium": 400, "large": 1400}
_CLIP_SIDES_AND_SECONDS = {"medium": (240, 8), "large": (420, 12), "video": (640, 60)}
_EXCERPT_SECONDS = 30
_CACHED = {"Cache-Control": "private, max-age=3600"}
_REPORT_POLICY = "default-src 'self' data: 'unsafe-inline'; frame-ancestors 'none'"


def preview_routes(session: Session) -> Blueprint:
    routes, dataset = Blueprint("previews", __name__), session.dataset
    locations: dict[str, Location] = {}
    packs, indexing = set[Path](), threading.Lock()

    def item_of(item_id: str) -> Item:
        if not (item := session.items.get(item_id)) or not item.key:
            abort(404, "That item has no picture.")
        return item

    @routes.get("/small/<item_id>")
    def small(item_id: str) -> Response:
        """From the cache, one at a time, so that memory does not grow with the folder."""
        item, box = item_of(item_id), _asked_box()
        keys = item._replace(box=box.text if box else "").close_up.key, item.key
        with indexing:
            if keys[0] not in locations:
                locations.update(dataset.cache.previews.locations(packs))
        if not (key := next(filter(locations.__contains__, keys), "")):
            abort(404, "That item has no picture.")
        return Response(locations[key].read(), mimetype="image/jpeg", headers=_CACHED)

    @routes.get("/<any(medium, large):size>/<item_id>")
    def picture(size: str, item_id: str) -> Response:
        path, is_clip = dataset.source / (item := item_of(item_id)).file, item.kind == CLIP
        box = _asked_box()
        content = _clip(path, item.span, size, box) if is_clip else _photo(path, size, box)
        return Response(
            content, mimetype="image/webp" if is_clip else "image/jpeg", headers=_CACHED
        )

    @routes.get("/video/<item_id>")
    def converted(item_id: str) -> Response:
        """A window or, for the timeline, half a minute of its recording `from` some second on."""
        item = item_of(item_id)
        span, start = item.span, request.args.get("from", type=int)
        if start is not None and 0 <= start < item.length:
            span = Span(start, min(start + _EXCERPT_SECONDS, item.length))
        content = _clip(dataset.source / item.file, span, "video")
        return send_file(io.BytesIO(content), "video/webm")

    @routes.get("/original/<item_id>")
    def original(item_id: str) -> Response:
        return send_file((dataset.source / item_of(item_id).file).absolute())

    results = Path(os.path.abspath(dataset.results))
    report, tables = (
        results / REPORT,
        [results / file.name for file in RESULT_FILES if file.is_offered],
    )

    @routes.get("/api/results")
    def written() -> dict[str, Any]:
        ready = session.stage.features.catalog if session.stage else Catalog.of([])
        return {
            "report": _address(report),
            "tables": _downloads(tables, results),
            "subtitles": _downloads(
                [*subtitle_files(ready, results).values()], results / SUBTITLES
            ),
        }

    @routes.get("/files/<path:place>")
    def by_place(place: str) -> Response:
        """By their places on the disk, so that the report's links lead where they do from there."""
        path = Path(os.path.abspath(Path("/", place)))
        source = dataset.source.resolve()
        inside = path.relative_to(source).as_posix() if path.is_relative_to(source) else ""
        is_result = (
            path in (report, results / ORIGINALS, *tables)
            or (path.is_relative_to(results / SUBTITLES) and path.suffix == ".vtt")
            or path.parent.parent == results / PICTURES
        )
        if not (is_result or inside in session.files) or not path.is_file():
            abort(404, "There is no such file.")
        response = send_file(path)
        if path == report:
            response.headers["Content-Security-Policy"] = _REPORT_POLICY
        return response

    return routes


def _address(path: Path) -> str:
    """Relative to the page."""
    return "files/" + quote(os.fsencode(Path(os.path.abspath(path)).as_posix().lstrip("/")))


def _downloads(paths: list[Path], folder: Path) -> list[dict[str, str]]:
    return [
        {"name": path.relative_to(folder).as_posix(), "href": _address(path)}
        for path in paths
        if path.is_file()
    ]


def _asked_box() -> Box | None:
    """It is in the address, since an item's box may move while the browser keeps its picture."""
    try:
        box = Box.parse(text := request.args.get("box", ""))
    except (ValueError, TypeError):
        box = None
    if not box or not all(0 <= share <= 1 for share in box):
        abort(400, "That is no box.")
    return box if text else None


def _photo(path: Path, size: str, box: Box | None) -> bytes:
    side, output = _PHOTO_SIDES[size], io.BytesIO()
    pixels = read_image(path, round(2 * side // 3 * (box.zoom if box else 1)))
    image = Image.fromarray(brightened(box.cut_from(pixels)) if box else pixels)
    image.thumbnail((side, side))
    image.save(output, "JPEG", quality=85)
    return output.getvalue()


@lru_cache(maxsize=4)  # A player asks for one clip several times.
def _clip(path: Path, span: Span | None, size: str, box: Box | None = None) -> bytes:
    side, seconds = _CLIP_SIDES_AND_SECONDS[size]
    frames = playback.overview(path, span, seconds)
    return playback.webm(frames, side) if size == "video" else playback.animation(frames, side, box)
