"""Rewriting a heredoc as the here-string that means the same.

The grammar misreads many heredocs: `<<EOF;` and `<<EOF|sh`, two on one line, a line of text that
begins with the marker, and backticks in the text. It reads a quoted word well.
"""

import re

# It stands for `<<<`, which the grammar refuses after another redirect. Bash gives it only numbers.
HERE_STRING = "<&"
_OPENING = r"""(?sx) <<(?P<strips_tabs>-?) [ \t]*
    (?P<marker>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|()<>`'"\\])+)
    (?P<rest_of_line>(?:\\.|[^\n])*) \n?"""
_QUOTING = r"""['"\\]"""


def as_here_string(line: str, start: int) -> str | None:
    """The line with the heredoc whose `<<` is at `start` rewritten. None if it has no marker."""
    opening = re.compile(_OPENING).match(line, start)
    if not opening:
        return None
    marker = re.escape(re.sub(_QUOTING, "", opening["marker"]))
    indent = r"\t*" if opening["strips_tabs"] else ""
    rest = line[opening.end() :]
    # Bash lets `EOF)` close a substitution too. Where it finds no end, the nearest thing to one
    # is taken, so that a slip does not hide the commands after it.
    end = re.search(rf"(?m)^{indent}{marker}(?:\r?$|(?=\)))", rest) or re.search(
        rf"(?m)^[ \t]*{marker}[ \t]*\r?$|\Z", rest
    )
    assert end
    text, after = rest[: end.start()], rest[end.end() :].removeprefix("\n")
    is_literal = re.search(_QUOTING, opening["marker"])
    quoted = _in_single_quotes(text) if is_literal else _in_double_quotes(text)
    return f"{line[:start]}{HERE_STRING}{quoted}{opening['rest_of_line']}\n{after}"


def _in_single_quotes(text: str) -> str:
    return "'" + text.replace("'", "'\"'\"'") + "'"


def _in_double_quotes(text: str) -> str:
    """Quotes that are part of the text are escaped, and those within a substitution are not."""
    pieces = r'(?s)\\.|\$\([^()]*\)|`[^`]*`|"'
    return '"' + re.sub(pieces, lambda piece: r"\"" if piece[0] == '"' else piece[0], text) + '"'
