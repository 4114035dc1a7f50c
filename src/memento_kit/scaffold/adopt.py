"""Setting up a repository for the first time."""

from collections.abc import Mapping
from typing import Any

from memento_kit.assistants.catalogue import assistants_in_use
from memento_kit.records.store import Store
from memento_kit.scaffold.lock import read_lock, refuse_newer
from memento_kit.scaffold.plan import Plan
from memento_kit.scaffold.planning import make_plan
from memento_kit.scaffold.render import revision
from memento_kit.scaffold.settings import with_answers
from memento_kit.workspace.config import CONFIG_PATH, Config
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import one_line

_DIRECTIVES = "memento/protocols/CORE_DIRECTIVES.md"
_CODEX_READS = 32 * 1024


def default_answers(workspace: Workspace) -> Config:
    if workspace.root.is_file():
        raise MementoError(f"{workspace.root} is a file.", hint="Name a folder.")
    if workspace.holds(CONFIG_PATH):
        return workspace.config
    return Config(name=one_line(workspace.root.name), assistants=assistants_in_use(workspace.root))


def is_set_up(workspace: Workspace, answers: Mapping[str, Any]) -> bool:
    """Whether `init` has nothing to do. New answers for a workspace are `upgrade`'s to merge."""
    refuse_newer(workspace, revision())
    lock = read_lock(workspace)
    # A config with no directives beside it was written by hand, ahead of the first `init`.
    if not workspace.holds(CONFIG_PATH) or (
        lock.uninstalled if lock else not workspace.holds(_DIRECTIVES)
    ):
        return False
    wanted, present = with_answers(workspace.config, answers)._asdict(), workspace.config._asdict()
    for key in answers:
        if wanted[key] != present[key]:
            flag = f"--rung {wanted[key]}" if key == "rung" else f"--set {key}=VALUE"
            hint = f"Run `memento upgrade {flag}`, which keeps your edits."
            raise MementoError(f"Memento is already set up here with another {key}.", hint=hint)
    return lock is not None


def plan_init(workspace: Workspace, config: Config) -> Plan:
    plan = make_plan(Store(workspace), config, read_lock(workspace))
    if workspace.folder != ".":
        plan.remarks.append(f"This covers only {workspace.folder}, not the whole repository.")
    if "codex" in config.assistants:
        agents = next((change.after for change in plan.changes if change.path == "AGENTS.md"), "")
        if workspace.holds("AGENTS.override.md"):
            plan.remarks.append("Codex reads AGENTS.override.md instead: copy the block there.")
        elif len(agents or "") > _CODEX_READS:
            plan.remarks.append("Codex reads only 32 KiB of AGENTS.md: move the block to the top.")
    return plan
