"""Which forms a page offers, by the names of their actions."""

from memento_kit.memory import lifecycle, plans
from memento_kit.records.history import Action
from memento_kit.records.kinds import Kind, Status
from memento_kit.records.record import Record
from memento_kit.records.store import Store

# The steps of a plan that are the user's to take. Claiming is the assistant's.
_PLAN_ACTIONS = {
    Action.APPROVED: "approve-plan",
    Action.ACCEPTED: "accept-plan",
    Action.REOPENED: "send-back",
    Action.ABANDONED: "abandon-plan",
}


def offered_actions(store: Store, record: Record) -> set[str]:
    """For any record but a control, whose forms are its allowed verdicts."""
    if record.status == Status.REMOVED or record.is_read_only:
        return set()
    traits = record.kind.traits
    applies = {"edit": traits.editable, "remove": traits.removable}
    if traits.is_note:
        applies |= {
            "verify": record.standing and bool(record.watches),
            "agree": record.status == Status.PROPOSED,
            "close": record.standing,
            "archive": record.status != Status.ARCHIVED,
            "reopen": lifecycle.can_reopen(record),
        }
    if record.kind is Kind.PLAN:
        steps = plans.allowed_steps(store, record)
        applies |= {action: step in steps for step, action in _PLAN_ACTIONS.items()}
    return {action for action in applies if applies[action]}
