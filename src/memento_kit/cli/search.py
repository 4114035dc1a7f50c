"""memento search"""

from functools import partial
from typing import Annotated

import typer

from memento_kit.cli.options import InArea, Json, OfKind, open_store, warn_of_unreadable
from memento_kit.cli.output import progress, remark, say, show_json
from memento_kit.records.selection import Selection
from memento_kit.search import find


def search(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="Words, or a whole question.")
    ],
    kind: OfKind = None,
    area: InArea = None,
    limit: Annotated[
        int, typer.Option(min=1, max=10**9, metavar="N", help="How many results.")
    ] = 10,
    meaning: Annotated[
        bool | None,
        typer.Option(
            "--meaning/--words", help="By meaning too, or by words alone.", show_default=False
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Search every record, with what was superseded or rejected."""
    store = open_store()
    hits = find.search(
        store,
        " ".join(query),
        Selection(",".join(kind or ()), area=area),
        limit,
        meaning,
        partial(progress, "Embedding"),
    )
    warn_of_unreadable(store)
    if as_json:
        return show_json([hit.as_json() for hit in hits])
    for record, _, snippet in hits:
        later = f" by {record.text('superseded_by')}" if record.text("superseded_by") else ""
        mark = record.status if record.standing else f"[{record.status}{later}]"
        say(f"{record.id}  {record.kind}  {mark}  {record.title}", stress=record.id, hang=4)
        if snippet:
            say(f"    {snippet}")
    return None if hits else remark("Nothing was found. Try other words.")
