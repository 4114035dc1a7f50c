"""Failure criteria that a machine can judge, such as `block_rate < 1% after 50 runs`."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.text import count

RUN_OUTCOMES = ("passed", "blocked", "error")
_COUNTED = {
    "block_rate": "blocked",
    "error_rate": "error",
    "misses": "missed",
    "false_alarms": "false-alarm",
}
_RULE = r"(?ia)([\w-]+)\s*([<>])\s*(\d*\.?\d+)\s*(%?)(?:\s+after\s+(\d{1,9})\s+runs?)?"
_HINT = "Write METRIC <|> NUMBER[%] [after N runs], as in 'block_rate < 1% after 50 runs'."


def total_runs(counts: Mapping[str, int]) -> int:
    return sum([counts[outcome] for outcome in RUN_OUTCOMES])


class Rule(NamedTuple):
    metric: str
    sign: str
    number: str
    unit: str
    after: int

    def __str__(self) -> str:
        after = f" after {self.after} runs" if self.after else ""
        return f"{self.metric} {self.sign} {self.number}{self.unit}{after}"

    @property
    def is_rate(self) -> bool:
        return bool(self.unit) or self.metric.endswith("_rate")

    def judge(self, counts: Mapping[str, int]) -> tuple[bool | None, str]:
        """Whether the rule holds (None if it is too early to say), and the figures."""
        runs, seen = total_runs(counts), counts.get(_COUNTED[self.metric], 0)
        # A miss is evidence even for a written rule that never runs.
        needed = self.after or (0 if seen and not self.is_rate else 1)
        if runs < needed:
            return None, f"not enough evidence for {self}: {count(runs, 'run')} so far"
        value = seen * (100 if self.unit else 1) / runs if self.is_rate else seen
        holds = value < float(self.number) if self.sign == "<" else value > float(self.number)
        what = _COUNTED[self.metric]
        counted = (
            count(seen, what.replace("-", " "))
            if what in ("error", "false-alarm")
            else f"{seen:,} {what}"
        )
        figures = f"{counted} in {count(runs, 'run')}"
        share = f" ({seen / runs:.1%})" if self.is_rate else ""
        return holds, f"{self} {'holds' if holds else 'does not hold'}: {figures}{share}"


@cache
def parse_rule(text: str) -> Rule:
    if not (match := re.fullmatch(_RULE, text.strip())):
        raise MementoError(f"{text!r} is not a rule that memento can judge.", hint=_HINT)
    metric = one_of(match[1].replace("-", "_"), _COUNTED, "metric")
    rule = Rule(metric, match[2], match[3], match[4], int(match[5] or 0))
    share, ceiling = float(rule.number), 100 if rule.unit else 1
    never = (rule.sign == "<" and not share) or (rule.sign == ">" and share == ceiling)
    if rule.metric.endswith("_rate") and (share > ceiling or never):
        hint = "A rate lies between 0% and 100%. Without the % sign, it lies between 0 and 1."
        raise MementoError(f"{text!r} would always give the same answer.", hint=hint)
    return rule
