"""The tools that read. Their signatures and docstrings are sent to the assistant, so they are terse."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from memento_kit.memory.bearing import bearing_on
from memento_kit.records.record import Record
from memento_kit.records.selection import Selection, newest
from memento_kit.records.store import Store
from memento_kit.reports import brief as briefing
from memento_kit.reports.detail import detail
from memento_kit.reports.report import Report
from memento_kit.search import find
from memento_kit.workspace.clock import today
from memento_kit.workspace.root import open_workspace
from memento_kit.workspace.text import printable, shorten

RESULT_LIMIT = 20_000
_SUMMARY = (
    "id",
    "kind",
    "title",
    "status",
    "date",
    "area",
    "description",
    "snippet",
    "superseded_by",
)
_CONTROL = (
    "id",
    "title",
    "state",
    "reasons",
    "failure_criterion",
    "review_by",
    "owner",
    "runs",
    "lesson",
)


def _only(keys: Sequence[str], values: dict[str, Any]) -> dict[str, Any]:
    kept = {key: values[key] for key in keys if values.get(key)}
    return {
        key: shorten(value, 400) if isinstance(value, str) else value for key, value in kept.items()
    }


def _bounded(name: str, items: list[dict[str, Any]], total: int, **more: Any) -> str:
    """As many of `items` as fit, with the number that were left out."""
    shown, room = [], RESULT_LIMIT - 500
    for item in items:
        if (room := room - len(json.dumps(item, ensure_ascii=False)) - 2) < 0:
            break
        shown.append(item)
    return json.dumps(more | {name: shown, "left_out": total - len(shown)}, ensure_ascii=False)


def _records(records: list[Record], total: int) -> str:
    return _bounded(
        "records", [_only(_SUMMARY, record.as_json()) for record in records[:200]], total
    )


def brief(paths: Sequence[str] = ()) -> str:
    """Read this first: what needs attention, the working context, and the notes for it or `paths`."""
    store = Store(open_workspace())
    found = briefing.brief(store, today(), [store.workspace.relative(path) for path in paths])
    return found.within(briefing.DEFAULT_BUDGET)


def search(query: str, kind: str = "", area: str = "", limit: int = 10) -> str:
    """Search all records, best first, with those superseded or rejected. Use before deciding or debugging."""
    hits = find.search(
        Store(open_workspace()), query, Selection(kind, area=area), min(max(limit, 1), 50)
    )
    return _bounded("records", [_only(_SUMMARY, hit.as_json()) for hit in hits], len(hits))


def show(id: str) -> str:
    """One record in full: its text, who cites it, and whether its code has changed."""
    store = Store(open_workspace())
    found = detail(store, store.get(id))
    lines = [
        f"{found.record.id} {found.record.title}",
        *(f"{key}: {text}" for key, text in found.facts()),
    ]
    lines += [f"warning: {warning}" for warning in found.warnings]
    for label, records in (("chain", found.chain), ("cited by", found.cited_by)):
        lines += [f"{label}: {', '.join(record.id for record in records)}"] * bool(records)
    text = shorten("\n".join(lines), 4000) + f"\n\n{printable(found.body)}"
    cut = f"\n[Cut short. The rest is in {found.record.path}]"
    return text if len(text) <= RESULT_LIMIT else text[: RESULT_LIMIT - len(cut)] + cut


def list_records(kind: str = "", status: str = "", area: str = "", limit: int = 50) -> str:
    """Standing records, newest first. Kind: decision, fact, todo, friction, lesson, plan or evidence."""
    records = Selection(kind, status, area, "standing").records(Store(open_workspace()))
    return _records(newest(records, max(limit, 1)), len(records))


def why(path: str) -> str:
    """The standing notes that bear on a file or folder. Use before changing it."""
    store = Store(open_workspace())
    notes = [note for note, _ in bearing_on(store, [store.workspace.relative(path)])]
    return _records(notes, len(notes))


def report() -> str:
    """The project's controls (rules, hooks, gates), worst first: overdue, failing, retired."""
    found = Report(today()).add(Store(open_workspace(), controls_only=True))
    controls = [_only(_CONTROL, row.control.as_json()) for row in found.rows[:200]]
    return _bounded(
        "controls", controls, len(found.rows), as_of=str(found.as_of), summary=found.summary
    )


READERS: dict[str, Callable[..., str]] = {
    "brief": brief,
    "search": search,
    "show": show,
    "list": list_records,
    "why": why,
    "report": report,
}
