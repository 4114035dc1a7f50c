"""The error messages that a text quotes.

Patterns stand in for the Markdown parser, which takes longer to load than a hook may run.
"""

import re
from collections.abc import Iterator

_MOST_CHARACTERS = 100_000
_MOST_LINES_OF_ONE_MESSAGE = 3
_BLOCK = (
    r"(?m)^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n(?P<fenced>(?s:.*?))(?:^[ \t]*(?P=fence)|\Z)"
    r"|(?P<blockquote>(?:^[ \t]*>.*\n?)+)"
)
# One pattern, so that the outermost marks win, and a name in quotes stays part of its message.
_IN_A_SENTENCE = (
    r"(?s)(?<!`)(`{1,3})(?!`)(?P<code>.{1,600}?)(?<!`)\1(?!`)"
    r'|(?<!\w)"(?=\S)(?P<double>.{1,600}?)(?<=\S)"(?!\w)'
    r"|(?<!\w)'(?=\S)(?P<single>.{1,600}?)(?<=\S)'(?!\w)"
    r"|“(?P<curly>.{1,600}?)”"
    r"|‘(?P<curly_single>.{1,600}?)’(?!\w)"
)
_SIGN_OF_FAILURE = (
    r"(?:Error|Exception)\b(?![(.])|\bE(?:ADDR|CONN|ACCES|NO|MFILE|PERM|PIPE|RESOLVE|TIMED)[A-Z]*\b"
    r"|(?i:(?<![\w./-])(?:"
    r"error|err!|exception|fatal|fail(?:ed|ure)|panic(?:ked)?|abort(?:ed|ing)|crashed|killed|"
    r"cannot|(?:can|couldn|doesn|didn|isn|won)['’]t|(?:could|does|did|is|was|has) not|unable|"
    r"not (?:found|allowed|supported|permitted|defined|available|installed|recognized|an?)|"
    r"no (?:such|module|space|matching)|denied|refused|rejected|forbidden|unauthorized|"
    r"invalid|illegal|unexpected(?:ly)?|unknown|unrecognized|unsupported|unresolved|undefined|"
    r"missing|mismatch(?:ed)?|malformed|corrupt(?:ed)?|conflict|violates|deadlock|locked|expired|"
    r"exceeded|exhausted|overflow|timed out|too (?:many|long|large)|out of (?:memory|range|bounds)|"
    r"already (?:exists|in use|allocated)|reset by peer|hang up"
    r")(?![\w/(=-]|\.\w))"
)
_PROGRAMS = (
    "cargo|cat|cd|curl|docker|echo|gcc|git|go|grep|java|kubectl|make|memento|node|npm|npx|pip|pnpm|"
    "pytest|python3?|rg|rm|sudo|uv|yarn"
)
# What may hold a sign of failure and report none.
_NO_MESSAGE = (
    rf"(?:[$%>]|(?:{_PROGRAMS})(?! (?:ERR|error))|\./\S*[^\s:]) "  # A command.
    r"|(?:raise|throw|except|catch|if|return|import|from|class|def|let|const|assert)\b"  # Code.
    r"|[\w.!]+\(.*\);?$|[\w.]+ = |[^:]*[{;]$|[#}]|//|\d* *\|"
    r'|at \S+ ?\(|File "'  # A frame of a stack.
    r"|(?i:(?:\S+: |= |npm )?(?:\w*warning|warn|note|hint|help)\b)"
)


def quoted_errors(text: str) -> Iterator[str]:
    """The errors in code fences, blockquotes, code spans and quotation marks."""
    text = text[:_MOST_CHARACTERS].replace("\r\n", "\n")
    if not re.search("[`~>\"'“‘]", text):
        return
    for block in re.finditer(_BLOCK, text):
        quoted = re.sub(r"(?m)^[ \t>]+", "", block["blockquote"] or "")
        yield from error_lines(block["fenced"] or quoted)
    for paragraph in re.split(r"\n[ \t]*\n", re.sub(_BLOCK, "\n\n", text)):
        for match in re.finditer(_IN_A_SENTENCE, paragraph):
            quoted = "".join(filter(None, match.groupdict().values())).strip()
            if _looks_like_an_error(quoted):
                yield quoted


def error_lines(output: str) -> list[str]:
    """The lines of some output that report an error, and all of it if it may be one, wrapped."""
    # pytest puts an E before each line of an error.
    lines = [re.sub(r"^E\s+", "", line.strip()) for line in output.strip().split("\n")]
    if 1 < len(lines) <= _MOST_LINES_OF_ONE_MESSAGE:
        lines.append(" ".join(lines))
    return list(filter(_looks_like_an_error, lines))


def _looks_like_an_error(text: str) -> bool:
    is_one_word = len(text.split()) < 2  # A name or a path.
    if is_one_word or re.match(_NO_MESSAGE, text):
        return False
    return bool(re.search(_SIGN_OF_FAILURE, text))
