"""Taking memento out of the files around the memory."""

from copy import deepcopy
from dataclasses import replace

from memento_kit.records.store import Store
from memento_kit.scaffold.plan import Plan
from memento_kit.scaffold.reconcile import reconcile
from memento_kit.scaffold.upgrade import usable_lock
from memento_kit.scaffold.wiring.gates import plan_wiring


def plan_uninstall(store: Store) -> Plan:
    workspace = store.workspace
    lock = usable_lock(workspace)
    staying = {path: entry for path, entry in lock.files.items() if path.startswith("memento/")}
    leaving = {path: entry for path, entry in lock.files.items() if path not in staying}
    changes, left = reconcile(workspace, leaving, {}, {})
    # Only an edited skill needs its base still; anything else that is gone may be installed again.
    edited = {path: entry for path, entry in left.items() if workspace.holds(path)}
    new = replace(deepcopy(lock), files=staying | edited, uninstalled=True)
    plan = Plan(store, workspace.config, lock, new, changes)
    plan_wiring(plan, workspace.config._replace(wire=()))
    return plan
