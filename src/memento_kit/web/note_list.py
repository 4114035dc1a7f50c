"""What the memory page lists for a query."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from memento_kit.freshness.judge import Freshness
from memento_kit.records.kinds import Status
from memento_kit.records.newest import newest
from memento_kit.records.record import Outline, Record, readable_date
from memento_kit.records.store import Store
from memento_kit.reports.tiers import TIERS, kinds_of
from memento_kit.search.find import scored, snippet
from memento_kit.web.list_query import ListQuery

PAGE_SIZE = 50
_STATUSES_WITHOUT_BADGE = (Status.ACTIVE, Status.OPEN, Status.FROZEN)


class ListedNote(NamedTuple):
    record: Record
    gist: str  # A line about it.
    freshness: Freshness | None  # None if it names no code.

    @property
    def badges(self) -> list[str]:
        badges = []
        if self.record.status not in _STATUSES_WITHOUT_BADGE:
            badges.append(self.record.status)
        if self.freshness:
            badges.append(self.freshness)
        if self.record.problem:
            badges.append("invalid")
        return badges

    @property
    def date_in_words(self) -> str:
        written = self.record.date
        if not written:
            return "no date"
        return readable_date(written) or f"unclear date “{written}”"


class NoteList(NamedTuple):
    notes: list[ListedNote]  # Those on this page.
    first: int  # The place of the first of them in the whole list, from 1.
    total: int
    # How many records each choice would list, with the query's other filters kept.
    tier_counts: dict[str, int]
    freshness_counts: Counter[Freshness | None]  # None for those that name no code.

    @property
    def last_page(self) -> int:
        return max(math.ceil(self.total / PAGE_SIZE), 1)


def note_list(store: Store, query: ListQuery, states: Mapping[str, Freshness]) -> NoteList:
    """One page of the records that `query` asks for. `states` is by path."""
    if query.q:
        outlines = []
        kinds = store.kinds_at(scored(store, query.q, query.selection(), by_meaning=False))
    else:
        outlines = store.outlines(query.selection())
        kinds = {outline.path: outline.kind for outline in outlines}
    kinds_of_tier = set(query.kinds_of_tier())
    in_tier = [path for path, kind in kinds.items() if kind in kinds_of_tier]

    def with_wanted_freshness(paths: Iterable[str]) -> list[str]:
        if not query.freshness:
            return list(paths)
        return [path for path in paths if states.get(path) == query.freshness]

    def listed(record: Record) -> ListedNote:
        gist = snippet(store, record, query.q) if query.q else record.description
        return ListedNote(record, gist, states.get(record.path))

    wanted = with_wanted_freshness(in_tier)
    start, end = (query.page - 1) * PAGE_SIZE, query.page * PAGE_SIZE
    in_order = wanted if query.q else _newest_paths(store, outlines, set(wanted), end)
    by_kind = Counter(map(kinds.get, with_wanted_freshness(kinds)))
    return NoteList(
        notes=list(map(listed, store.at_paths(in_order[start:end]))),
        first=start + 1,
        total=len(wanted),
        tier_counts={tier: sum(by_kind[kind] for kind in kinds_of(tier)) for tier in TIERS},
        freshness_counts=Counter(map(states.get, in_tier)),
    )


def _newest_paths(store: Store, outlines: list[Outline], among: set[str], limit: int) -> list[str]:
    wanted = [outline for outline in outlines if outline.path in among]
    return [outline.path for outline in newest(store.workspace, wanted, limit)]
