"""The marked block in a file that belongs to the user, such as AGENTS.md."""

import re

from memento_kit.scaffold.changes import Change, kept, rewrite
from memento_kit.scaffold.lock import Entry
from memento_kit.scaffold.merge import added_lines, merge
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import newline_of, with_newline

BEGIN, END = "<!-- memento:begin -->", "<!-- memento:end -->"
_BLOCK = rf"(?ms)(?:^|(?<=\ufeff)){BEGIN}[ \t]*\r?\n(.*?)^{END}[ \t]*(?:\r?\n|\Z)"
# The second form is what git leaves for a symlink on a machine that has none.
_HAS_IMPORT = r"(?m)(?:^\ufeff?|\s)@(?:\./)?AGENTS\.md\b|\AAGENTS\.md\Z"


def find_block(path: str, text: str) -> re.Match[str] | None:
    block = re.search(_BLOCK, text)
    markers = re.findall(rf"(?m)^\ufeff?({BEGIN}|{END})[ \t]*\r?$", text)
    if markers != ([BEGIN, END] if block else []):
        hint = f"Leave one {BEGIN} line and one {END} line, in that order."
        raise MementoError(f"The memento markers in {path} do not pair up.", hint=hint)
    return block


def place_block(
    path: str, text: str | None, entry: Entry | None, new: str
) -> tuple[Change, Entry | None]:
    block = find_block(path, text or "")
    if text and block:
        entry = entry or Entry(new, gap=newline_of(text))
        merged = merge(entry.base or new, block[1], new)
        inner = (
            merged.text if merged.text == block[1] else with_newline(merged.text, newline_of(text))
        )
        after = text[: block.start(1)] + inner + text[block.end(1) :]
        action = "conflict" if merged.conflict else "updated"
        return Change(path, action, text, after), entry._replace(base=new)
    if entry:  # The user took the block out.
        return kept(path, ""), entry._replace(base=new)
    if path != "AGENTS.md" and re.search(_HAS_IMPORT, text or ""):
        return kept(path, ""), None
    own, newline = text or "", newline_of(text or "")
    gap = newline * (1 if own.endswith("\n") else 2) if own.removeprefix("\ufeff") else ""
    after = own + gap + with_newline(f"{BEGIN}\n{new}{END}\n", newline)
    note = "" if text is None else "one marked block added"
    return rewrite(path, text, after, note), Entry(new, created=text is None, gap=gap)


def remove_block(path: str, text: str | None, entry: Entry) -> Change:
    """Lines that the user wrote inside the block stay where it stood."""
    block = find_block(path, text or "")
    if not text or not block:
        return kept(path, "")
    before, theirs = text[: block.start()], added_lines(entry.base or "", block[1])
    rest = theirs + text[block.end() :]
    if entry.gap and not rest:
        gap = with_newline(entry.gap, newline_of(block[0]))
        before = (
            before.removesuffix(gap) if len(gap) > len(newline_of(gap)) else _less_blank(before)
        )
    after = before + rest
    note = "your lines from the block are kept" if theirs else "block taken out" if after else ""
    return rewrite(path, text, None if entry.created and not after else after, note)


def _less_blank(text: str) -> str:
    return re.sub(r"(?<=\n)\r?\n\Z", "", text)
