"""Frozen records: filing them, and telling whether one was changed."""

from typing import Any

from memento_kit.errors import required
from memento_kit.freshness.fingerprints import files_digest
from memento_kit.freshness.tree import Tree
from memento_kit.markdown import frozen, thawed
from memento_kit.memory.notes import not_removed
from memento_kit.records.history import Action, HistoryEntry, read_history, with_entry
from memento_kit.records.kinds import Kind
from memento_kit.records.record import Record
from memento_kit.records.store import Store, checked_title
from memento_kit.text import one_line
from memento_kit.workspace.files import digest
from memento_kit.workspace.git import head_commit, staged_paths
from memento_kit.workspace.root import Workspace


def seal(body: str) -> str:
    """Line ends and trailing space do not count, since editors and checkouts change them."""
    lines = (line.rstrip() for line in thawed(body).split("\n"))
    return digest("\n".join(lines).strip("\n").encode())


def is_tampered(store: Store, record: Record) -> bool:
    if record.kind is not Kind.EVIDENCE or record.problem:
        return False
    body, sealed = store.document(record).body, record.text("digest")
    if not sealed:  # Hand-written evidence has no seal; the tool's own has lost it.
        return thawed(body) != body
    return sealed != seal(body)


def amendments(record: Record) -> list[HistoryEntry]:
    """What was added to a piece of evidence after it was filed, which may overturn it."""
    return [entry for entry in read_history(record.fields) if entry.text("note")]


def code_state(workspace: Workspace) -> dict[str, Any]:
    """The commit, and a digest of the code that tells later whether anything changed."""
    if not workspace.repository:
        return {}
    tree = Tree(workspace)
    changed = (*tree.dirty, *staged_paths(workspace.root))
    return {
        "commit": head_commit(workspace.root),
        "dirty": any(not path.startswith(tree.own_folders) for path in changed),
        "code": files_digest(tree.contents(".")),
    }


def file_evidence(
    store: Store, title: str | None, sort: str, body: str | None, **more: Any
) -> Record:
    fields = {"title": checked_title(title), "type": one_line(sort).lower()}
    required(body, "A body", "body")
    state = code_state(store.workspace) | more
    body = frozen(body or "")
    return store.create(Kind.EVIDENCE, fields | state | {"digest": seal(body)}, body)


def amend(store: Store, name: str, note: str | None, reseal: bool = False) -> Record:
    note = required(note, "A note", "note")
    with store.writing():
        record = not_removed(store.get(name, Kind.EVIDENCE))
        document = store.document(record)
        if reseal:
            document = document.with_fields({"digest": seal(document.body)})
        action = Action.RESEALED if reseal else Action.AMENDED
        return store.save(
            record.path, with_entry(document, action, store.workspace.author, note=note)
        )
