"""memento list and index"""

from collections.abc import Sequence
from typing import Annotated

import typer

from memento_kit.cli.options import (
    InArea,
    Json,
    OfKind,
    flag,
    open_store,
    switch,
    warn_of_unreadable,
)
from memento_kit.cli.output import on_terminal, remark, say, show_json, table, verbatim
from memento_kit.records.index import INDEX_PATH, index_text, write_index
from memento_kit.records.record import Record
from memento_kit.records.selection import Scope, Selection, newest
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError, nearest

_TERMINAL_ROWS = 50


def list_records(
    kind: OfKind = None,
    status: Annotated[str | None, flag("STATUS", "Only this status.")] = None,
    area: InArea = None,
    search: Annotated[str | None, flag("TEXT", "Only those with all of these words.")] = None,
    everything: Annotated[bool, switch("--all", "Closed records too.")] = False,
    closed: Annotated[bool, switch("--closed", "The closed and removed ids, with dates.")] = False,
    stale: Annotated[bool, switch("--stale", "Only notes whose code changed or is gone.")] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the newest N.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the records that still bear on the work."""
    if everything and closed:
        raise MementoError("--all and --closed do not go together.", hint="Choose one.")
    store = open_store()
    scope: Scope = "all" if everything else "closed" if closed else "standing"
    records = Selection(",".join(kind or ()), status, area, scope).records(store)
    if search:
        from memento_kit.search.find import with_every_word

        records = with_every_word(store, search, records)
    states = _moved(store) if stale else {}
    records = [record for record in records if record.path in states] if stale else records
    warn_of_unreadable(store)
    total = len(records)
    room = limit or (_TERMINAL_ROWS if on_terminal() and not as_json else total)
    records = newest(records, room) if total > room else records
    if as_json:
        marks = {path: {"freshness": state} for path, state in states.items()}
        return show_json([record.as_json() | marks.get(record.path, {}) for record in records])
    if not records:
        return remark(f"Nothing matches. {_advice(store, status, area, scope)}".strip())
    if closed:
        _ledger(records)
    else:
        rows = [(r.id, r.kind, states.get(r.path, r.status), r.title) for r in records]
        table(("ID", "KIND", "STATUS", "TITLE"), rows)
    if total > room:
        remark(f"These are the newest {room} of {total:,}. `--limit {total}` shows them all.")
    return None


def _advice(store: Store, status: str | None, area: str | None, scope: Scope) -> str:
    for column, typed in (("status", status), ("area", area)):
        used = [row[0] for row in store.rows(f"SELECT DISTINCT {column} FROM records")]
        if typed and typed not in used:
            return f"No record has the {column} {typed!r}. {nearest(typed, used)}"
    return "`memento list --all` adds closed records." if scope == "standing" else ""


def _moved(store: Store) -> dict[str, str]:
    from memento_kit.memory.freshness import MOVED, survey

    return {note.path: found.state for note, found in survey(store) if found.state in MOVED}


def _ledger(records: Sequence[Record]) -> None:
    from memento_kit.memory.lifecycle import closed_on

    rows = [(r.id, closed_on(r) or r.date or "-", r.status, r.title) for r in records]
    table(("ID", "CLOSED", "STATUS", "TITLE"), rows)


def index(
    write: Annotated[bool, switch("--write", f"Keep it in {INDEX_PATH} from now on.")] = False,
    as_json: Json = False,
) -> None:
    """Print one line for each standing note."""
    store = open_store()
    warn_of_unreadable(store)
    if write:
        with store.writing():
            write_index(store.workspace, store.notes())
    if as_json:
        show_json([note.as_json() for note in store.notes()])
    elif write:
        say(f"Wrote {INDEX_PATH}. It is kept current until you delete it.")
    else:
        verbatim(index_text(store.notes()))
