"""What waits for the user."""

from typing import NamedTuple

from memento_kit.memory import inbox, plans
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.records.versions import file_version
from memento_kit.web.offers import offered_actions
from memento_kit.web.pages.page import Page


class Evidence(NamedTuple):
    record: Record
    body: str


class WaitingPlan(NamedTuple):
    """A plan, with what the user needs in order to decide on it."""

    record: Record
    body: str
    doubts: list[str]
    evidence: list[Evidence]
    offered: set[str]
    version: str


class WaitingProposal(NamedTuple):
    proposal: inbox.Proposal
    version: str


def waiting(store: Store) -> Page:
    waiting_plans = [
        WaitingPlan(
            plan,
            store.body(plan),
            plans.doubts(store, plan),
            [Evidence(filed, store.body(filed)) for filed in plans.evidence_of(store, plan)],
            offered_actions(store, plan),
            file_version(store, plan),
        )
        for plan in plans.waiting(store)
    ]
    proposals = [
        WaitingProposal(proposal, file_version(store, proposal.record))
        for proposal in inbox.waiting(store.workspace)
    ]
    return Page("waiting.html", "/waiting", {"plans": waiting_plans, "proposals": proposals})
