"""memento init"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.cli import prompts
from memento_kit.cli.changes import run_plan
from memento_kit.cli.options import DryRun, Json, Yes, flag
from memento_kit.cli.output import say, show_json
from memento_kit.scaffold import adopt
from memento_kit.scaffold.settings import with_answers
from memento_kit.workspace.config import RUNGS, Config
from memento_kit.workspace.root import Workspace, find_root
from memento_kit.workspace.yaml_read import as_list

_RUNG_LABELS = {
    "1": "1 essentials: one page of rules",
    "2": "2 memory: the rules, four tiers of notes, and playbooks",
    "3": "3 enforced: all that, with hooks, an MCP server and CI",
}
_ID_LABELS = {
    "sequential": "sequential, like D-018: best for one clone and its branches",
    "random": "random, like D-7k2qx: best when many clones add records",
}
Folder = Annotated[
    Path | None,
    typer.Argument(
        metavar="[DIR]", help="By default, this folder, or the workspace that it is in."
    ),
]


def init(
    folder: Folder = None,
    rung: Annotated[
        str | None, flag("N", "1 essentials, 2 memory (the default) or 3 enforced.")
    ] = None,
    name: Annotated[str | None, flag("TEXT", "The project's name.")] = None,
    assistant: Annotated[
        list[str] | None, flag("NAME", f"{', '.join(ASSISTANTS)}. Repeatable.")
    ] = None,
    one_way_door: Annotated[
        list[str] | None, flag("COMMAND", "A command that needs your approval. Repeatable.")
    ] = None,
    ids: Annotated[str | None, flag("STYLE", "sequential (the default) or random.")] = None,
    install_from: Annotated[
        str | None, flag("SOURCE", "At rung 3: where CI installs memento from, for pip.")
    ] = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Set up Memento in a repository, keeping all that is there."""
    root = folder or find_root(Path.cwd()) or Path.cwd()
    typed = {"rung": rung, "name": name, "assistants": assistant, "one_way_doors": one_way_door}
    answers = {
        key: value
        for key, value in (typed | {"ids": ids, "install_from": install_from}).items()
        if value
    }
    looking = Workspace(root, stateless=True)
    config = with_answers(adopt.default_answers(looking), answers)
    if adopt.is_set_up(looking, answers):
        if as_json:
            nothing: dict[str, Any] = {"conflicts": [], "files": [], "records": []}
            return show_json({"rung": config.rung, "dry_run": dry_run} | nothing)
        return say("Memento is already set up here. `memento upgrade` brings in newer text.")
    if prompts.interactive() and not yes:
        config = with_answers(config, _interview(config, set(answers)))
        if "ci" in config.wired and not config.install_from:
            source = prompts.ask(
                "Where can CI install memento from? (git+URL; optional)", optional=True
            )
            config = with_answers(config, {"install_from": source})
    plan = adopt.plan_init(looking if dry_run else Workspace(root), config)
    headline = f"Set up Memento in {looking.root} at rung {config.rung} ({RUNGS[config.rung]})."
    run_plan(plan, headline, dry_run=dry_run, as_json=as_json)
    if not dry_run and not as_json:
        _say_next_steps(config)
    return None


def _interview(defaults: Config, answered: set[str]) -> dict[str, Any]:
    labels = {name: entry.label for name, entry in ASSISTANTS.items()}
    doors = "Commands that need your approval, with commas between (optional)"
    questions: dict[str, Callable[[], Any]] = {
        "name": lambda: prompts.ask("Project name", defaults.name),
        "rung": lambda: prompts.choose("How much to start with?", _RUNG_LABELS, str(defaults.rung)),
        "assistants": lambda: prompts.tick(
            "Which assistants work here?", labels, defaults.assistants
        ),
        "one_way_doors": lambda: as_list(
            prompts.ask(doors, ", ".join(defaults.one_way_doors), optional=True)
        ),
        "ids": lambda: prompts.choose("What kind of ids?", _ID_LABELS, defaults.ids),
    }
    return {key: ask() for key, ask in questions.items() if key not in answered}


def _say_next_steps(config: Config) -> None:
    first = "Read memento/protocols/CORE_DIRECTIVES.md and add your own rules at the end"
    if config.rung > 1:
        first += "; fill in CURRENT_FOCUS.md and CHARTER.md under memento/memory-prosthesis/"
    say("\nNext:")
    say(f"  1. {first}; then commit.", hang=5)
    say("  2. Register a rule or hook that you rely on: `memento control add`.", hang=5)
