"""What each state means, for a reader who has never used memento."""

from memento_kit.governance.assessment import DUE_DAYS
from memento_kit.governance.states import State

MEANINGS = {
    State.INVALID: "Its file cannot be read, or lacks a criterion or a date.",
    State.ALTERED: "Its terms were changed with no entry in its history.",
    State.GONE: "The rule, hook or gate is missing, or cannot act.",
    State.FAILING: "It crossed a limit that was set for it, or its drill failed.",
    State.OVERDUE: "Its review date has passed.",
    State.SILENT: "It has not run as often as it should.",
    State.DUE: f"Its review is within {DUE_DAYS} days.",
    State.OK: "Nothing calls for a verdict. That is no proof that it works.",
    State.RETIRED: "It was given up, and stays here with its lesson.",
}
