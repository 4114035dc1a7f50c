"""What somebody should act on, one line each."""

from memento_kit.governance.register import Register
from memento_kit.memory import plans
from memento_kit.memory.inbox import waiting_paths
from memento_kit.records.store import Store
from memento_kit.workspace.text import count, shorten

_PLAN_WAITS = {
    "draft": "is a draft that waits for the user's approval",
    "approved": "needs the user's approval again",
    "claimed": "is claimed as done, but the user has not accepted it",
}


def controls_in_trouble(register: Register, also_due: bool = False) -> list[str]:
    lines = []
    for one in register.to_review():
        if also_due or one.state != "due":
            why = shorten("; ".join(one.reasons.values()), 160)
            lines.append(f"{one.id} is {one.state}: {shorten(one.record.title, 80)} ({why})")
    return lines


def waiting_for_the_user(store: Store) -> list[str]:
    lines = []
    for plan in plans.waiting(store):
        worries = plans.doubts(store, plan, against_code=False)
        lines.append(
            " ".join(
                [f"{plan.id} {_PLAN_WAITS[plan.status]}: {shorten(plan.title, 80)}.", *worries]
            )
        )
    if proposals := len(waiting_paths(store.workspace)):
        lines.append(f"Waiting for the user in `memento inbox`: {count(proposals, 'proposal')}.")
    if proposed := [decision.id for decision in store.where("status = 'proposed'")]:
        how = "The user agrees with `memento edit ID --status active`, or uses `close --abandon`."
        lines.append(f"Proposed, and not yet agreed: {shorten(', '.join(proposed), 200)}. {how}")
    if broken := sum(record.kind != "control" for record in store.unreadable()):
        lines.append(f"{count(broken, 'file')} of the memory cannot be read: `memento check`.")
    return lines
