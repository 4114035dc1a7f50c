"""The order of records, newest first.

A record's date names only a day. Within a day, ids that count up give the order within a kind, and
the times of the files give the rest. Records with no readable date come last.
"""

import heapq
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from memento_kit.records.record import Outline, Record, readable_date
from memento_kit.workspace.root import Workspace

R = TypeVar("R", bound=Record | Outline)


def newest(workspace: Workspace, records: Iterable[R], limit: int) -> list[R]:
    """The latest `limit` records, latest first."""
    return list(islice(_newest_first(workspace, records), limit))


def _newest_first(workspace: Workspace, records: Iterable[R]) -> Iterator[R]:
    """Lazy, so that only the files of the records that are shown are looked at."""

    def written_at(record: R) -> float:
        try:
            return os.lstat(os.path.join(workspace.root, record.file)).st_mtime
        except OSError:
            return -math.inf

    by_date = defaultdict(list)
    for record in records:
        by_date[readable_date(record.date)].append(record)
    for date in sorted(by_date, reverse=True):
        # Merging keeps each series in its order, so an edit cannot lift a note above a later id.
        yield from heapq.merge(*_series(by_date[date]), key=written_at, reverse=True)


def _series(records: list[R]) -> list[list[R]]:
    """The records whose ids count up together, highest first. Any other is a series by itself."""
    by_prefix: dict[str, list[R]] = defaultdict(list)
    alone: list[list[R]] = []
    for record in records:
        prefix, _, number = record.id.partition("-")
        if prefix.isupper() and number.isdecimal():
            by_prefix[prefix].append(record)
        else:
            alone.append([record])
    counted = [
        sorted(by_prefix[prefix], key=lambda record: (len(record.id), record.id), reverse=True)
        for prefix in sorted(by_prefix)
    ]
    return [*counted, *sorted(alone, key=lambda series: series[0].path)]
