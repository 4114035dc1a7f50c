"""memento brief"""

import sys
from typing import Annotated

import typer

from memento_kit.brief import DEFAULT_BUDGET
from memento_kit.brief.work_tree import start_reading_work_tree
from memento_kit.cli.options import Json, flag, open_store, switch
from memento_kit.cli.output import warn
from memento_kit.workspace.clock import today


def brief(
    path: Annotated[list[str] | None, flag("PATH", "Put its notes first. Repeatable.")] = None,
    task: Annotated[
        str | None, flag("TEXT", "The job in hand. Gives its notes, short ones with their text.")
    ] = None,
    everything: Annotated[bool, switch("--all", "Fill the budget with the other notes.")] = False,
    budget: Annotated[
        int, typer.Option(min=1, metavar="CHARS", help="The most to print.")
    ] = DEFAULT_BUDGET,
    as_json: Json = False,
) -> None:
    """Print what a new session needs to know."""
    store = open_store()
    read_work_tree = start_reading_work_tree(store.workspace)
    # These load while git works.
    from memento_kit.brief.gather import gather_brief
    from memento_kit.brief.relevance import Request
    from memento_kit.brief.render import brief_as_json, brief_as_text
    from memento_kit.memory.related_notes import typed_paths
    from memento_kit.reports.hook_runs import unguarded_session

    request = Request(typed_paths(store.workspace, path or []), (task or "").strip(), everything)
    gathered = gather_brief(store, today(), request, budget, read_work_tree)
    render = brief_as_json if as_json else brief_as_text
    sys.stdout.write(render(gathered, budget))
    warn(unguarded_session(store.workspace))
