"""What is wrong in a workspace as a matter of fact. Nothing here looks at the clock."""

from collections.abc import Iterator

from memento_kit.governance.control import Control
from memento_kit.governance.terms import read_term
from memento_kit.records.index import keeps_index, write_index
from memento_kit.records.store import Store
from memento_kit.reports.check_memory import bodies, front_matter, index, seals
from memento_kit.reports.check_scaffold import installed_text, settings
from memento_kit.reports.findings import Finding, at_key, from_error, in_order
from memento_kit.workspace.errors import CONFLICT, MementoError
from memento_kit.workspace.yaml_read import as_text


def unreadable(store: Store) -> Iterator[Finding]:
    for record in store.unreadable():
        if problem := record.problem:
            conflicted = problem.message == CONFLICT
            yield from_error("conflict-markers" if conflicted else "unreadable", problem, record.id)


def duplicate_ids(store: Store) -> Iterator[Finding]:
    for (record_id,) in store.rows("SELECT id FROM records GROUP BY id HAVING count(*) > 1"):
        first, *others = store.with_id(record_id)
        for record in others:
            message = f"{record.id} is also the id of {first.path}."
            hint = f"Give the newer one its own id: `memento renumber {record.path}`."
            yield at_key(store, record, "id", "duplicate-id", message, hint)


def controls(store: Store) -> Iterator[Finding]:
    for record in store.records("control"):
        control = Control(record)
        if control.retired or record.problem:
            continue
        for code, key, message, hint in control.defects:
            yield at_key(store, record, key, code, message, hint)
        for key in ("review_every", "enforcement", "runs_in"):
            try:
                read_term(key, control.written.get(key))
            except MementoError as error:
                yield at_key(
                    store, record, key, "bad-term", f"{key}: {error.message}", error.hint, "warning"
                )
        for key, was in control.altered.items():
            if all(defect.key != key for defect in control.defects):
                message = f"{key} was edited by hand; the history has {as_text(was) or 'none'!r}."
                by_hand = control.terms["status"] == "retired"
                command = f"retire {record.id} --lesson TEXT" if by_hand else f"amend {record.id}"
                hint = f"Undo it, or record it: `memento control {command} --reason TEXT`."
                yield at_key(store, record, key, "altered", message, hint)


CHECKS = (
    unreadable,
    duplicate_ids,
    controls,
    settings,
    installed_text,
    front_matter,
    bodies,
    seals,
    index,
)


def check(store: Store) -> list[Finding]:
    return in_order([finding for look in CHECKS for finding in look(store)])


def repair(store: Store) -> None:
    """Mend what can be mended without judgement, which is the generated index."""
    if keeps_index(store.workspace):
        with store.writing():
            write_index(store.workspace, store.notes())
