"""Everything that it takes to bring a repository to one set of answers."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.scaffold import journal
from memento_kit.scaffold.changes import Change, carry_out, current_text
from memento_kit.scaffold.lock import LOCK_PATH, Lock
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
                source = change.moved_from or change.path
                if not change.perform and current_text(workspace, source) != change.before:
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
