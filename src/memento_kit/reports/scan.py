"""What a scan of the repository finds, and what it could not see."""

from memento_kit.errors import MementoError
from memento_kit.governance.project_files import ProjectFiles
from memento_kit.governance.scan.candidates import Candidate, one_for_each_place
from memento_kit.governance.scan.found_rule import FoundRule
from memento_kit.governance.scan.mechanisms import find_mechanisms
from memento_kit.governance.scan.rules import dated, find_rules
from memento_kit.records.store import Store
from memento_kit.scaffold.installed import installed_texts
from memento_kit.text import count
from memento_kit.workspace.blind_spots import SHALLOW, BlindSpot
from memento_kit.workspace.git import GitError
from memento_kit.workspace.progress import Progress

NOTHING_FOUND = "No written rules, git hooks, assistant hooks or CI workflows were found."


class Scan:
    """Dating a rule reads history, so only those that are asked for get a day."""

    def __init__(self, store: Store, progress: Progress = iter) -> None:
        self._workspace, self._progress = store.workspace, progress
        self.warnings: list[str] = []  # Dating rules can add to these.
        files = ProjectFiles(store.workspace)
        self.mechanisms = find_mechanisms(store, files)
        found = find_rules(store, self._installed_texts(), files)
        self.warnings += map(str, found.problems)
        self.rules = found.distinct
        self.rules_with_copies = found.rules

    def _installed_texts(self) -> dict[str, str]:
        try:
            return installed_texts(self._workspace)
        except MementoError as error:
            self.warnings.append(str(BlindSpot("memento's own rules from yours", error)))
            return {}

    def dated(self, rules: list[FoundRule]) -> list[FoundRule]:
        """The same rules, each with the day on which it was written if git can tell."""
        try:
            rules = dated(self._workspace, rules, self._progress)
            cause = self._why_undated()
        except GitError as error:
            cause = error
        if cause and (undated := sum(not rule.written for rule in rules)):
            question = f"when {count(undated, 'rule was', 'rules were')} written"
            self.warnings.append(str(BlindSpot(question, cause)))
        return rules

    def _why_undated(self) -> MementoError | None:
        """Why history cannot date every rule. One that is not committed yet needs no warning."""
        if not self._workspace.repository:
            return MementoError("this is not a git repository.")
        return SHALLOW if self._workspace.repository.is_shallow else None

    def candidates(self) -> list[Candidate]:
        """What has no control, and first what can be checked."""
        rules = self.dated([rule for rule in self.rules if not rule.control])
        mechanisms = [mechanism for mechanism in self.mechanisms if not mechanism.control]
        return one_for_each_place(rules, mechanisms)
