"""Which files hold written rules, and which of them assistants load at the start of a session."""

import posixpath
import re

from memento_kit.markdown import Passage, passages
from memento_kit.records.document import Document

PROTOCOLS = "memento/protocols"
DIRECTIVES = f"{PROTOCOLS}/CORE_DIRECTIVES.md"
USERS_HEADING = "Project rules"  # The section of the directives that is the project's own.
_ALWAYS_LOADED = (
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".clinerules",
    ".cursorrules",
    ".github/copilot-instructions.md",
    ".windsurfrules",
    DIRECTIVES,
)
_CLAUDE_RULES = ".claude/rules/"
_COPILOT_RULES = ".github/instructions/"
_CURSOR_RULES = ".cursor/rules/"
INSTRUCTION_PATHS = (*_ALWAYS_LOADED, _CLAUDE_RULES, _COPILOT_RULES, _CURSOR_RULES)
_PROSE_SUFFIXES = (".adoc", ".markdown", ".md", ".mdc", ".mdx", ".rst", ".txt")
_PROSE_NAMES = (".clinerules", ".cursorrules", ".windsurfrules", "contributing", "readme")
_NOT_PROSE = r"cmakelists\.txt|.*(?:requirements|constraints).*\.txt"


def holds_prose(path: str) -> bool:
    name = posixpath.basename(path).lower()
    if re.fullmatch(_NOT_PROSE, name):
        return False
    return name in _PROSE_NAMES or name.endswith(_PROSE_SUFFIXES)


def is_loaded_each_session(path: str, text: str) -> bool:
    # Patterns stand in for the YAML parser, which is slow to load and refuses Cursor's bare globs.
    front = Document(text).front
    if path.startswith(_CLAUDE_RULES):
        return not re.search(r"(?m)^paths:", front)
    if path.startswith(_COPILOT_RULES):
        return bool(re.search(r"""(?m)^applyTo: *["']?\*\*(?:/\*)?["']?\s*$""", front))
    if path.startswith(_CURSOR_RULES):
        return bool(re.search(r"(?mi)^alwaysApply: *true\b", front))
    return path in _ALWAYS_LOADED


def body_passages(text: str) -> list[Passage]:
    """The passages below any front matter, by their lines in the whole file."""
    document = Document(text)
    blank_head = "\n" * document.head.count("\n")
    return [passage for passage in passages(blank_head + document.body) if passage.lead]
