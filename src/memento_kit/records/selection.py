"""Which records a listing or a search is about."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from memento_kit.frontmatter.read import as_list
from memento_kit.records.cache import placeholders
from memento_kit.records.kinds import CLOSED, NOTE_KINDS, Kind, kind_named, status_word

IS_STANDING = "status NOT IN ({})".format(", ".join(f"'{status}'" for status in sorted(CLOSED)))
IS_OURS = "source_file = '' AND pack = ''"


class Scope(StrEnum):
    STANDING = "standing"
    CLOSED = "closed"
    ALL = "all"


class Condition(NamedTuple):
    """A piece of a WHERE clause over the table of records, with the values that it binds."""

    sql: str
    values: tuple[str, ...] = ()


class Selection(NamedTuple):
    """Empty members select everything."""

    kinds: tuple[Kind, ...] = ()
    status: str = ""
    area: str = ""
    scope: Scope = Scope.ALL
    readable_only: bool = False
    ours_only: bool = False  # Without the ADRs that are read in place, and the notes of packs.

    def condition(self) -> Condition:
        parts, values = ["1"], list[str]()
        # Asking for a status means that status, standing or not.
        if self.scope is Scope.STANDING and not self.status:
            parts.append(IS_STANDING)
        if self.scope is Scope.CLOSED:
            parts.append(f"NOT {IS_STANDING}")
        if self.kinds:
            parts.append(f"kind IN ({placeholders(self.kinds)})")
            values += self.kinds
        if self.status:
            parts.append("status = ?")
            values.append(status_word(self.status))
        if self.area:
            parts.append("instr(lower(area) || '/', lower(?)) = 1")
            values.append(self.area.removeprefix("./").rstrip("/") + "/")
        if self.readable_only:
            parts.append("problem = ''")
        if self.ours_only:
            parts.append(IS_OURS)
        return Condition(" AND ".join(parts), tuple(values))


EVERY_RECORD = Selection()
STANDING_NOTES = Selection(NOTE_KINDS, scope=Scope.STANDING)


def kinds_named(words: Iterable[str]) -> tuple[Kind, ...]:
    """The kinds that were typed. One word may hold several, with commas between."""
    return tuple(kind_named(name) for word in words for name in as_list(word))
