"""Working out the plan for one set of answers. Nothing is written here."""

from copy import deepcopy
from dataclasses import replace

from memento_kit.records.store import Store
from memento_kit.scaffold import journal
from memento_kit.scaffold.changes import current_text, kept, rewrite
from memento_kit.scaffold.lock import LOCK_PATH, Lock
from memento_kit.scaffold.plan import Plan
from memento_kit.scaffold.reconcile import reconcile
from memento_kit.scaffold.render import renames, render, revision
from memento_kit.scaffold.settings import config_text
from memento_kit.scaffold.starters import missing_starters, starters
from memento_kit.scaffold.twins import defer_to_twins, find_twins
from memento_kit.scaffold.wiring.gates import plan_wiring
from memento_kit.workspace.config import CONFIG_PATH, Config


def make_plan(store: Store, config: Config, old: Lock | None) -> Plan:
    workspace = store.workspace
    workspace.config = config
    for path in (CONFIG_PATH, LOCK_PATH):
        workspace.path(path)
    lock = deepcopy(old) or Lock()
    journal.catch_up(workspace, lock)
    rendered = render(config, workspace.folder)
    twins = find_twins(workspace, lock, rendered)
    changes, entries = reconcile(workspace, lock.files, defer_to_twins(rendered, twins), renames())
    if not old or old.rung != config.rung:
        changes += [kept(theirs, "used in place of ours") for theirs in twins.values()]
    before = current_text(workspace, CONFIG_PATH)
    if (after := config_text(config, before)) != before:
        changes.append(rewrite(CONFIG_PATH, before, after))
    installed = lock.starters | {starter.name for starter in starters(config.rung)}
    new = replace(lock, revision=revision(), rung=config.rung, files=entries, starters=installed)
    plan = Plan(store, config, old, replace(new, uninstalled=False), changes)
    for starter in missing_starters(store, config.rung, lock.starters):
        plan.steps.append((f"register the control: {starter.fields['title']}", starter.register))
    plan_wiring(plan, config)
    return plan
