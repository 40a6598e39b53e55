"""The routes by which the page asks and answers."""

from typing import Any

from flask import Blueprint, abort, request

from cssc.catalog.evidence import RELATIONS
from cssc.catalog.names import TAG_SEPARATOR, is_other
from cssc.catalog.spans import Span
from cssc.catalog.table import Item
from cssc.review import saying
from cssc.review.advice import Group, NamedGroup
from cssc.review.overview import overview
from cssc.review.search_views import find_view, proof_view, suspect_view
from cssc.review.timeline import timeline_view
from cssc.review.views import Views
from cssc.support.errors import UserError

_MAX_LABEL = 200
_LISTS = ("items", "ticked", "unticked")
_NOT_UNDERSTOOD = "The request is not understood."
_VIEWS = {
    "find": find_view,
    "overview": overview,
    "proof": proof_view,
    "suspect": suspect_view,
    "timeline": timeline_view,
}


def api_routes(views: Views) -> Blueprint:
    api, session = Blueprint("api", __name__, url_prefix="/api"), views.session

    @api.get("/state")
    def state() -> dict[str, Any]:
        with session.changed:
            session.notice_edits()
            return views.state()

    @api.get("/measurement")
    def measurement() -> dict[str, Any]:
        with session.changed:
            return views.measurement()

    @api.get("/classes")
    def classes() -> list[dict[str, Any]]:
        with session.changed:
            return views.class_list()

    @api.get("/members")
    def members() -> dict[str, Any]:
        asked = request.args
        search, count = asked.get("search", ""), asked.get("count", 0, int)
        with session.changed:
            return views.members(asked.get("name"), search, "doubtful" in asked, count)

    @api.get("/<any(find, overview, proof, suspect, timeline):name>")
    def view(name: str) -> dict[str, Any]:
        with session.changed:
            return _VIEWS[name](views, request.args.get("of", ""))

    @api.post("/<action>")
    def act(action: str) -> dict[str, Any]:
        if not isinstance(body := request.get_json(), dict):
            abort(400, _NOT_UNDERSTOOD)
        with session.changed:
            session.notice_edits()
            message = _act(views, action, body)
            return views.state() | {"message": message}

    return api


def _act(views: Views, action: str, body: dict[str, Any]) -> str:
    """Says what was done."""
    session, value = views.session, body.get("value")
    paths, ticked, unticked = (_paths(views, body.get(key, [])) for key in _LISTS)
    proposed = _checked_label(body["proposed"]) if body.get("proposed") else ""
    if session.dataset.has_tags and isinstance(value, str) and is_other(value.strip()):
        raise UserError("“other” is no tag. Skip what does not matter.")
    if action == "pair" and len(set(paths)) == len(paths) == 2 and value in RELATIONS:
        saying.relate(session, paths[0], paths[1], value)
    elif action == "label" and paths:
        saying.label(session, paths, _checked_label(value))
    elif action == "untag" and paths and proposed and session.dataset.has_tags:
        saying.label(session, paths, proposed, has=False)
    elif action == "overview" and isinstance(value, list) and value:
        saying.name_groups(session, [_named_group(views, group) for group in value])
    elif action == "span" and len(paths) == 1:
        window = session.items[body["items"][0]]
        saying.label_span(
            session, window.file, _checked_span(body.get("span"), window), _checked_label(value)
        )
    elif action == "skip" and len(paths) == 2:
        saying.skip(session, paths)
    elif action == "group" and paths:
        saying.check_group(
            session, Group(proposed, tuple(paths)), _checked_label(value), ticked, unticked
        )
    elif action in ("find", "prove") and paths and proposed:
        tool = views.finding if action == "find" else views.proving
        tool.answer(Group(proposed, tuple(paths)), ticked, unticked)
    elif action == "look" and paths:
        views.finding.look_on(paths)
    elif action == "like" and len(paths) == 1:
        views.finding.start_from(paths[0], _checked_label(value))
        return ""
    elif action == "start-proof":
        views.proving.start(_checked_label(value))
    elif action == "threshold" and proposed and isinstance(value, int | float):
        if not saying.move_threshold(session, proposed, value):
            return ""
    elif action == "keep" and len(paths) == 1:
        saying.keep(session, paths[0])
    elif action == "skip-group" and paths:
        saying.skip_group(session, Group(proposed, tuple(paths)))
    elif action == "rename" and isinstance(body.get("name"), str):
        saying.rename(session, body["name"], _checked_label(value))
    elif action == "check" and paths:
        views.measuring.check(paths, set(unticked))
    elif action == "abandon":
        views.measuring.give_up()
    elif action == "named":
        saying.stop_naming(
            session,
        )
    elif action == "measure" and isinstance(value, int) and value > 0:
        views.measuring.start(value, proposed)
    else:
        return _command(views, action, value)
    return f"Saved: {session.book.journal.undoable[-1].summary}."


def _command(views: Views, action: str, value: Any) -> str:
    """What is no step, and so cannot be undone."""
    if action == "undo":
        return _undo(views, value)
    if action != "finish":
        abort(400, _NOT_UNDERSTOOD)
    views.jobs.start_writing(views.version())
    return ""


def _undo(views: Views, number: Any) -> str:
    """With a number, only the step that the page showed."""
    steps = views.session.book.journal.undoable
    if isinstance(number, int) and number != len(steps):
        raise UserError("Another tab has answered since. Undo now takes that answer back.")
    if not steps:
        return ""
    views.finding.bring_back(step := views.session.undo())
    return f"Undone: {step.summary}."


def _paths(views: Views, ids: Any) -> list[str]:
    if not isinstance(ids, list):
        abort(400, _NOT_UNDERSTOOD)
    session = views.session
    if not all(isinstance(item_id, str) and item_id in session.present for item_id in ids):
        abort(404, "That item has changed, or is not in the data set. Reload the page.")
    return [session.items[item_id].id for item_id in ids]


def _named_group(views: Views, said: Any) -> NamedGroup:
    if not isinstance(said, dict):
        abort(400, _NOT_UNDERSTOOD)
    label = _checked_label(said["value"]) if said.get("value") else ""
    return NamedGroup(label, *(_paths(views, said.get(key, [])) for key in ("ticked", "unticked")))


def _checked_span(times: Any, window: Item) -> Span:
    match times:
        case [int() | float() as start, int() | float() as end] if (
            window.span and 0 <= start < end <= window.length
        ):
            return Span(round(start, 3), round(end, 3))
    abort(400, _NOT_UNDERSTOOD)


def _checked_label(value: Any) -> str:
    label = value.strip() if isinstance(value, str) else ""
    if not 0 < len(label) <= _MAX_LABEL or any(c < " " or "\ud800" <= c <= "\udfff" for c in label):
        abort(400, f"A class name is one line of 1 to {_MAX_LABEL} characters.")
    if TAG_SEPARATOR in label:
        abort(
            400, f"A name cannot have “{TAG_SEPARATOR}”, which separates tags. Give one at a time."
        )
    return label
