"""The page of one record, and the form that adds or edits a note."""

from contextlib import suppress

from memento_kit.errors import MementoError
from memento_kit.governance.roster import open_control
from memento_kit.memory import notes
from memento_kit.records.kinds import Kind
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.records.versions import file_version
from memento_kit.reports.detail import detail, detail_lines
from memento_kit.text import with_newline
from memento_kit.web.forms import NOTE_FIELDS
from memento_kit.web.offers import offered_actions
from memento_kit.web.pages.controls import control
from memento_kit.web.pages.page import Page


def find_record(store: Store, name: str) -> Record:
    """A control whose file was deleted still has a page, where it can be retired."""
    try:
        return store.get(name)
    except MementoError:
        with suppress(MementoError):
            return open_control(store, name).record
        raise


def record(store: Store, name: str) -> Page:
    found = find_record(store, name)
    if found.kind is Kind.CONTROL:
        return control(store, found)
    in_full = detail(store, found)
    values = {
        "detail": in_full,
        "detail_lines": detail_lines(in_full),
        "offered": offered_actions(store, found),
        "version": file_version(store, found),
    }
    return Page("record.html", "/memory", values)


def note_as_shown(store: Store, note: Record) -> dict[str, str]:
    """What the fields of the form that edits a note hold at first."""
    fields = notes.fields_of(note)
    return {
        "title": fields.title or "",
        "description": fields.description or "",
        "body": with_newline(store.document(note).body, "\n"),
        "area": fields.area or "",
        "look_at": "\n".join(fields.look_at or []),
        "link": fields.link or "",
    }


def new_note() -> Page:
    values = {"record": None, "shown": dict.fromkeys(NOTE_FIELDS, ""), "version": ""}
    return Page("edit.html", "/memory", values)


def edit(store: Store, name: str) -> Page:
    note = notes.editable(store, name)
    shown, version = note_as_shown(store, note), file_version(store, note)
    return Page("edit.html", "/memory", {"record": note, "shown": shown, "version": version})
