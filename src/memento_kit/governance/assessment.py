"""Judging one control on one day."""

from contextlib import suppress
from datetime import date
from typing import Any

from memento_kit.governance.control import FIRST_PERIOD, Control
from memento_kit.governance.rules import RUN_OUTCOMES, parse_rule, total_runs
from memento_kit.governance.runs import DRILL_OUTCOMES, OUTCOMES, Tally
from memento_kit.workspace.clock import shift, stamp
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import count

WORST_FIRST = ("invalid", "altered", "failing", "overdue", "silent", "due", "ok", "retired")
NEEDS_ATTENTION = WORST_FIRST[:6]
DUE_DAYS = 14


class Assessment:
    def __init__(self, control: Control, tallies: list[Tally], day: date) -> None:
        self.control, self.record, self.id = control, control.record, control.id
        self.tallies, self.day = tallies, day
        self.review_by = control.review_by
        self.days_left = (self.review_by - day).days if self.review_by else None
        self.counts = dict.fromkeys(OUTCOMES, 0)  # In this review period.
        self.last_run = ""
        self.last_drill: Tally | None = None
        self._count_runs()
        self.reasons: dict[str, str] = {}  # Each flag that applies, and why.
        self.remarks: list[str] = []  # What is worth knowing but is no verdict.
        if not control.retired:
            self._judge()
        self.flags = ["retired"] if control.retired else list(self.reasons)
        self.state = self.flags[0] if self.flags else "ok"

    def _count_runs(self) -> None:
        if not self.tallies:
            return
        until, current = f"{self.day}~", self.control.period  # "~" sorts after any time of day.
        for tally in self.tallies:
            period, day, outcome, number = tally
            if day > until:
                continue
            if outcome in DRILL_OUTCOMES:
                if not self.last_drill or day > self.last_drill[1]:
                    self.last_drill = tally
                continue
            if period == current:
                self.counts[outcome] += number
            if day > self.last_run and outcome in RUN_OUTCOMES:
                self.last_run = day

    def _judge(self) -> None:
        control, left = self.control, self.days_left
        if control.defects:
            self.reasons["invalid"] = " ".join(defect.message for defect in control.defects)
        if control.altered:
            self.reasons["altered"] = f"{', '.join(control.altered)} changed with no history entry"
        if failures := self._failures():
            self.reasons["failing"] = "; ".join(failures)
        if left is not None and left < 0:
            self.reasons["overdue"] = f"{count(-left, 'day')} overdue"
        if silence := self._silence():
            self.reasons["silent"] = silence
        if left is not None and 0 <= left <= DUE_DAYS:
            self.reasons["due"] = f"due in {count(left, 'day')}" if left else "due today"

    def _failures(self) -> list[str]:
        failures: list[str] = []
        for rule in self.control.rules:
            holds, figures = parse_rule(rule).judge(self.counts)
            (failures if holds else self.remarks).append(figures)
        drill = self.last_drill
        # It stands until a drill holds, or the control is kept in spite of it.
        kept = self.control.last("kept")
        if (
            drill
            and drill[2] == "drill-failed"
            and (not kept or stamp(kept.at) <= drill[0] != FIRST_PERIOD)
        ):
            failures.append(f"its drill failed on {drill[1][:10]}")
        return failures

    def _silence(self) -> str:
        control = self.control
        span = control.terms["expect_run_every"] or control.altered.get("expect_run_every")
        if control.text("runs_in").lower() == "ci":
            self.remarks.append("it runs in CI, and those runs are not visible here")
        elif span:
            # A new expectation gets one full span before its silence means anything.
            since = [event.day for event in control.history if "expect_run_every" in event.values]
            start = max(self.last_run, since[0] if since else self.record.date[:10])
            with suppress(MementoError):
                if not start[:4].isdigit() or start < shift(self.day, str(span), -1).isoformat():
                    last = f"last ran on {self.last_run}" if self.last_run else "no run is known"
                    return f"should run every {span}, but {last}"
        return ""

    @property
    def rank(self) -> tuple[int, date]:
        return WORST_FIRST.index(self.state), self.review_by or date.min

    @property
    def run_summary(self) -> str:
        seen = ", ".join([f"{number:,} {name}" for name, number in self.counts.items() if number])
        return f"{count(total_runs(self.counts), 'run')} this period: {seen}" if seen else ""

    @property
    def drill_summary(self) -> str:
        drill = self.last_drill
        return f"last drill {drill[2].removeprefix('drill-')} on {drill[1][:10]}" if drill else ""

    def as_json(self) -> dict[str, Any]:
        control, counts, drill = self.control, self.counts, self.last_drill
        runs = {"total": total_runs(counts)} | {
            key.replace("-", "_"): counts[key] for key in counts
        }
        shown = self.record.as_json() | {
            "state": self.state,
            "flags": self.flags,
            "reasons": self.reasons,
            "remarks": self.remarks,
            "owner": control.text("owner") or None,
            "failure_criterion": control.terms["failure_criterion"],
            "review_by": self.review_by and self.review_by.isoformat(),
            "days_overdue": -(self.days_left or 0) if "overdue" in self.flags else 0,
            "blocks_on": control.terms["blocks_on"] or [],
            "runs": runs,
            "last_run": self.last_run or None,
            "last_drill": drill and {"date": drill[1][:10], "held": drill[2] == "drill-held"},
            "postponed": control.postponed,
        }
        if control.retired:
            shown |= {key: value or None for key, value in control.retirement.items()}
        return shown
