"""The tokens of a shell line, by ast-grep's bash grammar.

The tree says what is a word, an operator, a substitution or mere data. Where a word or a command
ends is taken from the text between its nodes, because the tree gets that wrong without marking an
error: it gives the `-f` of `git push >log -f` to the redirect, and can join two lines into one.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ast_grep_py import SgNode, SgRoot

from memento_kit.approvals.heredocs import as_here_string
from memento_kit.approvals.statements import OPERATORS, Token, rough_tokens
from memento_kit.approvals.words import SUBSTITUTION, Word

_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_WORDS = {
    *("string", "array", "brace_expression"),
    *("simple_expansion", "expansion", "arithmetic_expansion", *_SUBSTITUTIONS),
}
_SKIPPED = {"comment", "file_descriptor"}


@lru_cache(maxsize=32)  # The doors and the controls ask about the same line.
def readings(line: str) -> list[list[Token]]:
    """The line's tokens. If the grammar finds fault with it, a rough reading comes first."""
    line = line.replace(SUBSTITUTION, "").encode(errors="surrogatepass").decode(errors="replace")
    root = SgRoot(line, "bash").root()
    while rewritten := _without_first_heredoc(root, line):
        line = rewritten
        root = SgRoot(line, "bash").root()
    tokens = _tokens(root, line)
    return [list(rough_tokens(line)), tokens] if _has_fault(root) else [tokens]


def _has_fault(root: SgNode) -> bool:
    """Whether the grammar could not place some text, or made up an empty node to close something."""
    return bool(root.find(any=[{"kind": "ERROR"}, {"regex": "^$"}]))


def _without_first_heredoc(root: SgNode, line: str) -> str | None:
    marker = root.find(kind="heredoc_start")
    start = line.rfind("<<", 0, marker.range().start.index) if marker else -1
    return as_here_string(line, start) if start >= 0 else None


def _tokens(root: SgNode, line: str) -> list[Token]:
    tokens: list[Token] = []
    position = 0
    for piece in _pieces(root):
        if not isinstance(piece, SgNode):
            tokens.append(piece)
            continue
        span = piece.range()
        # A node may begin with the space or the line break before it.
        start = span.end.index - len(piece.text().lstrip())
        gap = re.sub(r"\\\r?\n", "", line[position:start])
        position = span.end.index
        if "\n" in gap:
            tokens.append(";")
        if piece.kind() in OPERATORS:
            tokens.append(piece.kind())
        elif piece.kind() not in _SKIPPED:
            word = _word(piece)
            if not gap and tokens and isinstance(last := tokens[-1], Word):
                tokens[-1] = Word(last.text + word.text, last.scripts + word.scripts)
            else:
                tokens.append(word)
    return tokens


def _pieces(root: SgNode) -> Iterator[SgNode | Token]:
    """The nodes that are operators or parts of words, in order, with tokens that stand for others."""
    waiting: list[SgNode | Token] = [root]  # A long chain of `&&` is too deep for recursion.
    while waiting:
        node = waiting.pop()
        if not isinstance(node, SgNode):
            yield node
        elif node.kind() not in _WORDS and not node.is_leaf():
            waiting += reversed(_parts(node))
        elif node.text().strip():
            yield node


def _parts(node: SgNode) -> list[SgNode | Token]:
    """A node's children, without those that look like commands and are not."""
    kind, children = node.kind(), node.children()
    kinds = [child.kind() for child in children]
    if kind == "test_command" or kinds[0] == "((":
        return _as_data(node)
    if kind == "case_item" and ")" in kinds:
        return [";", *children[kinds.index(")") + 1 :]]
    if kind == "c_style_for_statement":
        return [";", children[-1]]
    if kind == "function_definition":
        return ["(", children[-1], ")"]  # Taken to be called, but a `cd` in it is not followed.
    return [*children]


def _as_data(node: SgNode) -> list[SgNode | Token]:
    """A command that does nothing but run the node's substitutions."""
    return [";", Word(":"), _word(node), ";"]


def _word(node: SgNode) -> Word:
    """The node's text, with its substitutions taken out."""
    rest, text = node.text().lstrip(), ""
    position = node.range().end.index - len(rest)
    scripts: list[str] = []
    for substitution in _substitutions(node):
        typed, end = substitution.text().lstrip(), substitution.range().end.index
        before = rest[: end - len(typed) - position]
        rest, position = rest[end - position :], end
        if typed.startswith(("`", "$`")):  # The grammar takes `a` `b` for one substitution.
            inner = re.findall(r"(?s)`((?:[^`\\]|\\.)*)`", typed)
            scripts += [script.replace("\\`", "`") for script in inner]
            text += before + SUBSTITUTION * len(inner)
        else:
            scripts.append(typed[2:].removesuffix(")"))
            text += before + SUBSTITUTION
    return Word(text + rest, tuple(scripts))


def _substitutions(node: SgNode) -> Iterator[SgNode]:
    """The outermost ones, in order."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if node.kind() in _SUBSTITUTIONS:
            yield node
        else:
            waiting += reversed(node.children())
