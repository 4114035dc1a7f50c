"""Which records a listing or a search is about."""

from typing import Literal, NamedTuple

from memento_kit.records.kinds import kind_named
from memento_kit.records.record import Record
from memento_kit.records.store import STANDING, Store

Scope = Literal["standing", "closed", "all"]
_SCOPES = {"standing": STANDING, "closed": f"NOT {STANDING}", "all": "1"}


class Selection(NamedTuple):
    kind: str | None = None  # Several go with commas between.
    status: str | None = None
    area: str | None = None
    scope: Scope = "all"

    def as_sql(self) -> tuple[str, list[str]]:
        # Asking for a status means that status, standing or not.
        conditions = [_SCOPES["all" if self.status and self.scope == "standing" else self.scope]]
        values: list[str] = []
        if self.kind:
            values += map(kind_named, self.kind.split(","))
            conditions.append(f"kind IN ({', '.join('?' * len(values))})")
        if self.status:
            conditions.append("status = ?")
            values.append(self.status.strip().lower())
        if self.area:
            conditions.append("instr(lower(area) || '/', lower(?)) = 1")
            values.append(self.area.removeprefix("./").rstrip("/") + "/")
        return " AND ".join(conditions), values

    def records(self, store: Store) -> list[Record]:
        condition, values = self.as_sql()
        return store.where(condition, *values)

    def paths_newest_first(self, store: Store) -> list[str]:
        condition, values = self.as_sql()
        sql = f"SELECT path FROM records WHERE {condition} ORDER BY date DESC, length(id) DESC, id DESC"
        return [path for (path,) in store.rows(sql, *values)]


def newest(records: list[Record], limit: int) -> list[Record]:
    """The latest `limit` records, latest first."""
    return sorted(records, key=lambda record: record.date)[::-1][:limit]
