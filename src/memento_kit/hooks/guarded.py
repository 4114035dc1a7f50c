"""Opening a workspace for a gate that guards something, and so must act even in a damaged one."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memento_kit.errors import MementoError
from memento_kit.governance.gate_facts import GateFacts, gate_facts
from memento_kit.governance.outcomes import Outcome
from memento_kit.governance.run_log import append_run
from memento_kit.workspace.config import CONFIG_PATH, Config, load_config, read_config
from memento_kit.workspace.git import git
from memento_kit.workspace.root import Workspace

if TYPE_CHECKING:
    from memento_kit.records.store import Store


class Guard:
    """One gate in one workspace. Only a config or a control that can be read switches it off."""

    def __init__(self, root: Path, gate: str) -> None:
        self.workspace = Workspace(root)
        self.config_trouble = ""
        try:
            _ = self.workspace.config
        except (MementoError, OSError) as error:
            self.config_trouble = str(error)
            self.workspace.config = Config(rung=3, one_way_doors=_committed_doors(root))
        self.facts = GateFacts(retired=False, subject=None, has_patterns=False, named_commands=[])
        with suppress(MementoError, OSError):
            self.facts = gate_facts(self.workspace, gate)
        self.acts = gate in self.workspace.config.wired and not self.facts.retired

    @cached_property
    def store(self) -> "Store":
        """The workspace's controls, without its notes."""
        from memento_kit.records.store import Store

        return Store(self.workspace, controls_only=True)

    def log(self, outcome: Outcome) -> None:
        """A decision stands whether or not it can be logged."""
        if self.facts.subject:
            with suppress(MementoError, OSError):
                append_run(self.workspace, self.facts.subject, outcome)


def _committed_doors(root: Path) -> tuple[str, ...]:
    """The project's own one-way doors as of the last commit, if that can be read."""
    try:
        loaded = load_config(git(root, "cat-file", "blob", f"HEAD:./{CONFIG_PATH}"))
        return read_config(loaded.values, loaded.lines).one_way_doors
    except MementoError:
        return ()
