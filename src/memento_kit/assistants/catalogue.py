"""One entry for each assistant that memento can set up."""

from pathlib import Path
from typing import NamedTuple


class Assistant(NamedTuple):
    label: str
    signs: tuple[str, ...]  # Paths that show a repository already uses it.


ASSISTANTS = {
    "claude": Assistant("Claude Code", ("CLAUDE.md", ".claude")),
    "codex": Assistant("Codex", (".codex",)),
    "cursor": Assistant("Cursor", (".cursor", ".cursorrules")),
    "gemini": Assistant("Gemini CLI", ("GEMINI.md", ".gemini")),
    "copilot": Assistant(
        "Copilot", (".github/copilot-instructions.md", ".github/instructions", ".github/hooks")
    ),
}


def assistants_in_use(root: Path) -> tuple[str, ...]:
    def seen(sign: str) -> bool:
        return (root / sign).exists() or (root / sign).is_symlink()

    return tuple(name for name, entry in ASSISTANTS.items() if any(map(seen, entry.signs)))
