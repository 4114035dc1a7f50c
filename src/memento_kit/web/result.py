"""What an action gives back."""

from collections.abc import Sequence
from typing import NamedTuple

from memento_kit.records.record import Record


class Result(NamedTuple):
    record: Record | None  # None if nothing is left to show.
    remarks: Sequence[str] = ()
