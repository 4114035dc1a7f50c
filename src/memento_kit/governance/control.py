"""A control as its file states it, beside what its history recorded."""

from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from memento_kit.governance.terms import GOALPOSTS, read_term
from memento_kit.records.history import Event, events
from memento_kit.records.record import Record
from memento_kit.workspace.clock import stamp
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.yaml_read import as_list, as_text

VERDICTS = ("kept", "postponed", "amended", "retired")
FIRST_PERIOD = "first"
_JUDGED = (*GOALPOSTS, "blocks_on")


class Defect(NamedTuple):
    """One reason why a control cannot be judged."""

    code: str
    key: str
    message: str
    hint: str


class Control:
    def __init__(self, record: Record) -> None:
        self.record, self.id = record, record.id
        self.defects: list[Defect] = []
        self.history: list[Event] = []
        self.recorded: dict[str, Any] = {}
        try:
            self.history = events(record.fields)
        except MementoError as error:
            self.defects.append(Defect("bad-history", "history", error.message, error.hint))
        for event in self.history:
            self.recorded |= event.values
        self.written = record.fields | self._merged_keys()
        self.terms = {key: self._term(key) if key in self.written else None for key in _JUDGED}
        self.terms["status"] = self.terms["status"] or "active"
        self.altered = self._hand_edits()
        self._require("failure_criterion", "missing-criterion", "--failure-criterion TEXT")
        self._require("review_by", "missing-review-date", "--review-by DATE")
        if problem := record.problem:
            self.defects = [Defect("unreadable", "", problem.message, problem.hint)]
            self.altered = {}

    def _merged_keys(self) -> dict[str, Any]:
        """Where both sides of a merge were kept, the history says which side came later."""
        later = {}
        for key, values in self.record.fields.get("_repeats", {}).items():
            if key in self.recorded and as_text(self.recorded[key]) in map(as_text, values):
                later[key] = self.recorded[key]
        return later

    def _term(self, key: str) -> Any:
        try:
            return read_term(key, self.written.get(key))
        except MementoError as error:
            code = "missing-review-date" if key == "review_by" else "bad-term"
            self.defects.append(Defect(code, key, f"{key}: {error.message}", error.hint))
            return None

    def _require(self, key: str, code: str, flag: str) -> None:
        if not self.terms[key] and all(defect.key != key for defect in self.defects):
            hint = f"Run `memento control amend {self.id} {flag} --reason TEXT`."
            self.defects.append(Defect(code, key, f"The control has no {key}.", hint))

    def _hand_edits(self) -> dict[str, Any]:
        """Each goalpost that differs from the history, with the value that the history has."""
        if not self.history:
            return {}
        # Once the terms are on record, a rule that the history never mentions was added by hand.
        complete = "failure_criterion" in self.recorded
        edits = {}
        for key in GOALPOSTS:
            was = self.recorded.get(key)
            if was != self.terms[key] and (complete or key == "status" or key in self.recorded):
                with suppress(MementoError):
                    was = read_term(key, was) or ("active" if key == "status" else None)
                if was != self.terms[key]:
                    edits[key] = was
        return edits

    def text(self, key: str) -> str:
        return as_text(self.written.get(key, ""))

    @property
    def retired(self) -> bool:
        unread = self.record.problem is not None
        return self.terms["status"] == "retired" and "status" not in self.altered and not unread

    @property
    def review_by(self) -> date | None:
        """The earlier of the written and the recorded date, so a hand edit cannot buy time."""
        days = []
        for text in (self.terms["review_by"], self.altered.get("review_by")):
            if text:
                with suppress(ValueError, TypeError):
                    days.append(date.fromisoformat(text))
        return min(days, default=None)

    @property
    def rules(self) -> list[str]:
        """The written rules, and any that were taken out by hand."""
        rules = self.terms["fails_when"] or []
        if "fails_when" in self.altered:
            with suppress(MementoError):
                rules = rules + (read_term("fails_when", self.altered["fails_when"]) or [])
        return list(dict.fromkeys(rules))

    def last(self, *actions: str) -> Event | None:
        return next((event for event in reversed(self.history) if event.action in actions), None)

    @property
    def period(self) -> str:
        """The name of the review period that runs now count towards."""
        event = self.last("kept", "amended")
        return stamp(event.at) if event else FIRST_PERIOD

    @property
    def postponed(self) -> int:
        """How often the present review has been put off."""
        times = 0
        for event in self.history:
            times = 0 if event.action == "kept" else times + (event.action == "postponed")
        return times

    @property
    def retirement(self) -> dict[str, str]:
        """The day, reason, lesson and successor: from the history, or as written by hand."""
        keys = ("reason", "lesson", "replaced_by")
        if event := self.last("retired"):
            return {"retired_on": event.day} | {key: event.text(key) for key in keys}
        return {key: self.text(key) for key in ("retired_on", *keys)}

    @property
    def lives_in(self) -> list[str]:
        return as_list(self.written.get("look_at"))

    def still_in(self, workspace: Workspace) -> list[str]:
        """Those of its places that exist. For `file::part`, the part's last word must be there."""

        def present(place: str) -> bool:
            path, _, part = place.partition("::")
            with suppress(MementoError, OSError):
                return (
                    part.split()[-1].strip('…"') in workspace.read(path)
                    if part.strip()
                    else workspace.holds(path)
                )
            return False

        unwired = self.text("gate") and self.text("gate") not in workspace.config.wired
        return [] if unwired else list(filter(present, self.lives_in))


def what_remains(workspace: Workspace, retired: Control) -> str:
    if gate := retired.text("gate"):
        wired = retired.still_in(workspace)
        rest = (
            f" To take it out of {', '.join(wired)}, drop `{gate}` from `wire` in config.yml and upgrade."
            if wired
            else ""
        )
        return f"It no longer acts.{rest}"
    if places := retired.still_in(workspace):
        return f"It still lives in {', '.join(places)}: take it out there."
    if retired.lives_in:
        return f"Nothing is left at {', '.join(retired.lives_in)}."
    return "Its record names no file, so find the rule or hook itself and take it out."
