"""A cheap test of which words a shell line could hold, which spares most lines the grammar."""

import re

_NO_QUOTES = str.maketrans("", "", "'\"\\")


class WordTest:
    """It may say yes wrongly. It says no only if the line cannot spell the word, however quoted."""

    def __init__(self, line: str) -> None:
        joined = line.replace("\\\r\n", "").replace("\\\n", "").replace("$'", "").replace('$"', "")
        self._text = joined.translate(_NO_QUOTES).lower()
        self._may_hold_anything = _builds_words(line)

    def may_hold(self, *words: str) -> bool:
        """Whether all of these could be words of the line, or parts of its words."""
        return self._may_hold_anything or all(word.lower() in self._text for word in words)

    def may_match(self, pattern: str) -> bool:
        """Whether the line could hold text that this pattern, in lower case, finds."""
        return self._may_hold_anything or bool(re.search(pattern, self._text))


def _builds_words(line: str) -> bool:
    """Whether a word may be put together from character codes, a brace list or printed parts."""
    if "\\" in line and re.search(r"\\[xu0-7]", line):
        return True
    if "{" in line and re.search(r"""\{[^\s{}'",]*,""", line):
        return True
    if "$" not in line and "`" not in line:
        return False
    from memento_kit.approvals.words import variables_in

    is_assigned = any(f"{name}=" in line or f"{name} in" in line for name in variables_in(line))
    return is_assigned or bool(re.search(r"\$\{\w+:?[-=]|(?:\$\(|`)\s*(?:echo|printf)", line))
