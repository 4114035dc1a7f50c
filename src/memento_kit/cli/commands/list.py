"""memento list"""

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
from memento_kit.cli.output import on_terminal, remark, show_json, table, warn
from memento_kit.errors import MementoError, nearest
from memento_kit.freshness.known_fresh import not_known_fresh
from memento_kit.memory.left_out import memory_left_out
from memento_kit.memory.stale_marks import StaleMarks
from memento_kit.records.newest import newest
from memento_kit.records.record import Record
from memento_kit.records.selection import Scope, Selection, kinds_named
from memento_kit.records.store import Store

_TERMINAL_ROWS = 50
_PARSING_SECONDS = 0.25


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
    scope = _scope(everything, closed)
    store = open_store()
    selection = Selection(kinds_named(kind or ()), status or "", area or "", scope)
    records = store.select(selection)
    if search:
        from memento_kit.search.find import with_every_word

        records = with_every_word(store, search, records)
    if stale:
        marks = StaleMarks(store.workspace, records)
        records = [record for record in records if marks.has_moved(record)]
    total = len(records)
    if not limit and on_terminal() and not as_json:
        limit = _TERMINAL_ROWS
    if limit and total > limit:
        records = newest(store.workspace, records, limit)
    if not stale:
        # JSON says "fresh" too, where a table says nothing.
        to_judge = records if as_json else not_known_fresh(store, records, _PARSING_SECONDS)
        marks = StaleMarks(store.workspace, to_judge, _PARSING_SECONDS)
    blind_spots = [*memory_left_out(store.workspace), *marks.blind_spots]
    warn_of_unreadable(store)
    warn(map(str, blind_spots))
    if as_json:
        show_json([record.as_json() | marks.as_json(record) for record in records])
        return
    if not records and blind_spots:
        remark("Nothing matches among what could be looked at.")
    elif not records:
        remark(f"Nothing matches. {_advice(store, selection)}".strip())
    elif closed:
        _show_closed(records)
    else:
        _show_records(records, marks)
    if total > len(records):
        remark(f"These are the newest {limit} of {total:,}. `--limit {total}` shows them all.")


def _scope(everything: bool, closed: bool) -> Scope:
    if everything and closed:
        raise MementoError("--all and --closed do not go together.", hint="Choose one.")
    if everything:
        return Scope.ALL
    return Scope.CLOSED if closed else Scope.STANDING


def _advice(store: Store, selection: Selection) -> str:
    """Why nothing may have matched."""
    filters = (
        ("status", selection.status, store.statuses_in_use()),
        ("area", selection.area, store.areas_in_use()),
    )
    for what, typed, in_use in filters:
        if typed and typed not in in_use:
            return f"No record has the {what} {typed!r}. {nearest(typed, in_use)}"
    return "`memento list --all` adds closed records." if selection.scope is Scope.STANDING else ""


def _show_records(records: Sequence[Record], marks: StaleMarks) -> None:
    def status(record: Record) -> str:
        mark = marks.word(record).lower()
        if mark and record.status != record.kind.default_status:
            return f"{record.status}, {mark}"
        return mark or record.status

    rows = [(record.id, record.kind, status(record), record.title) for record in records]
    table(("ID", "KIND", "STATUS", "TITLE"), rows)


def _show_closed(records: Sequence[Record]) -> None:
    from memento_kit.memory.lifecycle import closed_on

    rows = [
        (record.id, closed_on(record) or record.date or "-", record.status, record.title)
        for record in records
    ]
    table(("ID", "CLOSED", "STATUS", "TITLE"), rows)
