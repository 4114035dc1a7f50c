"""memento control drill"""

import json
from typing import Annotated, Any

import typer

from memento_kit.cli import prompts
from memento_kit.cli.options import Json, Yes, id_argument, open_store
from memento_kit.cli.output import remark, say, show_json, warn
from memento_kit.governance import drills
from memento_kit.governance.control import Control


def drill(
    name: Annotated[
        str | None, id_argument("One control; by default, all with a drill.", "[ID]")
    ] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Show that a control refuses what it should, and only that."""
    store = open_store(controls_only=True)
    controls = [Control(store.get(name, "control"))] if name else drills.with_drills(store)
    if name and (gap := drills.half_missing(controls[0])):
        raise gap
    warn(map(drills.half_missing, controls))
    controls = [control for control in controls if not drills.half_missing(control)]
    for control in controls:
        for key, expected in drills.HALVES.items():
            command = control.text(key)  # What is agreed to must be all that runs.
            remark(
                f"{control.id} must be {expected}: {command if command.isprintable() else json.dumps(command)}"
            )
    if controls:
        prompts.confirm("Run these commands from the repository's files?", yes)
    else:
        remark("No control has a drill. Give one --drill-blocks and --drill-passes.")
    results: list[dict[str, Any]] = []
    for control in controls:
        halves = drills.drill(store.workspace, control)
        held = all(half.held for half in halves)
        results.append({"id": control.id, "held": held, "halves": [h._asdict() for h in halves]})
        if not as_json:
            _show(control, halves, held)
    if as_json:
        show_json(results)
    if not all(result["held"] for result in results):
        raise typer.Exit(1)


def _show(control: Control, halves: list[drills.Half], held: bool) -> None:
    state = "ok" if held else "failing"
    say(f"{control.id}  {state}  {control.record.title}", stress=state)
    for half in halves:
        if not half.held:
            say(
                f"  Expected {half.expected}, got {half.outcome} (exit {half.exit_code}): {half.command}"
            )
            for line in half.output.splitlines():
                say(f"    {line}")
