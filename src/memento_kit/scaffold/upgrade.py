"""Taking newer text, changing answers, and moving between rungs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.scaffold.changes import kept
from memento_kit.scaffold.lock import LOCK_PATH, WAY_OUT, Entry, Lock, read_lock, refuse_newer
from memento_kit.scaffold.plan import Plan
from memento_kit.scaffold.planning import make_plan
from memento_kit.scaffold.render import revision
from memento_kit.scaffold.settings import with_answers
from memento_kit.scaffold.starters import starters
from memento_kit.workspace.config import RUNGS
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.yaml_read import as_list, key_name, load_value


def read_assignments(assignments: list[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs. A list is written with commas, or in YAML's brackets."""
    answers: dict[str, Any] = {}
    for assignment in assignments:
        spelt, equals, value = assignment.partition("=")
        key = key_name(spelt)
        if not equals:
            raise MementoError(f"{assignment!r} sets nothing.", hint="Write --set KEY=VALUE.")
        if key in ("rung", "format"):
            raise MementoError(f"--set cannot change the {key}.", hint="To move, use --rung N.")
        if key != "name" and value.lstrip().startswith("["):
            answers[key] = load_value(value)
        else:
            answers[key] = as_list(value) if key == "one_way_doors" else value
    return answers


def usable_lock(workspace: Workspace) -> Lock:
    refuse_newer(workspace, revision())
    if not (lock := read_lock(workspace)):
        raise MementoError(
            f"{LOCK_PATH} is missing, so there is no base to merge from.", hint=WAY_OUT
        )
    return lock


def plan_upgrade(store: Store, answers: Mapping[str, Any], because: str = "") -> Plan:
    lock = usable_lock(store.workspace)
    if lock.uninstalled:
        raise MementoError("Memento was uninstalled here.", hint="`memento init` puts it back.")
    plan = make_plan(store, with_answers(store.workspace.config, answers), lock)
    if plan.config.rung != lock.rung:
        _plan_move(plan, lock.rung, because)
    return plan


def _plan_move(plan: Plan, start: int, because: str) -> None:
    rung = plan.config.rung
    title = f"Move Memento from rung {start} to rung {rung} ({RUNGS[rung]})"
    plan.new.moves += 1

    def record_move(store: Store) -> Record | None:
        move = str(plan.new.moves)
        if any(d.text("move") == move and d.title == title for d in store.records("decision")):
            return None  # A run that was killed got this far.
        fields = {
            "title": title,
            "area": "cross-cutting",
            "source": "manual",
            "move": plan.new.moves,
        }
        return store.create("decision", fields, because or "No reason was given.")

    plan.steps.append((f"record the decision: {title}", record_move))
    higher = {s.name for s in starters(start)} - {s.name for s in starters(rung)}
    left = [
        c.id for c in plan.store.records("control", standing=True) if c.text("starter") in higher
    ]
    if left:
        plan.remarks.append(
            f"Controls from the higher rung stay in force: {', '.join(left)}. "
            "Retire those you no longer rely on with `memento control retire ID`."
        )


def plan_relock(store: Store) -> Plan:
    """A new lock that takes every file as it stands, and every missing file as deleted."""
    refuse_newer(store.workspace, revision())
    fresh = make_plan(store, store.workspace.config, None)
    files = dict(fresh.new.files)
    for change in fresh.changes:
        if change.path in files and change.writes:
            files[change.path] = Entry(files[change.path].base)
    differing = [kept(c.path, "differs from our text") for c in fresh.changes if c.action == "kept"]
    return Plan(
        store,
        fresh.config,
        None,
        replace(fresh.new, files=files, wired={path: {} for path in fresh.new.wired}),
        differing,
    )
