"""memento upgrade and uninstall"""

from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.changes import run_plan, show_preview
from memento_kit.cli.options import DryRun, Json, Yes, flag, open_store, switch
from memento_kit.cli.output import remark, say
from memento_kit.scaffold.plan import Plan
from memento_kit.scaffold.uninstall import plan_uninstall
from memento_kit.scaffold.upgrade import plan_relock, plan_upgrade, read_assignments
from memento_kit.workspace.config import RUNGS, read_setting
from memento_kit.workspace.errors import MementoError


def upgrade(
    rung: Annotated[str | None, flag("N", "Move to this rung, up or down.")] = None,
    because: Annotated[str | None, flag("TEXT", "Why you move. It is kept as a decision.")] = None,
    settings: Annotated[
        list[str] | None, flag("KEY=VALUE", "Change a setting. Repeatable.", "--set")
    ] = None,
    relock: Annotated[
        bool, switch("--relock", "Rebuild a lost or conflicted scaffold.lock.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Merge in newer text or move to another rung, keeping your edits."""
    store = open_store(stateless=dry_run)
    answers = read_assignments(settings or []) | ({"rung": rung} if rung else {})
    if relock:
        if answers:
            raise MementoError("--relock goes alone.", hint="Rebuild the lock first, then upgrade.")
        return run_plan(plan_relock(store), "Rebuilt the lock.", dry_run=dry_run, as_json=as_json)
    asking = prompts.interactive() and not (yes or dry_run)
    if (
        asking
        and rung
        and not because
        and read_setting("rung", rung) != store.workspace.config.rung
    ):
        because = prompts.ask("What happened that calls for this move?", optional=True)
    plan = plan_upgrade(store, answers, because or "")
    at = f"rung {plan.config.rung} ({RUNGS[plan.config.rung]})"
    if asking and not plan.is_empty:
        _ask(plan, "Go ahead?", default=True)
    moved = plan.old and plan.old.rung != plan.config.rung
    state = "Already up to date" if plan.is_empty else "Now" if moved else "Updated, and still"
    headline = f"{state} at {at}."
    run_plan(plan, headline, dry_run=dry_run, as_json=as_json, diff=True)
    if plan.conflicts:
        where = ", ".join(plan.conflicts)
        if dry_run:
            remark(f"Your edits would conflict with ours in {where}.")
        else:
            remark(f"Both versions are in {where}. Keep what you want and delete the markers.")
        raise typer.Exit(1)
    if not rung and not as_json and (higher := plan.config.rung + 1) in RUNGS:
        say(f"To move up to {RUNGS[higher]}: `memento upgrade --rung {higher} --because TEXT`.")
    return None


def uninstall(dry_run: DryRun = False, yes: Yes = False, as_json: Json = False) -> None:
    """Take out the blocks, skills and wiring; leave the memory."""
    plan = plan_uninstall(open_store(stateless=dry_run))
    if not (yes or dry_run or plan.is_empty):
        _ask(plan, "Take Memento out of this repository?", default=False)
    headline = "Uninstalled. memento/ stays, and `memento init` puts the rest back."
    run_plan(plan, headline, dry_run=dry_run, as_json=as_json, diff=True)


def _ask(plan: Plan, question: str, default: bool) -> None:
    if prompts.interactive():
        show_preview(plan, diff=False)
    prompts.confirm(question, False, default)
