"""Whether what is installed matches the config and this memento."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from memento_kit.assistants.dialects import Gate
from memento_kit.errors import MementoError
from memento_kit.governance.commit_hook import CHANGE_RULES, MESSAGE_RULES
from memento_kit.governance.enforcement.reach import controls_needing, why_stage_is_idle
from memento_kit.governance.gate_health import why_it_cannot_act
from memento_kit.governance.gates import GateControls
from memento_kit.records.store import Store
from memento_kit.scaffold.lock import read_lock
from memento_kit.scaffold.packs.snapshot import Snapshot
from memento_kit.scaffold.render import revision
from memento_kit.scaffold.wiring.assistants import wire_assistants
from memento_kit.scaffold.wiring.git_hook import GitHook
from memento_kit.scaffold.wiring.local_settings import wire_local_settings
from memento_kit.text import listed
from memento_kit.workspace.blind_spots import BlindSpot
from memento_kit.workspace.config import NEWER_HINT, is_ci
from memento_kit.workspace.git import GitError


class Installation(NamedTuple):
    troubles: list[str]
    newer_text: bool = False  # Whether this memento ships a later revision of the framework.
    uninstalled: bool = False
    packs: Mapping[str, Snapshot] = MappingProxyType({})


def installation_state(store: Store) -> Installation:
    workspace, config = store.workspace, store.workspace.config
    try:
        lock = read_lock(workspace)
    except MementoError:
        return Installation([])  # `check` reports it.
    if not lock:
        return Installation(
            ["scaffold.lock is missing: `memento upgrade` says how to get it back."]
        )
    if lock.uninstalled:
        return Installation(
            ["Memento is uninstalled here: `memento init` puts it back."], uninstalled=True
        )
    if lock.revision > revision():
        return Installation([f"This workspace is newer than this memento. {NEWER_HINT}"])
    if lock.rung != config.rung:
        troubles = ["config.yml names another rung than the installed one: run `memento upgrade`."]
    elif {snapshot.source for snapshot in lock.packs.values()} != set(config.packs):
        troubles = ["config.yml names other packs than the installed ones: run `memento upgrade`."]
    else:
        troubles = [
            f"{change.path} is not wired as config.yml asks: run `memento upgrade`."
            for change in wire_assistants(workspace, config, lock.wired).changes
        ]
        if not is_ci() and wire_local_settings(workspace, config).changes:
            troubles.append(
                "This clone's own settings lack the hooks that Claude Code needs when it starts "
                "in a subfolder: run `memento upgrade`."
            )
    if config.wired and not config.assistants:
        troubles.append("No assistant is wired: `memento upgrade --set assistants=NAME`.")
    troubles += _commit_gate_troubles(store)
    return Installation(troubles, newer_text=lock.revision < revision(), packs=lock.packs)


def _commit_gate_troubles(store: Store) -> list[str]:
    if not GateControls(store, Gate.COMMIT).acts:
        return []
    try:
        if why := why_it_cannot_act(store.workspace, Gate.COMMIT):
            return [f"Commits are not checked: {why}.{_advice(GitHook(store.workspace))}"]
        return _unenforced_controls(store)
    except GitError as error:
        return [str(BlindSpot("whether commits are checked", error))]


def _unenforced_controls(store: Store) -> list[str]:
    troubles = []
    for stage in (CHANGE_RULES, MESSAGE_RULES):
        ids = [control.id for control in controls_needing(store, stage)]
        if ids and (why := why_stage_is_idle(store, stage)):
            advice = _advice(GitHook(store.workspace, stage))
            troubles.append(f"{listed(ids)} cannot act on {stage.judges}: {why}.{advice}")
    return troubles


def _advice(hook: GitHook) -> str:
    return " Run `memento upgrade`." if hook.install() else ""
