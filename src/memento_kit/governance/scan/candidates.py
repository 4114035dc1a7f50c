"""What a scan offers for registering, and the control that it drafts for each."""

from collections.abc import Mapping, Sequence
from typing import Any

from memento_kit.governance.scan.criteria import drafted_criterion
from memento_kit.governance.scan.found_rule import FoundRule
from memento_kit.governance.scan.mechanism import Mechanism
from memento_kit.governance.terms import DEFAULT_REVIEW_EVERY

Candidate = FoundRule | Mechanism


def one_for_each_place(
    rules: Sequence[FoundRule], mechanisms: Sequence[Mechanism]
) -> list[Candidate]:
    """The rules that can be checked, then the mechanisms, then the other rules."""
    checkable = [rule for rule in rules if rule.checkable]
    in_order: list[Candidate] = [*checkable, *mechanisms, *rules]
    by_place: dict[str, Candidate] = {}
    for found in in_order:
        by_place.setdefault(found.look_at, found)
    return list(by_place.values())


def drafted_terms(found: Candidate, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The terms proposed for its control, with any `changes` that its author has made.

    They lack a failure criterion unless a pattern suggests one.
    """
    terms = found.known_terms() | {"review_by": DEFAULT_REVIEW_EVERY} | dict(changes or {})
    return drafted_criterion(terms.get("broken_by", ())) | terms
