"""Adding and editing notes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memento_kit.memory.areas import checked_area
from memento_kit.memory.fingerprints import watch_fields
from memento_kit.memory.targets import checked_targets
from memento_kit.records.document import Document
from memento_kit.records.kinds import CLOSED, KINDS, NOTE_KINDS, kind_named
from memento_kit.records.record import ALIASES, Record, read_record
from memento_kit.records.store import Store, checked_title
from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.files import MIB, digest, read_bytes
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import one_line

SOURCES = ("manual", "agent", "import")
_ELSEWHERE = {
    "control": "Change a control with `memento control amend`, which records the reason.",
    "evidence": "Evidence is frozen. Add to it with `memento evidence amend`.",
}


class Given(NamedTuple):
    """What someone says about a note. None is not given; an empty value takes a key out."""

    title: str | None = None
    body: str | None = None
    area: str | None = None
    description: str | None = None
    look_at: Sequence[str] | None = None
    link: str | None = None
    status: str | None = None
    source: str | None = None

    def fields(self, workspace: Workspace, kind: str) -> dict[str, Any]:
        """The front matter for what is given, checked."""
        readers: dict[str, Any] = {
            "title": checked_title,
            "status": lambda text: _standing_status(kind, text),
            "area": lambda text: checked_area(workspace, text),
            "description": one_line,
            "look_at": lambda targets: checked_targets(workspace, targets),
            "source": lambda text: one_of(text, SOURCES, "source"),
            "link": one_line,
        }
        given = {key: getattr(self, key) for key in readers if getattr(self, key) is not None}
        return {key: readers[key](value) or None for key, value in given.items()}


def _standing_status(kind: str, status: str) -> str:
    status = one_of(status, KINDS[kind].statuses, f"status for a {kind}")
    if kind == "plan" or status in CLOSED:
        command = "plan" if kind == "plan" else "close ID"
        raise MementoError(
            f"A {kind} cannot be set to {status} here.", hint=f"Use `memento {command}`."
        )
    return status


def new_note_fields(workspace: Workspace, kind: str, given: Given) -> dict[str, Any]:
    whole = given._replace(title=given.title or "", source=given.source or "manual")
    return whole.fields(workspace, kind)


def add_note(store: Store, kind: str, given: Given, more: Mapping[str, Any] = {}) -> Record:
    kind = kind_named(kind, NOTE_KINDS)
    fields = new_note_fields(store.workspace, kind, given)
    fields |= watch_fields(store.workspace, fields.get("look_at") or [])
    return store.create(kind, fields | dict(more), given.body or "")


def editable(store: Store, name: str) -> Record:
    record = store.get(name)
    if record.kind in _ELSEWHERE:
        raise MementoError(f"{record.id} cannot be edited.", hint=_ELSEWHERE[record.kind])
    return not_removed(record)


def not_removed(record: Record) -> Record:
    if record.status == "removed":
        raise MementoError(
            f"{record.id} was removed.", hint="Git has its text, if it was committed."
        )
    return record


def version(store: Store, record: Record) -> str:
    """Names the file's present content, so that a later save can tell if it changed meanwhile."""
    return digest(read_bytes(store.workspace.path(record.path), 50 * MIB))


class Overtaken(MementoError):
    """A save over a file that changed after it was opened."""


def refuse_if_changed(store: Store, record: Record, seen: str) -> None:
    if seen != version(store, record):
        hint = "Look at the present text, then make your change again."
        raise Overtaken(
            f"{record.id} changed after you opened it, so nothing was saved.", hint=hint
        )


def edit(store: Store, name: str, given: Given) -> Record:
    with store.writing():
        record = editable(store, name)
        changes = given.fields(store.workspace, record.kind)
        if "status" in changes and not record.standing:
            raise MementoError(
                f"{record.id} is {record.status}.", hint="Use `memento reopen` first."
            )
        if "look_at" in changes:
            changes |= watch_fields(store.workspace, changes["look_at"] or [], keep=record)
        document = store.document(record)
        for key, alias in ALIASES.items():
            if key in changes and key not in document.fields and alias in document.fields:
                changes[alias] = changes.pop(key)
        document = document.with_fields(changes) if changes else document
        return _refile(
            store, record, document if given.body is None else document.with_body(given.body)
        )


def replace_text(store: Store, name: str, text: str, seen: str) -> Record:
    """Save a whole file from an editor, held to the same rules as an edit by flags."""
    with store.writing():
        record, document = editable(store, name), Document(text)
        refuse_if_changed(store, record, seen)
        edited = read_record(record.path, document)
        if problem := edited.problem:
            raise problem
        if not text.strip():
            raise MementoError("The text is empty.", hint="To drop a note, use `memento remove`.")
        if record.text("id") != edited.text("id"):
            hint = "Keep the front matter. For a new id, use `memento renumber PATH`."
            raise MementoError("An edit cannot change or drop the id.", hint=hint)
        changed = (
            key
            for key in ("title", "area", *["status"] * (record.kind == "plan"))
            if getattr(edited, key) != getattr(record, key)
        )
        Given(**{key: getattr(edited, key) for key in changed}).fields(store.workspace, record.kind)
        return _refile(store, record, document)


def _refile(store: Store, record: Record, document: Document) -> Record:
    """Save, and move the file if its new area belongs to another package."""
    area = read_record(record.path, document).area
    folder = store.folder_for(record.kind, area)
    if folder == store.folder_for(record.kind, record.area):
        return store.save(record.path, document)
    return store.move(record, f"{folder}/{record.path.rpartition('/')[2]}", document)
