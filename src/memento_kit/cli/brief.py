"""memento brief"""

import sys
from typing import Annotated

import typer

from memento_kit.cli.options import Json, flag, open_store
from memento_kit.reports import brief as briefing
from memento_kit.workspace.clock import today


def brief(
    path: Annotated[list[str] | None, flag("PATH", "Put its notes first. Repeatable.")] = None,
    budget: Annotated[
        int, typer.Option(min=1, metavar="CHARS", help="The most to print.")
    ] = briefing.DEFAULT_BUDGET,
    as_json: Json = False,
) -> None:
    """Print what a new session needs to know."""
    store = open_store()
    paths = [store.workspace.relative(typed) for typed in path or []]
    sys.stdout.write(briefing.brief(store, today(), paths, budget).within(budget, as_json))
