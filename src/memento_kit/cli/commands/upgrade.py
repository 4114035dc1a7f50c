"""memento upgrade"""

import shlex
from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.changes import apply_and_show, confirm_changes
from memento_kit.cli.options import DryRun, Json, Yes, flag, open_store, switch
from memento_kit.cli.output import remark, say
from memento_kit.cli.packs import PackAnswers, Packs, pack_access
from memento_kit.errors import MementoError
from memento_kit.governance.project_files import ProjectFiles
from memento_kit.scaffold.adopt import suggested_sources
from memento_kit.scaffold.change_set import ChangeSet
from memento_kit.scaffold.settings import with_answers
from memento_kit.scaffold.upgrade import prepare_relock, prepare_upgrade, read_assignments
from memento_kit.workspace.config import RUNGS, read_setting
from memento_kit.workspace.pack_sources import changed_packs

Rung = Annotated[str | None, flag("N", "Move to this rung, up or down.")]
Because = Annotated[str | None, flag("TEXT", "Why you change rung. It is kept as a decision.")]
Settings = Annotated[list[str] | None, flag("KEY=VALUE", "Change a setting. Repeatable.", "--set")]
DroppedPacks = Annotated[list[str] | None, flag("NAME", "Take a pack out. Repeatable.")]
NoFetch = Annotated[bool, switch("--no-fetch", "Keep each pack as it is installed.")]
Relock = Annotated[bool, switch("--relock", "Rebuild a lost or conflicted scaffold.lock.")]


def upgrade(
    rung: Rung = None,
    because: Because = None,
    settings: Settings = None,
    pack: Packs = None,
    drop_pack: DroppedPacks = None,
    answer: PackAnswers = None,
    no_fetch: NoFetch = False,
    relock: Relock = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Merge in newer text or move to another rung, keeping your edits."""
    store = open_store(stateless=dry_run)
    answers = read_assignments(settings or [])
    if rung:
        answers["rung"] = rung
    if pack or drop_pack:
        config, root = with_answers(store.workspace.config, answers), store.workspace.root
        answers["packs"] = changed_packs(config.pack_sources, pack or [], drop_pack or [], root)
    access = pack_access(answer, yes, may_fetch=not no_fetch)
    if relock:
        if answers:
            raise MementoError("--relock goes alone.", hint="Rebuild the lock first, then upgrade.")
        changes = prepare_relock(store, access)
        apply_and_show(changes, "Rebuilt the lock.", dry_run=dry_run, as_json=as_json)
        return
    asking = prompts.interactive() and not (yes or dry_run)
    moving = bool(rung) and read_setting("rung", rung) != store.workspace.config.rung
    if asking and moving and not because:
        because = prompts.ask("What happened that calls for this move?", optional=True)
    changes = prepare_upgrade(store, answers, because or "", access)
    if asking and not changes.is_empty:
        confirm_changes(changes, "Go ahead?", default=True)
    apply_and_show(changes, _headline(changes), dry_run=dry_run, as_json=as_json, diff=True)
    if changes.conflicts:
        _explain_conflicts(changes.conflicts, dry_run)
        raise typer.Exit(1)
    if not as_json and (sources := suggested_sources(ProjectFiles(store.workspace))):
        command = shlex.join(["memento", "upgrade", "--set", f"sources={','.join(sources)}"])
        say(f"To read your ADRs where they are: `{command}`.")
    higher = changes.config.rung + 1
    if not rung and not as_json and higher in RUNGS:
        say(f"To move up to {RUNGS[higher]}: `memento upgrade --rung {higher} --because TEXT`.")


def _headline(changes: ChangeSet) -> str:
    rung = f"rung {changes.config.rung} ({RUNGS[changes.config.rung]})"
    if changes.is_empty:
        return f"Already up to date at {rung}."
    if changes.reaches_new_rung:
        return f"Now at {rung}."
    return f"Updated, and still at {rung}."


def _explain_conflicts(paths: list[str], dry_run: bool) -> None:
    where = ", ".join(paths)
    if dry_run:
        remark(f"Your edits would conflict with ours in {where}.")
    else:
        remark(f"Both versions are in {where}. Keep what you want and delete the markers.")
