"""What somebody should act on, one line each."""

from collections.abc import Sequence
from typing import NamedTuple

from memento_kit.governance.assessment import Assessment
from memento_kit.governance.register import Register
from memento_kit.governance.states import NEEDS_VERDICT, State
from memento_kit.memory import plans
from memento_kit.memory.inbox import waiting_paths
from memento_kit.records.kinds import Kind, Status
from memento_kit.records.store import Store
from memento_kit.text import count, listed, one_line, shorten

_FEW = 3


class _Wait(NamedTuple):
    one: str
    many: str


_PLAN_WAITS = {
    Status.DRAFT: _Wait(
        "is a draft that waits for the user's approval", "wait for the user's approval"
    ),
    Status.APPROVED: _Wait("needs the user's approval again", "need the user's approval again"),
    Status.CLAIMED: _Wait(
        "is claimed as done, but the user has not accepted it",
        "are claimed as done, but the user has not accepted them",
    ),
}


def first_few(ids: Sequence[str]) -> str:
    rest = len(ids) - _FEW
    return listed([*ids[:_FEW], f"{rest:,} more"] if rest > 1 else ids)


def _control_line(assessment: Assessment) -> str:
    title = shorten(assessment.record.title, 80)
    why = shorten("; ".join(assessment.reasons.values()), 160)
    return f"{assessment.id} is {assessment.state}: {title} ({why})"


def controls_in_trouble(register: Register, folded: bool = False) -> list[str]:
    """`folded` is for an assistant, which can mend a file but give no verdict."""
    lines = [f"The controls could not all be judged. {problem}" for problem in register.problems]
    for state in NEEDS_VERDICT:
        if folded and state is State.DUE:
            continue
        found = [assessment for assessment in register.assessments if assessment.state is state]
        if folded and len(found) > 1 and not state.traits.needs_repair:
            ids = first_few([assessment.id for assessment in found])
            lines.append(f"{len(found):,} controls are {state}, for the user's review: {ids}.")
        else:
            lines += map(_control_line, found)
    return lines


def plans_sent_back(store: Store) -> list[str]:
    return [
        f"{plan.id} was sent back: {shorten(plan.title, 80)}. Reason: {one_line(reason)}"
        for plan, reason in plans.sent_back(store)
    ]


def _waiting_plans(store: Store, folded: bool) -> list[str]:
    lines = []
    waiting = plans.waiting(store)
    for status, wait in _PLAN_WAITS.items():
        found = [plan for plan in waiting if plan.status == status]
        if folded and len(found) > 1:
            ids = first_few([plan.id for plan in found])
            lines.append(f"{len(found):,} plans {wait.many}: {ids}.")
            continue
        for plan in found:
            sentence = f"{plan.id} {wait.one}: {shorten(plan.title, 80)}."
            lines.append(" ".join([sentence, *plans.doubts(store, plan, against_code=False)]))
    return lines


def waiting_for_the_user(store: Store, folded: bool = False) -> list[str]:
    """`folded` is for an assistant, and gives one line to each sort."""
    lines = _waiting_plans(store, folded)
    if proposals := waiting_paths(store.workspace):
        lines.append(
            f"Waiting for the user in `memento inbox`: {count(len(proposals), 'proposal')}."
        )
    if proposed := [one for one in store.with_status(Status.PROPOSED) if not one.pack]:
        how = "The user agrees with `memento edit ID --status active`, or uses `close --abandon`."
        many = count(len(proposed), "decision")
        line = f"Proposed, and not yet agreed: {many}, {first_few([one.id for one in proposed])}."
        are_all_adrs = all(decision.is_in_place for decision in proposed)
        lines.append(line if folded or are_all_adrs else f"{line} {how}")
    if broken := [record for record in store.unreadable() if record.kind is not Kind.CONTROL]:
        lines.append(f"{count(len(broken), 'file')} of the memory cannot be read: `memento check`.")
    return lines
