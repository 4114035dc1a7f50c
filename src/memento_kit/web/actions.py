"""What each form does. These only translate a form into the call that the command line makes."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from memento_kit.governance import verdicts
from memento_kit.memory import freshness, inbox, lifecycle, notes, plans
from memento_kit.memory.guess import guess_kind
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.web.pages import AMENDABLE, editable_values
from memento_kit.workspace.clock import typed_date
from memento_kit.workspace.text import newline_of, with_newline

Form = Mapping[str, str]


class Action(NamedTuple):
    done: str
    perform: Callable[[Store, str, Form], Record | None]


def _given(form: Form, present: Mapping[str, str]) -> notes.Given:
    """Only what differs, so that an untouched field is neither rewritten nor judged again."""
    changed: dict[str, Any] = {
        key: form[key] for key in present if key in form and form[key] != present[key]
    }
    if "look_at" in changed:
        changed["look_at"] = changed["look_at"].split("\n")
    return notes.Given(**changed)


def _add(store: Store, _: str, form: Form) -> Record:
    given = _given(form, editable_values(store, None))
    return notes.add_note(store, form["kind"] or guess_kind(form["title"], form["body"]), given)


def _edit(store: Store, name: str, form: Form) -> Record:
    note = notes.editable(store, name)
    given = _given(form, editable_values(store, note))
    body = given.body and with_newline(given.body, newline_of(store.text(note)))
    return notes.edit(store, name, given._replace(body=body))


def _close(store: Store, name: str, form: Form) -> Record:
    return lifecycle.end(store, name, form["reason"], form["by"].strip(), bool(form["abandon"]))


def _keep(store: Store, name: str, form: Form) -> Record:
    day = typed_date(form["next"]) if form["next"].strip() else None
    return verdicts.keep(store, name, form["evidence"], day, form["override"])


def _amend(store: Store, name: str, form: Form) -> Record:
    control = store.get(name)
    terms = {key: form[key] for key in AMENDABLE if key in form and form[key] != control.text(key)}
    if terms.get("review_by"):
        terms["review_by"] = typed_date(terms["review_by"]).isoformat()
    return verdicts.amend(store, name, form["reason"], terms)


def _reject(store: Store, key: str, _: Form) -> None:
    inbox.reject(store.workspace, key)


ACTIONS = {
    "add": Action("Added.", _add),
    "edit": Action("Saved.", _edit),
    "verify": Action(
        "Verified against the code as it is now.", lambda s, n, f: freshness.verify(s, [n])[0]
    ),
    "close": Action("Closed.", _close),
    "archive": Action("Archived.", lambda s, n, f: lifecycle.archive(s, n)),
    "reopen": Action("Restored.", lambda s, n, f: lifecycle.reopen(s, n)),
    "remove": Action("Removed.", lambda s, n, f: lifecycle.remove(s, n)),
    "keep": Action("Kept.", _keep),
    "postpone": Action(
        "Postponed.", lambda s, n, f: verdicts.postpone(s, n, typed_date(f["until"]), f["reason"])
    ),
    "amend": Action("Amended.", _amend),
    "retire": Action(
        "Retired.",
        lambda s, n, f: verdicts.retire(s, n, f["reason"], f["lesson"], f["replaced_by"].strip()),
    ),
    "approve-plan": Action("The plan is approved.", lambda s, n, f: plans.approve(s, n)),
    "accept-plan": Action("The work is accepted.", lambda s, n, f: plans.accept(s, n)),
    "send-back": Action("The plan was sent back.", lambda s, n, f: plans.reopen(s, n, f["reason"])),
    "abandon-plan": Action(
        "The plan is abandoned.", lambda s, n, f: plans.abandon(s, n, f["reason"])
    ),
    "approve-proposal": Action(
        "The note is saved.", lambda s, n, f: inbox.approve(s, n, f["kind"])
    ),
    "reject-proposal": Action("The proposal is deleted.", _reject),
}


def perform(store: Store, action: str, typed: Form) -> Record | None:
    """Refused if the file is no longer what the page showed."""
    form = defaultdict(str, typed)
    name = form["name"]
    with store.writing():
        if action != "add":
            shown = (
                inbox.find(store.workspace, name).record
                if action.endswith("-proposal")
                else store.get(name)
            )
            notes.refuse_if_changed(store, shown, form["seen"])
        return ACTIONS[action].perform(store, name, form)
