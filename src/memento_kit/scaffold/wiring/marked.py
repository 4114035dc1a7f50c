"""Marked lines in a shell script, a TOML file or a YAML file, where `#` starts a comment."""

import re
from textwrap import indent

from memento_kit.workspace.text import newline_of, with_newline


def marked(lines: str, label: str = "") -> str:
    suffix = f" {label}" if label else ""
    return f"# memento:begin{suffix}\n{lines}# memento:end{suffix}\n"


def has_block(text: str, block: str) -> bool:
    return block.partition("\n")[0] in map(str.strip, text.split("\n"))


def with_block(text: str, block: str, at: int | None = None, margin: str = "") -> str:
    """By default at the end. A text with no final line end gets none, so that this can be undone."""
    at, block = len(text) if at is None else at, indent(block, margin)
    if at == len(text) and text and not text.endswith("\n"):
        block = "\n" + block.removesuffix("\n")
    return text[:at] + with_newline(block, newline_of(text)) + text[at:]


def without_block(text: str, block: str) -> str:
    """Unchanged if anyone wrote between the marks, since their lines would go too."""
    lines = r"\r?\n".join(rf"[ \t]*{re.escape(line.strip())}" for line in block.splitlines())
    return re.sub(rf"(?m)^{lines}\r?\n|\r?\n{lines}\Z", "", text, count=1)
