"""Where a workspace stands."""

from collections import Counter
from datetime import date
from typing import Any, NamedTuple

from memento_kit.governance.gates import Gate
from memento_kit.governance.register import Register, assess_all
from memento_kit.memory.context import Context
from memento_kit.memory.freshness import WORST_FIRST, survey
from memento_kit.memory.tree import Tree
from memento_kit.records.kinds import (
    ACTIVE,
    ARCHIVE,
    INSTITUTIONAL,
    KINDS,
    NOTE_KINDS,
)
from memento_kit.records.record import Record
from memento_kit.records.store import STANDING, Store
from memento_kit.reports.attention import controls_in_trouble, waiting_for_the_user
from memento_kit.reports.check import check
from memento_kit.reports.mismatches import mismatches
from memento_kit.scaffold.lock import read_lock
from memento_kit.scaffold.render import revision
from memento_kit.scaffold.wiring.assistants import wire_assistants
from memento_kit.scaffold.wiring.git_hook import GitHook
from memento_kit.workspace.config import NEWER_HINT, RUNGS
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import count

TIERS = {
    "active-knowledge": ACTIVE,
    "institutional-memory": INSTITUTIONAL,
    "evidence-archive": ARCHIVE,
}
_REPEATED = 2
_ENOUGH_NOTES = 5


class Status(NamedTuple):
    name: str
    rung: int
    tiers: dict[str, int]
    kinds: dict[str, int]
    controls: dict[str, int]
    freshness: dict[str, int]
    attention: list[str]
    newer_text: bool
    next_rung_evidence: list[str]

    def as_json(self) -> dict[str, Any]:
        return self._asdict()


def kinds_of(tier: str) -> list[str]:
    return [kind.name for kind in KINDS.values() if kind.folder.startswith(TIERS[tier])]


def standing_counts(store: Store) -> dict[str, int]:
    found = store.rows(f"SELECT kind, count(*) FROM records WHERE {STANDING} GROUP BY kind")
    return dict.fromkeys(KINDS, 0) | dict(found)


def tier_counts(workspace: Workspace, kinds: dict[str, int]) -> dict[str, int]:
    tiers = {tier: sum(kinds[kind] for kind in kinds_of(tier)) for tier in TIERS}
    return {"working-context": len(Context(workspace).texts)} | tiers


def freshness_counts(store: Store) -> dict[str, int]:
    """Of the standing notes that name some code."""
    return dict.fromkeys(reversed(WORST_FIRST), 0) | Counter(
        found.state for _, found in survey(store)
    )


def status(store: Store, day: date) -> Status:
    workspace = store.workspace
    config, register, kinds = workspace.config, assess_all(store, day), standing_counts(store)
    attention = controls_in_trouble(register, also_due=True) + waiting_for_the_user(store)
    context = Context(workspace)
    attention += mismatches(store, context, context.commits_since(), Tree(workspace))
    freshness = freshness_counts(store)
    if moved := freshness["stale"] + freshness["gone"]:
        attention.append(f"The code moved under {count(moved, 'note')}: `memento list --stale`.")
    if errors := sum(finding.severity == "error" for finding in check(store)):
        attention.append(f"`memento check` finds {count(errors, 'error')}.")
    newer_text, troubles = _scaffold_state(store)
    states = dict(Counter(one.state for one in register.controls))
    evidence = _signs_for_next_rung(store, register) if config.rung + 1 in RUNGS else []
    return Status(
        config.name,
        config.rung,
        tier_counts(workspace, kinds),
        kinds,
        states,
        freshness,
        attention + troubles,
        newer_text,
        evidence,
    )


def _scaffold_state(store: Store) -> tuple[bool, list[str]]:
    try:
        lock = read_lock(store.workspace)
    except MementoError:
        return False, []  # `check` has counted it.
    if not lock:
        return False, ["scaffold.lock is missing: `memento upgrade` says how to get it back."]
    if lock.uninstalled:
        return False, ["Memento is uninstalled here: `memento init` puts it back."]
    if lock.revision > revision():
        return False, [f"This workspace is newer than this memento. {NEWER_HINT}"]
    moved = lock.rung != store.workspace.config.rung
    troubles = [
        "config.yml names another rung than the installed one: run `memento upgrade`."
    ] * moved
    for change in (
        () if moved else wire_assistants(store.workspace, store.workspace.config, dict(lock.wired))
    ):
        troubles.append(f"{change.path} is not wired as config.yml asks: run `memento upgrade`.")
    if store.workspace.config.wired and not store.workspace.config.assistants:
        troubles.append("No assistant is wired: `memento upgrade --set assistants=NAME`.")
    if Gate(store, "commit").acts and (trouble := GitHook(store.workspace).trouble()):
        troubles.append(trouble)
    return lock.revision < revision(), troubles


def _signs_for_next_rung(store: Store, register: Register) -> list[str]:
    # What was known when the project stepped down from the next rung has had its answer.
    step = f"from rung {store.workspace.config.rung + 1} to"
    moves = (
        note
        for note in store.where("kind = 'decision' AND instr(title, ?)", step)
        if note.text("move")
    )
    moved = max((note.date for note in moves), default="")

    def since_then(notes: list[Record], kinds: tuple[str, ...]) -> list[str]:
        return [
            note.id for note in notes if note.kind in kinds and (not moved or note.date > moved)
        ]

    signs = []
    for one in register.controls:
        if one.state != "retired" and one.control.text("enforcement") in ("", "prose"):
            if len(frictions := since_then(store.citing(one.id), ("friction",))) >= _REPEATED:
                signs.append(
                    f"The written rule {one.id} is cited by frictions {', '.join(frictions)}."
                )
            elif one.counts["missed"] >= _REPEATED:
                signs.append(f"The written rule {one.id} was missed {one.counts['missed']} times.")
    if store.workspace.config.rung == 1:
        standing = store.notes()
        notes, frictions = since_then(standing, NOTE_KINDS), since_then(standing, ("friction",))
        if len(frictions) >= _REPEATED or len(notes) >= _ENOUGH_NOTES:
            found = f"{count(len(notes), 'note')} ({count(len(frictions), 'friction')})"
            signs.append(
                f"There are {found}, and rung 1 has no rule to search them or keep them true."
            )
    return signs
