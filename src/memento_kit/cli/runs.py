"""memento control run, log and sync"""

from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.options import Id, Json, flag, open_store
from memento_kit.cli.output import remark, say, show_json
from memento_kit.governance import logbook
from memento_kit.governance.control import Control
from memento_kit.governance.runs import OUTCOMES
from memento_kit.workspace.errors import MementoError, one_of, required
from memento_kit.workspace.process import end_as, run_through


def run(
    name: Id,
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The hook or step.")
    ],
) -> None:
    """Run a hook or CI step unchanged, and log how it ended."""
    if not (command := command[1:] if command[0] == "--" else command):
        raise MementoError("There is no command to run.", hint="Put it after `--`.")
    code = run_through(command)
    try:
        store = open_store(controls_only=True)
        control = Control(store.get(name, "control"))
        logbook.log_run(
            store.workspace, control, logbook.outcome_of(code, control.terms["blocks_on"])
        )
        if control.retired:
            remark(f"memento: {control.id} is retired, and this still runs. Take it out.")
    except Exception as error:  # Whatever went wrong here, the command's result stands.
        remark(f"memento: this run was not logged: {error}")
    end_as(code)


def log(
    name: Id,
    outcome: Annotated[str | None, flag("OUTCOME", f"{', '.join(OUTCOMES)}.")] = None,
    note: Annotated[str, flag("TEXT", "What happened. It stays in this clone.")] = "",
    as_json: Json = False,
) -> None:
    """Record a run, a miss or a false alarm by hand."""
    if outcome is None and prompts.interactive():
        outcome = prompts.choose("What happened?", {name: name for name in OUTCOMES})
    outcome = one_of(
        required(outcome, "An outcome", "--outcome").replace("_", "-"), OUTCOMES, "outcome"
    )
    store = open_store(controls_only=True)
    control = Control(store.get(name, "control"))
    logbook.log_run(store.workspace, control, outcome, note)
    if as_json:
        return show_json({"id": control.id, "outcome": outcome, "note": note or None})
    return say(f"Logged for {control.id}: {outcome}.")


def sync(as_json: Json = False) -> None:
    """Write this clone's run counts into the work tree, to commit."""
    written = logbook.sync(open_store(controls_only=True).workspace)
    if as_json:
        return show_json({"written": written})
    return say(
        f"Wrote {', '.join(written)}. Commit it." if written else "There are no new runs to share."
    )
