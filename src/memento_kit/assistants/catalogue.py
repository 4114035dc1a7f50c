"""One entry for each assistant that memento can set up."""

from pathlib import Path
from typing import Literal, NamedTuple


class Event(NamedTuple):
    name: str
    matcher: str = ""


class Assistant(NamedTuple):
    label: str
    signs: tuple[str, ...]  # Paths that show a repository already uses it.
    hooks_file: str
    layout: Literal["nested", "cursor", "copilot"]
    events: dict[str, Event]  # By the name of our gate. What is absent, it cannot do.
    can_ask: bool
    mcp_file: str
    timeout: int = 10


ASSISTANTS = {
    "claude": Assistant(
        label="Claude Code",
        signs=("CLAUDE.md", ".claude"),
        hooks_file=".claude/settings.json",
        layout="nested",
        events={
            "brief": Event("SessionStart"),
            "doors": Event("PreToolUse", "Bash|PowerShell"),
            "notes": Event("PreToolUse", "Read|Edit|Write|MultiEdit|NotebookEdit"),
            "handover": Event("PreCompact", "manual"),
        },
        can_ask=True,
        mcp_file=".mcp.json",
    ),
    "codex": Assistant(
        label="Codex",
        signs=(".codex",),
        hooks_file=".codex/hooks.json",
        layout="nested",
        events={
            "brief": Event("SessionStart"),
            "doors": Event("PreToolUse", "Bash"),
            "notes": Event("PreToolUse", "apply_patch"),
            "handover": Event("PreCompact"),
        },
        can_ask=False,  # Its schema admits `ask`, but the command would then simply run.
        mcp_file=".codex/config.toml",
    ),
    "cursor": Assistant(
        label="Cursor",
        signs=(".cursor", ".cursorrules"),
        hooks_file=".cursor/hooks.json",
        layout="cursor",
        events={
            "brief": Event("sessionStart"),
            "doors": Event("beforeShellExecution"),
            "notes": Event("postToolUse", "Read|Write"),
            "handover": Event("preCompact"),
        },
        can_ask=True,
        mcp_file=".cursor/mcp.json",
    ),
    "gemini": Assistant(
        label="Gemini CLI",
        signs=("GEMINI.md", ".gemini"),
        hooks_file=".gemini/settings.json",
        layout="nested",
        events={
            "brief": Event("SessionStart"),
            "doors": Event("BeforeTool", "run_shell_command"),
            "notes": Event("AfterTool", "read_file|write_file|replace"),
            "handover": Event("PreCompress"),
        },
        can_ask=False,  # Its `ask` is undocumented.
        mcp_file=".gemini/settings.json",
        timeout=10_000,  # Milliseconds.
    ),
    "copilot": Assistant(
        label="Copilot",
        signs=(".github/copilot-instructions.md", ".github/instructions", ".github/hooks"),
        hooks_file=".github/hooks/memento.json",
        layout="copilot",
        events={
            "brief": Event("sessionStart"),
            "doors": Event("preToolUse", "bash|powershell"),
            "notes": Event("postToolUse", "view|edit|create"),
        },
        can_ask=True,  # The cloud agent turns a question into a denial by itself.
        mcp_file=".mcp.json",
    ),
}


def assistants_in_use(root: Path) -> tuple[str, ...]:
    def seen(sign: str) -> bool:
        return (root / sign).exists() or (root / sign).is_symlink()

    return tuple(name for name, entry in ASSISTANTS.items() if any(map(seen, entry.signs)))
