"""Users' text as HTML. Their own HTML stays text, and nothing is loaded from elsewhere."""

import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from memento_kit.records.ids import CITATION, is_id
from memento_kit.records.record import Record


def address(name: str, page: str = "records") -> str:
    return f"/{page}/{quote(name)}"


def web_link(text: str) -> Markup:
    is_web = re.fullmatch(r"(?i)https?://\S+", text)
    return Markup('<a href="{0}" rel="noreferrer">{0}</a>').format(text) if is_web else escape(text)


class Linker:
    def __init__(self, with_id: Callable[[str], list[Record]]) -> None:
        self._with_id = with_id
        self._parser = (
            MarkdownIt("commonmark", {"html": False})
            .enable(["table", "strikethrough"])
            .disable("image")
        )
        self._parser.add_render_rule("text", self._rule("{}"))
        self._parser.add_render_rule("code_inline", self._rule("<code>{}</code>"))

    def link(self, record: Record, page: str = "records") -> str:
        """By id, unless the record has none of ours or shares it."""
        alone = is_id(record.id) and len(self._with_id(record.id)) == 1
        return address(record.id if alone else record.path, page)

    def linked(self, text: str) -> Markup:
        """Plain text, with each id that resolves as a link."""

        def anchor(match: re.Match[str]) -> str:
            found = self._with_id(match[0])
            return (
                Markup('<a href="{}">{}</a>').format(self.link(found[0]), match[0])
                if found
                else match[0]
            )

        return Markup(re.sub(CITATION, anchor, str(escape(text))))

    def markdown(self, text: str) -> Markup:
        return Markup(self._parser.render(text))

    def _rule(self, wrapper: str) -> Callable[..., str]:
        def render(_: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
            edges = (
                tokens[n].type
                for n in range(at, max(at - 20, -1), -1)
                if tokens[n].type.startswith("link_")
            )
            text = tokens[at].content
            return wrapper.format(
                escape(text) if next(edges, "") == "link_open" else self.linked(text)
            )

        return render
