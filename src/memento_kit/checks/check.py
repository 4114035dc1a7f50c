"""What is wrong in a workspace as a matter of fact. Nothing here looks at the clock."""

from memento_kit.checks import (
    on_conflicts,
    on_controls,
    on_ignored,
    on_memory,
    on_packs,
    on_pins,
    on_scaffold,
    on_secrets,
    on_sources,
)
from memento_kit.checks.findings import Finding, in_order
from memento_kit.records.index import keeps_index
from memento_kit.records.store import Store

CHECKS = (
    on_memory.unreadable_files,
    on_memory.duplicate_ids,
    on_controls.unsound_controls,
    on_scaffold.unknown_settings,
    on_scaffold.damaged_lock,
    on_scaffold.unpaired_markers,
    on_scaffold.unread_instructions,
    on_ignored.ignored_files,
    on_conflicts.conflicts_outside_records,
    on_conflicts.conflicts_in_unsealed_evidence,
    on_memory.front_matter,
    on_memory.bodies,
    on_secrets.secrets_outside_records,
    on_memory.changed_evidence,
    on_memory.changed_plans,
    on_memory.drifted_index,
    on_pins.too_many_pins,
    on_packs.twice_registered,
    on_packs.edited_notes,
)
# The copy of what is staged holds only our own files.
_OF_THE_WORK_TREE = (
    on_sources.unread_sources,
    on_sources.adrs_passed_over,
    on_sources.lost_successors,
)


def check(store: Store, is_staged_copy: bool = False) -> list[Finding]:
    checks = CHECKS if is_staged_copy else (*CHECKS, *_OF_THE_WORK_TREE)
    return in_order(finding for one_check in checks for finding in one_check(store))


def repair(store: Store) -> None:
    """Mend what can be mended without judgement, which is the generated index."""
    if keeps_index(store.workspace):
        store.start_index()
