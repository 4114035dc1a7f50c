"""Everything that it takes to bring a repository to one set of answers."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.scaffold import journal
from memento_kit.scaffold.changes import Change, carry_out, current_text, kept, rewrite
from memento_kit.scaffold.lock import LOCK_PATH, Lock
from memento_kit.scaffold.reconcile import reconcile
from memento_kit.scaffold.render import renames, render, revision
from memento_kit.scaffold.settings import config_text
from memento_kit.scaffold.starters import missing_starters, starters
from memento_kit.scaffold.twins import defer_to_twins, find_twins
from memento_kit.workspace.config import CONFIG_PATH, Config
from memento_kit.workspace.errors import MementoError


@dataclass
class Plan:
    store: Store
    config: Config
    old: Lock | None
    new: Lock
    changes: list[Change] = field(default_factory=list)
    # Records to write, each with a line that says what it is. A step may find its work done.
    steps: list[tuple[str, Callable[[Store], Record | None]]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def conflicts(self) -> list[str]:
        return [change.path for change in self.changes if change.action == "conflict"]

    @property
    def is_empty(self) -> bool:
        return not self.steps and self.old == self.new and not any(c.writes for c in self.changes)

    def apply(self) -> list[Record]:
        """Files, records, the config and then the lock, so that a rerun finishes a killed run."""
        workspace = self.store.workspace
        writes = [change for change in self.changes if change.writes]
        with self.store.writing():
            for change in writes:
                if current_text(workspace, change.moved_from or change.path) != change.before:
                    hint = "Nothing was written. Run the command again."
                    raise MementoError(f"{change.path} changed a moment ago.", hint=hint)
            journal.begin(workspace, writes, self.new)
            for change in writes:
                if change.path != CONFIG_PATH:
                    carry_out(workspace, change)
            records = [record for _, step in self.steps if (record := step(self.store))]
            for change in writes:
                if change.path == CONFIG_PATH:
                    carry_out(workspace, change)
            if self.new != self.old:
                workspace.write(LOCK_PATH, self.new.as_text())
            journal.finish(workspace)
        return records


def make_plan(store: Store, config: Config, old: Lock | None) -> Plan:
    workspace = store.workspace
    workspace.config = config
    for path in (CONFIG_PATH, LOCK_PATH):
        workspace.path(path)
    lock = deepcopy(old) or Lock()
    journal.catch_up(workspace, lock)
    rendered = render(config)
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
    return plan
