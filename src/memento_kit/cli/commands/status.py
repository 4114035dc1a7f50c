"""memento status"""

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.assistants.dialects import Gate
from memento_kit.cli.options import Json, open_store
from memento_kit.cli.output import say, show_json
from memento_kit.reports.hook_runs import HookRuns
from memento_kit.reports.status import WorkspaceStatus, workspace_status
from memento_kit.reports.tiers import CONTEXT_TIER, TIERS, kinds_of
from memento_kit.text import count
from memento_kit.workspace.clock import parse_moment, today
from memento_kit.workspace.config import RUNGS

_LINES_SHOWN = 12


def status(as_json: Json = False) -> None:
    """Show the rung, what is stored, and what needs attention."""
    found = workspace_status(open_store(), today())
    if as_json:
        hooks = {name: runs._asdict() for name, runs in found.hooks.items()}
        show_json(found._asdict() | {"hooks": hooks})
        return
    name = found.name or "This project"
    if found.rung is None:
        say(f"{name} is at no rung: memento is uninstalled, and only the memory is left.\n")
    else:
        say(f"{name} is at rung {found.rung} ({RUNGS[found.rung]}).\n")
    for label, parts in _counts(found).items():
        say(f"  {label:<22}{', '.join(parts) or 'none'}", hang=24)
    _section("Needs attention:" if found.attention else "Nothing needs attention.", found.attention)
    if found.newer_text:
        say("\nNewer framework text is available: `memento upgrade --dry-run` shows it.")
    if found.rung is None:
        return
    next_rung = found.rung + 1
    if found.next_rung_evidence:
        _section(
            f"The record suggests `memento upgrade --rung {next_rung}`:", found.next_rung_evidence
        )
    elif next_rung in RUNGS:
        say(f"Nothing in the record calls for rung {next_rung} yet.")


def _counts(found: WorkspaceStatus) -> dict[str, list[str]]:
    rows = {CONTEXT_TIER: [count(found.tiers[CONTEXT_TIER], "file")]}
    for tier in TIERS:
        present = [kind for kind in kinds_of(tier) if found.kinds[kind]]
        rows[tier] = [count(found.kinds[kind], kind, kind.plural) for kind in present]
    rows["controls"] = [f"{number} {state}" for state, number in found.controls.items()]
    rows["notes on code"] = [
        f"{number} {state}" for state, number in found.freshness.items() if number
    ]
    if found.packs:
        rows["packs"] = [f"{name} at {pack['commit'][:12]}" for name, pack in found.packs.items()]
    for name, runs in found.hooks.items():
        rows[f"{ASSISTANTS[name].label} hooks"] = _when_they_ran(runs)
    return rows


def _when_they_ran(runs: HookRuns) -> list[str]:
    if not runs.last_ran:
        return ["never ran in this clone"]
    parts = [f"last ran {parse_moment(runs.last_ran).astimezone():%Y-%m-%d %H:%M}"]
    if Gate.DOORS in runs.gates and not runs.gates[Gate.DOORS]:
        parts.append("but the doors hook never has")
    return parts


def _section(heading: str, lines: list[str]) -> None:
    say(f"\n{heading}")
    for line in lines[:_LINES_SHOWN]:
        say(f"  - {line}", hang=4)
    if len(lines) > _LINES_SHOWN:
        say(f"  - and {len(lines) - _LINES_SHOWN} more, listed by --json")
