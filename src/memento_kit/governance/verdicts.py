"""Registering a control, and each step that its history records."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from memento_kit.governance.control import Control
from memento_kit.governance.register import assess
from memento_kit.governance.terms import DEFAULT_REVIEW_EVERY, GOALPOSTS, read_terms
from memento_kit.records.document import Document
from memento_kit.records.history import with_event
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.clock import shift, today
from memento_kit.workspace.errors import MementoError, required

_ESSENTIAL = {
    "title": ("A title", "--title"),
    "failure_criterion": ("A failure criterion", "--failure-criterion: what would show it failing"),
    "review_by": ("A review date", "--review-by, as in 2027-01-31 or 90d"),
}


def _checked(store: Store, given: Mapping[str, Any]) -> dict[str, Any]:
    terms = read_terms(given)
    for key in _ESSENTIAL:
        if key in terms:
            required(terms[key], *_ESSENTIAL[key])
    for place in terms.get("look_at") or []:
        store.workspace.path(place.partition("::")[0])
    return terms


def first_history(store: Store, terms: Mapping[str, Any]) -> list[Any]:
    goalposts = {key: terms.get(key) for key in GOALPOSTS if key != "status"}
    first = with_event(Document(""), "registered", store.workspace.author, **goalposts)
    return list(first.fields["history"])


def add_control(store: Store, given: Mapping[str, Any], body: str = "", **marks: str) -> Record:
    """`marks` say where a control came from, such as the starter that it was made from."""
    terms = _checked(store, dict.fromkeys(_ESSENTIAL) | dict(given))
    return store.create("control", terms | marks | {"history": first_history(store, terms)}, body)


def _open(store: Store, name: str) -> Control:
    control = Control(store.get(name, "control"))
    if problem := control.record.problem:
        raise problem
    if control.retired:
        hint = "Its record stays as it is. To try again, register a new one: `memento control add`."
        raise MementoError(f"{control.id} is retired.", hint=hint)
    return control


def _open_for_review(store: Store, name: str) -> Control:
    control = _open(store, name)
    for defect in control.defects:
        raise MementoError(defect.message, hint=defect.hint, path=control.record.path)
    if control.altered:
        raise MementoError(
            f"{control.id} was edited by hand: {', '.join(control.altered)}.",
            hint=f"Record that first with `memento control amend {control.id} --reason TEXT`.",
        )
    return control


def _record(
    store: Store,
    control: Control,
    action: str,
    changes: dict[str, Any],
    body: str | None = None,
    **why: str | None,
) -> Record:
    document, by = store.document(control.record), store.workspace.author
    if not control.history:
        found = {key: control.terms[key] for key in GOALPOSTS if key != "status"}
        document = with_event(document, "registered", by, **found)
    doubled = {key: control.written[key] for key in document.loaded.repeats if key != "history"}
    document = document.with_fields(doubled | changes)
    by_hand = {key: control.terms[key] for key in control.altered}
    changed = {key: value or "" for key, value in (by_hand | changes).items()}
    document = with_event(document, action, by, **why, **changed)
    return store.save(control.record.path, document if body is None else document.with_body(body))


def amend(
    store: Store, name: str, reason: str | None, given: Mapping[str, Any], body: str | None = None
) -> Record:
    """An empty value takes its key out. With nothing given, this records an edit made by hand."""
    reason = required(reason, "A reason", "--reason")
    terms = _checked(store, given)
    with store.writing():
        control = _open(store, name)
        if control.terms["status"] == "retired":
            raise MementoError(
                f"{control.id} was marked retired by hand, and a retirement needs a lesson.",
                hint=f"Run `memento control retire {control.id} --reason TEXT --lesson TEXT`, "
                "or put `status: active` back.",
            )
        for defect in control.defects:
            if defect.key not in terms:
                raise MementoError(defect.message, hint=defect.hint, path=control.record.path)
        changes = {key: new for key, new in terms.items() if not _already(control, key, new)}
        if not changes and not control.altered and body is None:
            hint = "Name what changes, as in --failure-criterion TEXT or --owner NAME."
            raise MementoError(f"That would change nothing in {control.id}.", hint=hint)
        return _record(store, control, "amended", changes, body, reason=reason)


def _already(control: Control, key: str, value: Any) -> bool:
    try:
        return bool(read_terms({key: control.written.get(key)})[key] == value)
    except MementoError:
        return False


def next_review(control: Control) -> date:
    try:
        return shift(today(), control.text("review_every") or DEFAULT_REVIEW_EVERY)
    except MementoError as error:
        raise MementoError(
            f"review_every: {error.message}", hint=error.hint, path=control.record.path
        ) from None


def keep(
    store: Store,
    name: str,
    evidence: str | None,
    next_date: date | None = None,
    override: str | None = None,
) -> Record:
    evidence = required(evidence, "Evidence that the control works", "--evidence")
    with store.writing():
        control = _open_for_review(store, name)
        failure = assess(store, control.record, today()).reasons.get("failing")
        override = (override or "").strip() or None
        if failure and not override:
            hint = "Amend it, retire it, or keep it anyway with --override REASON."
            raise MementoError(f"{control.id} is failing: {failure}.", hint=hint)
        next_date = _after(next_date or next_review(control), today(), "today")
        changes = {"review_by": next_date.isoformat()}
        return _record(store, control, "kept", changes, evidence=evidence, override=override)


def postpone(store: Store, name: str, until: date, reason: str | None) -> Record:
    reason = required(reason, "A reason", "--reason")
    with store.writing():
        control = _open_for_review(store, name)
        _after(until, today(), "today")
        _after(until, control.review_by or until, "its present review date")
        return _record(store, control, "postponed", {"review_by": until.isoformat()}, reason=reason)


def _after(day: date, floor: date, what: str) -> date:
    if day <= floor:
        raise MementoError(f"{day} is not after {what}, {floor}.", hint="Give a later date.")
    return day


def retire(
    store: Store, name: str, reason: str | None, lesson: str | None, replaced_by: str | None = None
) -> Record:
    reason = required(reason, "A reason", "--reason")
    lesson = required(lesson, "A lesson", "--lesson: what should the next control do better?")
    with store.writing():
        control = _open(store, name)
        successor = _open(store, replaced_by).id if replaced_by else None
        if successor == control.id:
            raise MementoError(f"{control.id} cannot replace itself.")
        why = {"reason": reason, "lesson": lesson, "replaced_by": successor}
        return _record(store, control, "retired", {"status": "retired"}, None, **why)
