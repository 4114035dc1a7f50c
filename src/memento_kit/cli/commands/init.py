"""memento init"""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.assistants.dialects import Gate
from memento_kit.cli import prompts
from memento_kit.cli.changes import apply_changes, result_json, show_changes
from memento_kit.cli.options import DryRun, Json, Yes, flag, switch
from memento_kit.cli.output import say, show_json
from memento_kit.cli.packs import PackAnswers, Packs, pack_access
from memento_kit.errors import MementoError
from memento_kit.frontmatter.read import as_list
from memento_kit.governance.project_files import ProjectFiles
from memento_kit.memory.context import NAMES, Context
from memento_kit.records.kinds import MEMORY
from memento_kit.reports.first_look import Found, first_look
from memento_kit.scaffold.adopt import (
    default_config,
    is_set_up,
    prepare_init,
    refuse_unreadable_sources,
    suggested_sources,
)
from memento_kit.scaffold.settings import with_answers
from memento_kit.workspace.config import RUNGS, Config
from memento_kit.workspace.pack_sources import changed_packs
from memento_kit.workspace.root import Workspace, find_root

_RUNG_LABELS = {
    "1": "1 essentials: one page of rules",
    "2": "2 memory: the rules, four tiers of notes, and playbooks",
    "3": "3 enforced: all that, with hooks, an MCP server and CI",
}
_ID_LABELS = {
    "sequential": "sequential, like D-018: best for one clone and its branches",
    "random": "random, like D-7k2qx: best when many clones add records",
}
_CONTEXT_LABELS = {
    "shared": "shared: best for one person with one task at a time",
    "branch": "one for each branch: best for teams, whose pulls would conflict",
}
Folder = Annotated[
    Path | None,
    typer.Argument(
        metavar="[DIR]", help="By default, this folder, or the workspace that it is in."
    ),
]
Rung = Annotated[str | None, flag("N", "1 essentials, 2 memory (the default) or 3 enforced.")]
Name = Annotated[str | None, flag("TEXT", "The project's name.")]
Assistants = Annotated[list[str] | None, flag("NAME", f"{', '.join(ASSISTANTS)}. Repeatable.")]
OneWayDoors = Annotated[
    list[str] | None, flag("COMMAND", "A command that needs your approval. Repeatable.")
]
IdStyle = Annotated[str | None, flag("STYLE", "sequential (the default) or random.")]
WorkingContext = Annotated[
    str | None, flag("KIND", "shared (the default), or branch for one on each branch.")
]
InstallFrom = Annotated[
    str | None, flag("SOURCE", "At rung 3: where CI installs memento from, for pip.")
]
Sources = Annotated[
    list[str] | None,
    flag("PATH", "A folder of ADRs or a one-file log, instead of those found. Repeatable."),
]
NoSources = Annotated[bool, switch("--no-sources", "Leave the ADRs that are found unread.")]


def init(
    folder: Folder = None,
    rung: Rung = None,
    name: Name = None,
    assistant: Assistants = None,
    one_way_door: OneWayDoors = None,
    ids: IdStyle = None,
    working_context: WorkingContext = None,
    install_from: InstallFrom = None,
    source: Sources = None,
    no_sources: NoSources = False,
    pack: Packs = None,
    answer: PackAnswers = None,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Set up Memento in a repository, keeping all that is there."""
    root = folder or find_root(Path.cwd()) or Path.cwd()
    flags = {
        "rung": rung,
        "name": name,
        "assistants": assistant,
        "one_way_doors": one_way_door,
        "ids": ids,
        "working_context": working_context,
        "install_from": install_from,
        "sources": source,
    }
    if source and no_sources:
        raise MementoError("--source and --no-sources contradict each other.", hint="Choose one.")
    answers = {key: value for key, value in flags.items() if value}
    # Stateless, so that a refusal or a cancelled interview leaves not even a cache behind.
    workspace = Workspace(root, stateless=True)
    defaults = default_config(workspace)
    if pack:
        answers["packs"] = changed_packs(defaults.pack_sources, pack, [], workspace.root)
    config = with_answers(defaults, answers)
    if is_set_up(workspace, answers):
        if as_json:
            show_json(result_json(config.rung, dry_run) | {"found": []})
        else:
            say("Memento is already set up here. `memento upgrade` brings in newer text.")
        return
    files = ProjectFiles(workspace)
    may_ask = prompts.interactive() and not yes
    if may_ask:
        config = _interview(config, answered=answers.keys())
    if source:
        refuse_unreadable_sources(workspace, config)
    elif not no_sources and (sources := suggested_sources(files)):
        question = "Which of these hold ADRs to read in place?"
        labels = {path: path for path in sources}
        chosen = prompts.tick(question, labels, sources) if may_ask else sources
        config = with_answers(config, {"sources": list(chosen)})
    changes = prepare_init(Workspace(root, stateless=dry_run), config, pack_access(answer, yes))
    headline = f"Set up Memento in {workspace.root} at rung {config.rung} ({RUNGS[config.rung]})."
    records = [] if dry_run else apply_changes(changes)
    found = [] if dry_run else first_look(changes.store, files)
    more = {"found": [one._asdict() for one in found]}
    show_changes(changes, records, headline, dry_run=dry_run, as_json=as_json, more_json=more)
    if not dry_run and not as_json:
        _say_next_steps(changes.store.workspace)
        _say_found(found)


def _interview(defaults: Config, answered: Collection[str]) -> Config:
    """`defaults` with the user's answer to each question that no flag has answered."""
    answers: dict[str, Any] = {}
    if "name" not in answered:
        answers["name"] = prompts.ask("Project name", defaults.name)
    if "rung" not in answered:
        question = "How much to start with?"
        answers["rung"] = prompts.choose(question, _RUNG_LABELS, str(defaults.rung))
    if "assistants" not in answered:
        labels = {name: assistant.label for name, assistant in ASSISTANTS.items()}
        question = "Which assistants work here?"
        answers["assistants"] = prompts.tick(question, labels, defaults.assistants)
    if "one_way_doors" not in answered:
        question = "Commands that need your approval, with commas between (optional)"
        typed = prompts.ask(question, ", ".join(defaults.one_way_doors), optional=True)
        answers["one_way_doors"] = as_list(typed)
    if "ids" not in answered:
        answers["ids"] = prompts.choose("What kind of ids?", _ID_LABELS, defaults.ids)
    config = with_answers(defaults, answers)
    if config.rung > 1 and "working_context" not in answered:
        question = "What kind of working context (the files that say where the work stands)?"
        chosen = prompts.choose(question, _CONTEXT_LABELS, defaults.working_context)
        config = with_answers(config, {"working_context": chosen})
    if Gate.CI in config.wired and not config.install_from:
        question = "Where can CI install memento from? (git+URL; optional)"
        config = with_answers(config, {"install_from": prompts.ask(question, optional=True)})
    return config


def _say_next_steps(workspace: Workspace) -> None:
    first = "Read memento/protocols/CORE_DIRECTIVES.md and add your own rules at the end"
    if workspace.config.rung > 1:
        context = Context(workspace)
        focus = context.paths[0].removeprefix(f"{MEMORY}/") if context.branch else NAMES[0]
        first += f"; fill in {focus} and CHARTER.md under {MEMORY}/"
    say("\nNext:")
    say(f"  1. {first}; then commit.", hang=5)
    say("  2. Register a rule or hook that you rely on: `memento control add`.", hang=5)


def _say_found(found: list[Found]) -> None:
    if found:
        say("\nFound here:")
    for what, command in found:
        say(f"  {what}: `{command}`" if command else f"  {what}", hang=4)
