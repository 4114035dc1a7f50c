"""The page of one record, and the form that adds or edits a note."""

from contextlib import suppress

from memento_kit.errors import MementoError
from memento_kit.freshness.diffs import diff_since_verified
from memento_kit.freshness.judge import MOVED
from memento_kit.freshness.tree import Tree
from memento_kit.governance.roster import open_control
from memento_kit.memory import notes
from memento_kit.memory.plans import evidence_version
from memento_kit.memory.verify import code_version
from memento_kit.records.kinds import Kind
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.records.versions import file_version
from memento_kit.reports.detail import detail, detail_lines
from memento_kit.web.forms import NOTE_FIELDS
from memento_kit.web.offers import offered_actions
from memento_kit.web.pages.controls import amend, control
from memento_kit.web.pages.page import Page
from memento_kit.web.pages.plans import evidence_for
from memento_kit.web.shown import note_as_shown
from memento_kit.workspace.git import GitError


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
    offered = offered_actions(store, found)
    # These are taken before what they stand for is read, so that no later change can slip by.
    version, code = file_version(store, found), Tree(store.workspace, found.watches)
    also_seen = _what_else_is_seen(store, found, offered, code)
    in_full = detail(store, found, tree=code)
    diff = ""
    if in_full.freshness and in_full.freshness.state in MOVED:
        diff = diff_since_verified(store.workspace, found, in_full.freshness, code)
    values = {
        "detail": in_full,
        "detail_lines": detail_lines(in_full),
        "diff": diff,
        "evidence": evidence_for(store, found) if found.kind is Kind.PLAN else [],
        "offered": offered,
        "version": version,
        "also_seen": also_seen,
    }
    return Page("record.html", "/memory", values)


def _what_else_is_seen(store: Store, found: Record, offered: set[str], code: Tree) -> str:
    """The version of a plan's evidence, or of the code that a note would be verified against."""
    if found.kind is Kind.PLAN:
        return evidence_version(store, found)
    with suppress(GitError):  # The page says why its freshness is unknown.
        return code_version(store, found, code) if "verify" in offered else ""
    return ""


def new_note() -> Page:
    values = {"record": None, "shown": dict.fromkeys(NOTE_FIELDS, ""), "version": ""}
    return Page("edit.html", "/memory", values | {"is_outdated": False})


def edit(store: Store, name: str, opened_at_version: str | None = None) -> Page:
    """The form that edits a note or amends a control.

    A browser may load this address again, and put back text that was typed for the old version.
    """
    found = find_record(store, name)
    version = file_version(store, found)
    if found.kind is Kind.CONTROL:
        page = amend(store, found)
    else:
        note = notes.editable(store, name)
        page = Page("edit.html", "/memory", {"record": note, "shown": note_as_shown(store, note)})
    versions = {
        "version": opened_at_version or version,
        "is_outdated": opened_at_version not in (None, "", version),
    }
    return page._replace(values=page.values | versions)
