"""Adding the wiring to a plan, and keeping one control in force for each gate."""

from functools import partial

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.governance.gates import Gate
from memento_kit.governance.verdicts import retire
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.scaffold.plan import Plan
from memento_kit.scaffold.render import workflow_path
from memento_kit.scaffold.starters import gate_starters
from memento_kit.scaffold.wiring.assistants import wire_assistants
from memento_kit.scaffold.wiring.git_hook import GitHook
from memento_kit.workspace.config import Config


def plan_wiring(plan: Plan, config: Config) -> None:
    """`config` says what should be wired, which for an uninstall is nothing."""
    workspace, lock = plan.store.workspace, plan.new
    hook = GitHook(workspace)
    plan.changes += wire_assistants(workspace, config, lock.wired)
    if "commit" not in config.wired:
        plan.changes += hook.remove()
    elif not Gate(plan.store, "commit").retired or "gate-commit" not in lock.starters:
        plan.changes += hook.install()
    for starter in gate_starters():
        in_force = Gate(plan.store, starter.gate).in_force
        if places := _places(plan, config, starter.gate, hook):
            if starter.name not in lock.starters and not in_force:
                register = partial(starter.register, look_at=places)
                plan.steps.append((f"register the control: {starter.fields['title']}", register))
            lock.starters.add(starter.name)
        elif starter.gate != "commit" or "commit" not in config.wired:
            lock.starters.discard(starter.name)
            plan.steps += [
                (f"retire {c.id}: unwired", partial(_retire, c.record.path)) for c in in_force
            ]
    if not plan.old or plan.old.rung != config.rung or plan.old.wired != lock.wired:
        plan.remarks += _gaps(plan, config)


def _places(plan: Plan, config: Config, gate: str, hook: GitHook) -> list[str]:
    """Where a gate lives; nowhere if it is not wired."""
    workspace = plan.store.workspace
    if gate not in config.wired:
        return []
    if gate == "commit":
        return [hook.home] if hook.home else []
    if gate == "ci":
        return [workflow_path(workspace.folder)] if config.install_from else []
    chosen = (ASSISTANTS[name] for name in config.assistants)
    return [one.hooks_file for one in chosen if gate in one.events]


def _retire(path: str, store: Store) -> Record:
    return retire(store, path, "It was unwired.", "None was given; it ended with its wiring.")


def _gaps(plan: Plan, config: Config) -> list[str]:
    remarks = []
    if "ci" in config.wired and not config.install_from:
        remarks.append(
            "No CI workflow was written: memento is not on PyPI, so it needs a source to install "
            "from. Name one with `memento upgrade --set install_from=git+URL`."
        )
    if config.wired and not config.assistants:
        remarks.append(
            "No assistant is chosen, so none was wired: `memento upgrade --set assistants=NAME`."
        )
    if "commit" in config.wired and not plan.store.workspace.repository:
        remarks.append("This is not a git repository, so there is no git hook.")
    if config.wired and "codex" in config.assistants:
        remarks.append("Codex runs these hooks only after you approve each one under /hooks.")
    return remarks
