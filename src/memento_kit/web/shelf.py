"""What the memory page lists for a query."""

from collections import Counter
from typing import NamedTuple
from urllib.parse import urlencode

from memento_kit.memory.freshness import freshness_of, watching
from memento_kit.records.kinds import KINDS
from memento_kit.records.record import Record
from memento_kit.records.selection import Selection
from memento_kit.records.store import Store
from memento_kit.reports.status import TIERS, kinds_of, standing_counts, tier_counts
from memento_kit.search.find import search

PAGE = 50
MEMORY_KINDS = [kind for kind in KINDS if kind != "control"]
_SHOWN = {
    "standing": Selection(scope="standing"),
    "closed": Selection(scope="closed"),
    "archived": Selection(status="archived"),
    "all": Selection(),
}


class Asked(NamedTuple):
    q: str = ""
    tier: str = ""
    kind: str = ""
    show: str = ""
    area: str = ""
    freshness: str = ""
    page: int = 1

    def turned(self, pages: int) -> str:
        return urlencode(
            {
                key: value
                for key, value in self._replace(page=self.page + pages)._asdict().items()
                if value
            }
        )

    def selection(self) -> Selection:
        kinds = (
            [self.kind]
            if self.kind
            else kinds_of(self.tier)
            if self.tier in TIERS
            else MEMORY_KINDS
        )
        shown = _SHOWN.get(self.show) or _SHOWN["all" if self.q else "standing"]
        return shown._replace(kind=",".join(kinds), area=self.area)


class Shelf(NamedTuple):
    standing: int
    tiers: dict[str, int]
    counts: Counter[str]
    freshness: dict[str, str]
    records: list[tuple[Record, str]]  # Each with a line about it.
    total: int
    has_more: bool


class Watched:
    """The notes that name code, decoded once for as long as no record changes.

    Their freshness is still judged anew for every page, since the code may have changed.
    """

    def __init__(self) -> None:
        self._state: object = None
        self._notes: list[Record] = []

    def freshness(self, store: Store) -> dict[str, str]:
        state = store.rows(
            "SELECT count(*), sum(checksum), (SELECT max(n) FROM records) FROM files"
        )
        if state != self._state:
            self._state, self._notes = state, list(watching(store))
        return {
            path: found.state for path, found in freshness_of(store.workspace, self._notes).items()
        }


def shelf(store: Store, asked: Asked, freshness: dict[str, str]) -> Shelf:
    start, selection = (asked.page - 1) * PAGE, asked.selection()

    def wanted(path: str) -> bool:
        return not asked.freshness or freshness.get(path) == asked.freshness

    if asked.q:
        hits = [
            hit
            for hit in search(store, asked.q, selection, PAGE, by_meaning=False)
            if wanted(hit.record.path)
        ]
        total, records = len(hits), [(hit.record, hit.snippet) for hit in hits[start:]]
    else:
        paths = list(filter(wanted, selection.paths_newest_first(store)))
        total = len(paths)
        records = [
            (r, r.description) for path in paths[start : start + PAGE] for r in store.at(path)
        ]
    kinds = standing_counts(store)
    standing = sum(kinds[kind] for kind in MEMORY_KINDS)
    tiers = tier_counts(store.workspace, kinds)
    return Shelf(
        standing,
        tiers,
        Counter(freshness.values()),
        freshness,
        records,
        total,
        total > start + PAGE,
    )
