"""Each page of the board, as a template and what it needs."""

from typing import Any, NamedTuple

from memento_kit.governance.control import what_remains
from memento_kit.governance.register import assess
from memento_kit.memory import inbox, notes, plans
from memento_kit.memory.context import Context
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.reports.detail import detail
from memento_kit.reports.dossier import dossier
from memento_kit.reports.report import Report
from memento_kit.web.shelf import MEMORY_KINDS, Asked, Watched, shelf
from memento_kit.workspace.clock import today

AMENDABLE = {
    "title": "Title",
    "failure_criterion": "Failure criterion",
    "review_by": "Review by",
    "review_every": "Review every",
    "owner": "Owner",
    "fails_when": "Fails when (such as: block_rate < 1% after 50 runs)",
    "expect_run_every": "Expect a run every",
}
_EDITABLE = ("title", "description", "body", "area", "look_at", "link")


class Page(NamedTuple):
    template: str
    view: str  # The tab that it belongs to.
    values: dict[str, Any]


class Case(NamedTuple):
    """A plan, with what the user needs in order to decide on it."""

    plan: Record
    body: str
    doubts: list[str]
    proofs: list[tuple[Record, str]]
    edited: bool
    seen: str


def controls(store: Store) -> Page:
    return Page("controls.html", "/", {"report": Report(today()).add(store)})


def memory(store: Store, asked: Asked, watched: Watched) -> Page:
    found = shelf(store, asked, watched.freshness(store))
    values = {
        "asked": asked,
        "shelf": found,
        "kinds": MEMORY_KINDS,
        "context": Context(store.workspace),
    }
    return Page("memory.html", "/memory", values)


def record(store: Store, name: str) -> Page:
    found = store.get(name)
    values: dict[str, Any] = {"seen": notes.version(store, found)}
    if found.kind != "control":
        edited = plans.edited_since_approval(store, found)
        return Page(
            "record.html", "/memory", values | {"found": detail(store, found), "edited": edited}
        )
    one = assess(store, found, today())
    remains = one.control.retired and what_remains(store.workspace, one.control)
    values |= {
        "one": one,
        "dossier": dossier(store, one),
        "amendable": AMENDABLE,
        "remains": remains,
    }
    return Page("control.html", "/", values | {"body": store.body(found)})


def editable_values(store: Store, note: Record | None) -> dict[str, str]:
    if not note:
        return dict.fromkeys(_EDITABLE, "")
    values = {"title": note.title, "description": note.text("description")}
    values |= {"body": store.document(note).body.replace("\r\n", "\n"), "area": note.area}
    return values | {"look_at": "\n".join(note.items("look_at")), "link": note.text("link")}


def edit(store: Store, name: str = "") -> Page:
    note = notes.editable(store, name) if name else None
    seen = notes.version(store, note) if note else ""
    return Page(
        "edit.html",
        "/memory",
        {"record": note, "present": editable_values(store, note), "seen": seen},
    )


def waiting(store: Store) -> Page:
    cases = [
        Case(
            plan,
            store.body(plan),
            plans.doubts(store, plan),
            [(proof, store.body(proof)) for proof in plans.proofs_of(store, plan)],
            plans.edited_since_approval(store, plan),
            notes.version(store, plan),
        )
        for plan in plans.waiting(store)
    ]
    proposals = [
        (proposal, notes.version(store, proposal.record))
        for proposal in inbox.waiting(store.workspace)
    ]
    return Page("waiting.html", "/waiting", {"plans": cases, "proposals": proposals})
