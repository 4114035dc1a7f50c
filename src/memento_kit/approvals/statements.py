"""Grouping the words and operators of a shell line into simple commands."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from memento_kit.approvals.words import Word

Token = Word | str  # A string is an operator.

REDIRECTS = ("<<<", "&>>", "<<-", "<<", ">>", "&>", ">&", "<&", ">|", "<", ">")
PIPES = ("|&", "|")
OPERATORS = (*REDIRECTS, "&&", "||", *PIPES, ";;&", ";;", ";&", ";", "&", "(", ")")
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "!", "coproc"}


class Redirect(NamedTuple):
    operator: str
    target: Word


class Statement(NamedTuple):
    words: list[Word]
    redirects: list[Redirect]
    ending: str  # The operator after it.


def statements(tokens: Iterable[Token]) -> Iterator[Statement]:
    """The simple commands, in order. One without words may still open or close a subshell."""
    words: list[Word] = []
    redirects: list[Redirect] = []
    redirect = ""
    for token in chain(tokens, [";"]):
        if isinstance(token, Word) and token.text in ("{", "}"):
            token = ";"  # In PowerShell a block may also begin in the middle of a command.
        if isinstance(token, Word):
            if redirect:
                redirects.append(Redirect(redirect, token))
            elif words or token.text not in _KEYWORDS:
                words.append(token)
        elif token not in REDIRECTS:
            if words or redirects or token in ("(", ")"):
                yield Statement(words, redirects, token)
            words, redirects = [], []
        redirect = token if isinstance(token, str) and token in REDIRECTS else ""


def rough_tokens(line: str) -> Iterator[Token]:
    """A line's tokens by its quotes and operators alone. Any text has some.

    This serves for what is not bash, and for a door's own text, which must not cost the grammar.
    """
    if re.fullmatch(r"[\w ./*?:=@+-]*", line):  # Spares compiling the pattern below.
        yield from map(Word, line.split())
        return
    operators = "|".join(map(re.escape, OPERATORS))
    pattern = rf"""(?sx) [\\`]\r?\n | \#[^\n]* | \d+(?=[<>])
        | (?P<operator>{operators}) | (?P<end>[\n`])
        | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\[^\r\n]|[^\s;&|()`<>'"\\])+)"""
    for token in re.finditer(pattern, line):
        if token["word"]:
            yield Word(token["word"])
        elif token["operator"] or token["end"]:
            yield token["operator"] or ";"
