"""A Markdown file with optional front matter, and surgical edits to it."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import line_at, newline_of, with_newline
from memento_kit.workspace.yaml_read import Loaded, load_mapping

_OPENING = re.compile(r"\ufeff?\s*?^-{3}[ \t]*\r?\n|\ufeff-{3}[ \t]*\r?\n", re.M)
_CLOSING = re.compile(r"^(?:-{3}|\.{3})[ \t]*(?:\r?\n|\Z)", re.M)
# Prettier rewrites list markers, emphasis and fences, except between these.
_HANDS_OFF = ("<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->")


class Document:
    """`text` is always `opening + front + closing + body`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.opening = "\ufeff" if text.startswith("\ufeff") else ""
        self.front = self.closing = ""
        opening = _OPENING.match(text)
        closing = opening and _CLOSING.search(text, opening.end())
        self._unclosed = bool(opening and not closing and re.match(r"\w+:", text[opening.end() :]))
        if opening and closing:
            self.opening, self.closing = opening[0], closing[0]
            self.front = text[opening.end() : closing.start()]
        self.head = self.opening + self.front + self.closing
        self.body = text[len(self.head) :]

    @classmethod
    def new(cls, fields: Mapping[str, Any], body: str) -> "Document":
        from memento_kit.workspace.yaml_write import dump_mapping

        return cls(f"---\n{dump_mapping(fields)}---\n{_ended(body)}")

    @cached_property
    def loaded(self) -> Loaded:
        if self.text.startswith(("---\r", "\ufeff---\r")) and "\n" not in self.text:
            return Loaded(
                {},
                {},
                {},
                MementoError("The lines end in CR alone.", hint="Save it with LF or CRLF."),
            )
        if self._unclosed:
            hint = "Add a line with `---` after the last key."
            error = MementoError("The front matter is never closed.", hint=hint, line=1)
            return Loaded({}, {}, {}, error)
        return load_mapping(self.front, line_at(self.opening, len(self.opening)))

    @cached_property
    def fields(self) -> dict[str, Any]:
        fields = dict(self.loaded.values)
        if histories := self.loaded.repeats.get("history"):
            lists = (items if isinstance(items, list) else [items] for items in histories if items)
            fields["history"] = [entry for items in lists for entry in items]
        return fields

    @property
    def newline(self) -> str:
        return newline_of(self.head if self.closing else self.text)

    def with_fields(self, changes: Mapping[str, Any]) -> "Document":
        """None takes a key out."""
        from memento_kit.workspace.yaml_write import set_keys

        return self._with_front(set_keys(self.front, changes, self.newline))

    def with_items(self, key: str, items: list[Any]) -> "Document":
        from memento_kit.workspace.yaml_write import append_items

        old = self.fields.get(key) or []
        old = old if isinstance(old, list) else [old]
        return self._with_front(append_items(self.front, key, old, items, self.newline))

    def with_body(self, body: str) -> "Document":
        document = self._with_front(self.front) if _OPENING.match(body) else self
        head = document.head + (self.newline if document.closing[-1:] in ("-", ".") else "")
        return Document(head + _ended(body))

    def with_paragraph(self, paragraph: str) -> "Document":
        gap = self.newline * (1 if self.body.endswith("\n") else 2) if self.body else ""
        return self.with_body(self.body + gap + with_newline(_ended(paragraph), self.newline))

    def _with_front(self, front: str) -> "Document":
        fence = "" if self.closing else f"---{self.newline}"
        return Document(self.opening + fence + front + (self.closing or fence) + self.body)


def _ended(body: str) -> str:
    return body if not body or body.endswith("\n") else body + newline_of(body)


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text.rstrip()}\n{fence}\n"


def frozen(body: str) -> str:
    """`body` wrapped so that a formatter leaves it alone."""
    # An open fence or comment would swallow the end mark, and one in the text would come too soon.
    if _HANDS_OFF[1] in body or ends_open(body):
        body = fenced(body)
    return f"\n{_HANDS_OFF[0]}\n\n{_ended(body)}\n{_HANDS_OFF[1]}\n"


def thawed(body: str) -> str:
    start, end = _HANDS_OFF
    if not (body.lstrip().startswith(start) and body.rstrip().endswith(end)):
        return body
    return re.sub(
        r"\A(?:[ \t]*\r?\n){1,2}|(?<=\n)[ \t]*\r?\n\Z", "", body.strip()[len(start) : -len(end)]
    )


def unfenced_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line outside code fences and HTML comments, with its number."""
    fence, in_comment = "", False
    for number, line in enumerate(text.split("\n"), 1):
        bare = line.strip()
        if fence:
            fence = "" if bare.startswith(fence) and not bare.strip(fence[0]) else fence
        elif in_comment or bare.startswith("<!--"):
            in_comment = "-->" not in bare
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            fence = bare[: len(bare) - len(bare.lstrip(bare[0]))]
        else:
            yield number, line.rstrip()


def ends_open(text: str) -> bool:
    """Whether a code fence or a comment is never closed."""
    return "\0" not in dict(unfenced_lines(text + "\n\0")).values()


def heading_and_prose(body: str) -> tuple[str, str]:
    """The first heading and the first line of prose, which stand in for missing keys."""
    heading = prose = ""
    for _, line in unfenced_lines(body):
        if match := re.match(r" {0,3}#{1,6}\s+(.*)", line):
            heading = heading or match[1].removesuffix(" " + "#" * line.index(" ")).strip()
        elif prose and not heading and line and not line.strip("="):
            heading, prose = prose, ""
        elif not prose and re.search(r"\w", line) and not line.lstrip().startswith(("|", "![")):
            prose = line.strip()
        if heading and prose:
            break
    return heading, prose
