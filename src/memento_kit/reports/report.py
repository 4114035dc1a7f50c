"""The report on controls, before any format is chosen."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from memento_kit.governance.assessment import NEEDS_ATTENTION, WORST_FIRST, Assessment
from memento_kit.governance.control import VERDICTS
from memento_kit.governance.register import assess_all
from memento_kit.records.history import Event
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.root import open_workspace
from memento_kit.workspace.text import count, one_line
from memento_kit.workspace.yaml_read import as_list


class Row(NamedTuple):
    control: Assessment
    store: Store
    project: str = ""  # Set when the report covers several workspaces.

    @property
    def label(self) -> str:
        return f"{self.project}:{self.control.id}" if self.project else self.control.id


class Report:
    def __init__(self, as_of: date, since: date | None = None, states: Sequence[str] = ()) -> None:
        self.as_of, self.since = as_of, since
        self.states = read_states(states)
        self._owner: str | None = None
        self.everything: list[Row] = []
        self.sources: list[str] = []
        self.problems: list[MementoError] = []
        self.unread: list[MementoError] = []  # Workspaces that could not be opened.

    def add(self, store: Store, owner: str | None = None, project: str = "") -> "Report":
        self._owner = owner
        controls, runs = assess_all(store, self.as_of, owner)
        self.everything += [Row(control, store, project) for control in controls]
        if project:
            self.everything.sort(key=lambda row: row.control.rank)
        self.sources += [f"{project}: {source}" if project else source for source in runs.sources]
        self.problems += runs.problems
        return self

    def add_folders(self, folders: Sequence[Path], owner: str | None = None) -> None:
        """A workspace that cannot be read is noted and passed over, unless it is the only one."""
        names = [folder.resolve().name for folder in folders]
        for folder, name in zip(folders, names, strict=True):
            label = name if names.count(name) == 1 else folder.as_posix()
            try:
                self.add(
                    Store(open_workspace(folder), controls_only=True),
                    owner,
                    label * (len(folders) > 1),
                )
            except (MementoError, OSError) as error:
                if len(folders) == 1:
                    raise
                self.unread.append(MementoError(str(error), path=str(folder)))

    @property
    def rows(self) -> list[Row]:
        return self._flagged(self.states) if self.states else self.everything

    def _flagged(self, states: set[str]) -> list[Row]:
        return [row for row in self.everything if states & {row.control.state, *row.control.flags}]

    def failures(self, fail_on: set[str]) -> list[str]:
        """What trips `--fail-on`. Whatever cannot be read could be hiding any state, so it does."""
        tripped = [row.label for row in self._flagged(fail_on | {"invalid"})]
        return tripped + [error.path for error in self.unread] if fail_on else []

    @property
    def verdicts(self) -> list[tuple[Row, Event]]:
        if not self.since:
            return []
        given = [
            (row, event)
            for row in self.rows
            for event in row.control.control.history
            if event.action in VERDICTS and self.since <= event.at.date() <= self.as_of
        ]
        return sorted(given, key=lambda pair: pair[1].at)

    @property
    def summary(self) -> str:
        states = Counter(row.control.state for row in self.rows)
        parts = ", ".join(f"{states[state]:,} {state}" for state in WORST_FIRST if states[state])
        unread = f" {count(len(self.unread), 'folder')} could not be read." * bool(self.unread)
        return count(len(self.rows), "control") + (f": {parts}." if parts else ".") + unread

    @property
    def visibility(self) -> str:
        if self.sources:
            return f"Runs seen from: {', '.join(self.sources)}."
        controls = (row.control.control for row in self.rows if row.control.state != "retired")
        counted = any(c.terms["fails_when"] or c.terms["expect_run_every"] for c in controls)
        return "No runs are visible: this clone has logged none, and none were synced." * counted

    @property
    def next_step(self) -> str:
        if not self.everything and self._owner:
            return f"no control has the owner {self._owner!r}; `memento report` shows them all."
        if not self.everything:
            return "`memento control add` registers a control."
        worst = self.everything[0].control
        if worst.state in ("invalid", "altered"):
            return f"`memento check` says how to mend {worst.id}."
        if worst.state in NEEDS_ATTENTION:
            return "`memento review` walks through the controls that need a verdict."
        if worst.state == "retired":
            return "`memento control add` registers a control."
        return f"nothing until {worst.review_by}; then run `memento review`."

    def as_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "as_of": self.as_of.isoformat(),
            "controls": [
                row.control.as_json() | ({"project": row.project} if row.project else {})
                for row in self.rows
            ],
            "summary": self.summary,
            "runs_from": self.sources,
            "errors": [{"path": e.path, "message": e.message} for e in self.unread + self.problems],
        }
        if self.since:
            shown["since"] = self.since.isoformat()
            shown["verdicts"] = [{"id": row.label} | event.values for row, event in self.verdicts]
        return shown


def read_states(words: Sequence[str]) -> set[str]:
    return {one_of(state, WORST_FIRST, "state") for word in words for state in as_list(word)}


def timing(one: Assessment) -> str:
    """When the review falls, who owns it, and how often it was put off."""
    control = one.control
    if control.retired:
        day = control.retirement["retired_on"]
        parts = [f"retired on {day}" if day else "retired"]
    else:
        urgency = one.reasons.get("overdue") or one.reasons.get("due")
        parts = [urgency or "", f"review by {one.review_by}" if one.review_by else "no review date"]
        parts.append(f"postponed {count(times, 'time')}" if (times := control.postponed) else "")
    owner = control.text("owner")
    return ", ".join(filter(None, [*parts, owner and f"owner {one_line(owner)}"]))


def details(one: Assessment) -> list[tuple[str, str]]:
    """What a reader needs to judge a control, as labelled lines."""
    control = one.control
    if control.retired:
        retirement = control.retirement
        lines = [("Reason", retirement["reason"]), ("Lesson", retirement["lesson"])]
        lines.append(("Replaced by", retirement["replaced_by"]))
    else:
        told = (flag for flag in one.reasons if flag not in ("overdue", "due"))
        lines = [(flag.capitalize(), one.reasons[flag]) for flag in told]
        lines.append(("File", one.record.path if one.state == "invalid" else ""))
        lines.append(("Fails if", control.terms["failure_criterion"] or ""))
        evidence = (one.run_summary, one.drill_summary, *one.remarks)
        lines.append(("Evidence", "; ".join(filter(None, evidence))))
    return [(label, one_line(text)) for label, text in lines if text]
