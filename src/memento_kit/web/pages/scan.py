"""The page of the rules, hooks and jobs that no control covers."""

from memento_kit.governance.scan.candidates import Candidate
from memento_kit.governance.scan.found_rule import FoundRule
from memento_kit.governance.scan.mechanism import Mechanism
from memento_kit.records.store import Store
from memento_kit.reports.scan import NOTHING_FOUND, Scan
from memento_kit.web.pages.page import Page


def scan(store: Store) -> Page:
    found = Scan(store)
    candidates = found.candidates()
    rules = [each for each in candidates if isinstance(each, FoundRule)]
    mechanisms = [each for each in candidates if isinstance(each, Mechanism)]
    everything: list[Candidate] = [*found.rules, *found.mechanisms]
    values = {
        "checkable_rules": [rule for rule in rules if rule.checkable],
        "other_rules": [rule for rule in rules if not rule.checkable],
        "hooks": [mechanism for mechanism in mechanisms if mechanism.is_hook],
        "jobs": [mechanism for mechanism in mechanisms if not mechanism.is_hook],
        "covered": [each for each in everything if each.control],
        "has_candidates": bool(candidates),
        "if_none": "Everything that was found has a control." if everything else NOTHING_FOUND,
        "warnings": found.warnings,
    }
    return Page("scan.html", "/", values)
