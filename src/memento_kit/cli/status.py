"""memento status"""

from memento_kit.cli.options import Json, open_store
from memento_kit.cli.output import say, show_json
from memento_kit.reports import status as reports
from memento_kit.workspace.clock import today
from memento_kit.workspace.config import RUNGS
from memento_kit.workspace.text import count

_LINES_SHOWN = 12


def status(as_json: Json = False) -> None:
    """Show the rung, what is stored, and what needs attention."""
    found = reports.status(open_store(), today())
    if as_json:
        return show_json(found.as_json())
    say(f"{found.name or 'This project'} is at rung {found.rung} ({RUNGS[found.rung]}).\n")
    rows = {"working-context": count(found.tiers["working-context"], "file")}
    for tier in reports.TIERS:
        kinds = ((kind, found.kinds[kind]) for kind in reports.kinds_of(tier))
        rows[tier] = ", ".join(count(n, k, k if k == "evidence" else "") for k, n in kinds if n)
    rows["controls"] = ", ".join(f"{number} {state}" for state, number in found.controls.items())
    rows["notes on code"] = ", ".join(f"{n} {state}" for state, n in found.freshness.items() if n)
    for label, text in rows.items():
        say(f"  {label:<22}{text or 'none'}", hang=24)
    _section("Needs attention:" if found.attention else "Nothing needs attention.", found.attention)
    if found.newer_text:
        say("\nNewer framework text is available: `memento upgrade --dry-run` shows it.")
    if found.next_rung_evidence:
        _section(
            f"The record suggests `memento upgrade --rung {found.rung + 1}`:",
            found.next_rung_evidence,
        )
    elif found.rung + 1 in RUNGS:
        say(f"Nothing in the record calls for rung {found.rung + 1} yet.")
    return None


def _section(heading: str, lines: list[str]) -> None:
    say(f"\n{heading}")
    for line in lines[:_LINES_SHOWN]:
        say(f"  - {line}", hang=4)
    if len(lines) > _LINES_SHOWN:
        say(f"  - and {len(lines) - _LINES_SHOWN} more, listed by --json")
