"""How the standing records spread over the four tiers."""

from memento_kit.memory.context import Context
from memento_kit.records.kinds import ACTIVE_KNOWLEDGE, EVIDENCE_ARCHIVE, INSTITUTIONAL_MEMORY, Kind

CONTEXT_TIER = "working-context"
# The tiers that hold records.
TIERS = {
    "active-knowledge": ACTIVE_KNOWLEDGE,
    "institutional-memory": INSTITUTIONAL_MEMORY,
    "evidence-archive": EVIDENCE_ARCHIVE,
}


def kinds_of(tier: str) -> tuple[Kind, ...]:
    return tuple(kind for kind in Kind if kind.traits.folder.startswith(TIERS[tier]))


def tier_counts(context: Context, kinds: dict[Kind, int]) -> dict[str, int]:
    """The files of the working context, and the records of each other tier."""
    tiers = {tier: sum(kinds[kind] for kind in kinds_of(tier)) for tier in TIERS}
    return {CONTEXT_TIER: len(context.texts)} | tiers
