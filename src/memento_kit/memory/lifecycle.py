"""Closing, reopening, archiving and removing."""

from typing import Any

from memento_kit.memory.lineage import successors
from memento_kit.memory.notes import not_removed
from memento_kit.records.document import Document
from memento_kit.records.ids import is_id, normal_id
from memento_kit.records.kinds import NOTE_KINDS, default_status
from memento_kit.records.record import Record
from memento_kit.records.store import Store, encoded
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError, required

_FINISHED = {"friction": "resolved", "todo": "done"}
_REPLACED = {"friction": "resolved", "todo": "abandoned"}
_GIVEN_UP = {"todo": "abandoned", "decision": "rejected"}
_OWN_COMMAND = {
    "control": "Controls have their own commands, such as `memento control retire`.",
    "plan": "A plan ends with `memento plan accept` or `memento plan abandon`.",
    "evidence": "Evidence is frozen. Add to it with `memento evidence amend`.",
}
REMOVED_TITLE = "(removed)"


def _note(store: Store, name: str) -> Record:
    record = store.get(name)
    if record.kind not in NOTE_KINDS:
        raise MementoError(f"{record.id} is not a note.", hint=_OWN_COMMAND[record.kind])
    return not_removed(record)


def _told(document: Document, what: str, account: str | None) -> Document:
    """`document` with a dated paragraph added. What is already written is never replaced."""
    paragraph = f"**{what} on {today()}.** {(account or '').strip()}"
    repeated = document.body.replace("\r\n", "\n").rstrip().endswith(paragraph)
    return document if not account or repeated else document.with_paragraph(paragraph)


def _closed(store: Store, note: Record, status: str, **more: Any) -> Document:
    document = store.document(note)
    if note.status == status:
        return document.with_fields(more) if more else document
    if not note.standing:
        hint = f"Run `memento reopen {note.id}` first."
        raise MementoError(f"{note.id} is already {note.status}.", hint=hint)
    was = note.status if note.status != default_status(note.kind) else None
    return document.with_fields({"status": status, "closed": today(), "closed_from": was} | more)


def _close(store: Store, name: str, account: str | None = None) -> Record:
    with store.writing():
        note = _note(store, name)
        status = _FINISHED.get(note.kind, "superseded")
        return store.save(note.path, _told(_closed(store, note, status), status.title(), account))


def _abandon(store: Store, name: str, reason: str | None) -> Record:
    reason = required(reason, "A reason", "--reason")
    with store.writing():
        note = _note(store, name)
        if not (status := _GIVEN_UP.get(note.kind)):
            hint = f"Use `memento close {note.id}` or `memento archive {note.id}`."
            raise MementoError("Only a todo or a decision can be abandoned.", hint=hint)
        return store.save(note.path, _told(_closed(store, note, status), status.title(), reason))


def _supersede(store: Store, name: str, by: str, reason: str | None) -> Record:
    reason = required(reason, "A reason", "--reason")
    with store.writing():
        old, new = _note(store, name), _note(store, by)
        if old.id in (new.id, *(later.id for later in successors(store, new))):
            raise MementoError(f"That would make a circle: {new.id} leads back to {old.id}.")
        if (earlier := normal_id(old.text("superseded_by"))) not in ("", new.id):
            hint = f"Run `memento reopen {old.id}` first."
            raise MementoError(f"{old.id} is already superseded by {earlier}.", hint=hint)
        document = _closed(store, old, _REPLACED.get(old.kind, "superseded"), superseded_by=new.id)
        document = _told(document, f"Superseded by {new.id}", reason)
        encoded(document)  # Both files are known to be writable before either changes.
        replaced = list(dict.fromkeys([*new.items("supersedes"), old.id]))
        store.save(new.path, store.document(new).with_fields({"supersedes": replaced}))
        return store.save(old.path, document)


def end(store: Store, name: str, account: str | None, by: str | None, give_up: bool) -> Record:
    if by and give_up:
        raise MementoError("A note is superseded or abandoned, not both.", hint="Choose one.")
    if by:
        return _supersede(store, name, by, account)
    return _abandon(store, name, account) if give_up else _close(store, name, account)


def archive(store: Store, name: str) -> Record:
    with store.writing():
        note = _note(store, name)
        if note.status == "archived":
            return note
        changes = {"status": "archived", "archived": today(), "archived_from": note.status}
        return store.save(note.path, store.document(note).with_fields(changes))


def reopen(store: Store, name: str, reason: str | None = None) -> Record:
    with store.writing():
        note = _note(store, name)
        default, document = default_status(note.kind), store.document(note)
        if note.status == "archived":
            status, undone = note.text("archived_from"), ["archived", "archived_from"]
        elif note.standing and note.status != "resolved":
            raise MementoError(f"{note.id} is {note.status}, so there is nothing to reopen.")
        else:
            status, undone = note.text("closed_from"), ["closed", "closed_from", "superseded_by"]
            for later in successors(store, note)[:1]:
                rest = [other for other in later.items("supersedes") if normal_id(other) != note.id]
                store.save(
                    later.path, store.document(later).with_fields({"supersedes": rest or None})
                )
        document = document.with_fields({"status": status or default} | dict.fromkeys(undone))
        if note.status != "archived" and f"**{note.status.title()} " in document.body:
            # Or the text would end by saying that it is closed.
            reason = reason or "It stands again."
        return store.save(note.path, _told(document, "Reopened", reason))


def removable(store: Store, name: str) -> Record:
    record = store.get(name)
    if record.kind in ("control", "plan"):
        raise MementoError(f"A {record.kind} is never removed.", hint=_OWN_COMMAND[record.kind])
    return record


def remove(store: Store, name: str) -> Record:
    """The text goes, the title and the file's name with it. A stub keeps the id in use."""
    with store.writing():
        record = removable(store, name)
        stub = {"id": record.text("id") or (record.id if is_id(record.id) else "")}
        stub |= {"title": REMOVED_TITLE, "status": "removed", "date": record.date}
        stub["closed"] = record.text("closed") if record.status == "removed" else str(today())
        pointers = {
            key: record.fields.get(key)
            for key in (
                "superseded_by",
                "supersedes",
                "imported_from",
                "import_key",
                "import_digest",
            )
        }
        path = f"{record.path.rpartition('/')[0]}/{record.id}-removed.md"
        return store.move(
            record, path if is_id(record.id) else record.path, Document.new(stub | pointers, "")
        )


def closed_on(record: Record) -> str:
    """The day that a record stopped standing, if it says."""
    history = record.fields.get("history")
    last = history[-1] if isinstance(history, list) and history else None
    ended = str(last.get("at", ""))[:10] if isinstance(last, dict) else ""
    return record.text("archived") or record.text("closed") or ended
