"""Each answer of the page as statements, with the words in which it is acknowledged."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from cssc.answers.steps import Kind
from cssc.catalog.lookup import spelt_as
from cssc.catalog.names import is_other
from cssc.catalog.spans import Span
from cssc.review.advice import Group, NamedGroup
from cssc.review.session import Session
from cssc.support.errors import UserError
from cssc.verdicts.thresholds import EVEN, STEPS


def relate(session: Session, a: str, b: str, relation: str) -> None:
    with session.teaching([a, b]):
        result = session.advice.result if session.advice else None
        predicted = [result.label_of(path) if result else None for path in (a, b)]
        session.book.relate(a, b, relation, predicted)


def label(session: Session, paths: Sequence[str], name: str, has: bool = True) -> None:
    summary, said = f"{_items(len(paths))} as {'not ' * (not has)}“{name}”", {name: paths}
    if has and (n_replaced := session.book.n_spans_against(paths, name)):
        summary += f", in place of the classes of {_counted(n_replaced, 'window')}"
    with session.teaching(paths):
        session.book.say("label", summary, paths, *((said, {}) if has else ({}, said)))


def label_span(session: Session, file: str, span: Span, name: str) -> None:
    """It wins over all that was said of its windows."""
    summary, path = f"{span.seconds:g} s of {file} as “{name}”", span.on(file)
    with session.teaching(
        [session.book.tables.catalog.ids[r] for r in session.book.locator.at(path).rows]
    ):
        session.book.say("span", summary, [path], {name: [path]})


def check_group(
    session: Session,
    group: Group,
    name: str,
    ticked: Sequence[str],
    unticked: Sequence[str],
    kind: Kind = "group",
    **facts: Any,
) -> None:
    denied = unticked if _can_be_denied(session, name) else []
    parts = [f"{_items(len(ticked))} as “{name}”"] if ticked else []
    parts += [f"{_items(len(denied))} as not “{name}”"] if denied else []
    summary, shown = ", and ".join(parts) or "this page", [*group.paths, *ticked, *unticked]
    facts |= {"name": group.label, "unticked": unticked}
    with session.teaching(group.paths):
        session.book.say(kind, summary, shown, {name: ticked}, {name: denied}, **facts)


def name_groups(session: Session, named: Sequence[NamedGroup]) -> None:
    """From the overview, as one answer. A group without a name is put aside."""
    yes, no = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for name, ticked, unticked in named:
        yes[name] += ticked
        no[name] += unticked if name and _can_be_denied(session, name) else []
    aside, unticked = yes.pop("", []), [path for group in named for path in group.unticked]
    paths = [path for group in named for path in (*group.ticked, *group.unticked)]
    n_names = sum(not is_other(name) for name in yes)
    summary = f"{_counted(len(named), 'group')} with {_counted(n_names, 'name')}"
    with session.teaching(paths, outdates_questions=True):
        session.book.say("overview", summary, paths, yes, no, unticked=unticked, aside=aside)


def skip(session: Session, paths: Sequence[str]) -> None:
    """Of a pair, only the first item was in question."""
    with session.teaching(paths):
        session.book.say("skip", "an item as skipped", paths, aside=paths[:1])


def skip_group(session: Session, group: Group) -> None:
    summary = f"{_items(len(group.paths))} as skipped"
    with session.teaching(group.paths):
        session.book.say("skip group", summary, group.paths, name=group.label, aside=group.paths)


def rename(session: Session, old: str, new: str) -> None:
    """Onto a name that exists, it is a merge. `other` always exists."""
    if session.dataset.sorter and old in session.dataset.sorter.evidence.class_counts:
        raise UserError(f"“{old}” is a class of the sorter, and keeps its name.")
    if old in spelt_as([old], session.dataset.options.names):
        raise UserError(f"“{old}” is one of the --names: take it out of those first.")
    with session.teaching([]):
        if old not in session.book.known.class_counts or old == session.book.known.spelling(new):
            raise UserError(f"There is no class “{old}” to call “{new}”.")
        is_merge = session.book.known.spelling(new) in session.classes or is_other(new)
        session.book.rename(old, session.book.known.spelling(new), is_merge)


def move_threshold(session: Session, name: str, threshold: float) -> bool:
    """Whether it was elsewhere."""
    if name not in session.classes or threshold not in STEPS:
        raise UserError(f"There is no class “{name}” with such a threshold.")
    if is_new := session.thresholds.get(name, EVEN) != threshold:
        summary = f"a threshold of {threshold:.0%} for “{name}”"
        with session.teaching([]):
            session.book.say("threshold", summary, name=name, threshold=threshold)
    return is_new


def keep(session: Session, path: str) -> None:
    """A label that the model suspects."""
    if not (name := session.label_of(path).name):
        raise UserError("That item has no label any more.")
    session.note("keep", f"keeping an item as “{name}”", [path], name=name)


def stop_naming(session: Session) -> None:
    with session.teaching([]):
        session.book.say("named", "that all classes are named")


def _can_be_denied(session: Session, name: str) -> bool:
    """To be "not other" says nothing, unless that is a class like any other."""
    return session.dataset.options.closed or not is_other(name)


def _items(count: int) -> str:
    return _counted(count, "item")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
