"""memento list"""

from typing import Annotated

from memento_kit.cli.options import Json, flag, open_store, warn_of_unreadable
from memento_kit.cli.output import show_json, table
from memento_kit.records.kinds import kind_named


def list_records(
    kind: Annotated[str | None, flag("KIND", "Only this kind.")] = None,
    status: Annotated[str | None, flag("STATUS", "Only this status.")] = None,
    as_json: Json = False,
) -> None:
    """List the records that still bear on the work."""
    store = open_store()
    records = store.records(*([kind_named(kind)] if kind else []), standing=not status)
    records = [record for record in records if not status or record.status == status.lower()]
    warn_of_unreadable(store)
    if as_json:
        return show_json([record.as_json() for record in records])
    return table(
        ("ID", "KIND", "STATUS", "TITLE"), [(r.id, r.kind, r.status, r.title) for r in records]
    )
