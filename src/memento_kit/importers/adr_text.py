"""Finding the title, and labelled values such as the status, wherever a decision record has them."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memento_kit.importers.adr_status import plain
from memento_kit.records.document import Document, unfenced_lines
from memento_kit.workspace.text import one_line
from memento_kit.workspace.yaml_read import as_text

STATUS = r"(?:(?:adr|decision|current) )?(?:status|state|statut|etat"
STATUS += r"|estado|estatus|stato|статус|状态|狀態|ステータス|状態|상태)"
DATE = (
    r"(?:decision |creation )?(?:date|datum|fecha|data|дата|日期|日付|날짜)|created|decided(?: on)?"
)
SUCCESSOR = (
    r"(?:super[sc]eded|replaced) by|remplacee? par|ersetzt durch|(?:reemplazado|substituido) por"
)
_SECTION = r"context\w*|kontext|decision|summary|problem|what|overview"
_SECTION += r"|introduction|background|table of contents"
_NUMBERING = r"(?i)^(?:\[?(?:[a-z]+-)?adr[ #_-]*\d+\]?\s*[-—–:.|]?\s*|\d+\s*[-—–:.]\s+|\d{3,}\s+)"
_HEAD_LINES = 30


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", plain(text)))


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def _cell(row: str, column: int) -> str:
    return "".join(_cells(row)[column : column + 1])


def _dated(row: str, column: int) -> str:
    return " ".join([_cell(row, column), *re.findall(r"\d{4}-\d\d-\d\d", row)[:1]])


class AdrText:
    def __init__(self, text: str) -> None:
        self._document = Document(text)
        self._lines = [
            line.strip() for _, line in unfenced_lines(self._document.body) if line.strip()
        ]

    def _heading(self, number: int) -> str | None:
        line = self._lines[number]
        if match := re.match(r"#{1,6}\s*(.*?)[\s#]*$", line[:500]):
            return match[1]
        underlined = re.fullmatch(r"={3,}|-{3,}", "".join(self._lines[number + 1 : number + 2]))
        return (
            line
            if underlined
            and re.fullmatch(r"[^:|]+", line)
            and (not number or (len(line) < 20 and _is_label(line)))
            else None
        )

    def title(self) -> str:
        at = next((n for n in range(len(self._lines)) if self._heading(n)), None)
        first, named = (
            "" if at is None else self._heading(at) or "",
            as_text(self._document.fields.get("title")),
        )
        is_top = at is not None and not self._lines[at].startswith("##")
        is_section = re.fullmatch(f"{_SECTION}|status|context and problem statement", _bare(first))
        title = first if first and not is_section and (is_top or not named) else named
        title = one_line(re.sub(r"\*\*|\[([^]]*)\]\([^)]*\)", r"\1", title))
        return re.sub(_NUMBERING, "", title) or title

    def has_decision_section(self) -> bool:
        headings = filter(None, map(self._heading, range(len(self._lines))))
        return any(re.match(r"decisi|entscheidung", _bare(heading)) for heading in headings)

    def values(self, label: str) -> Iterator[list[str]]:
        """The lines given for `label`, from each place that gives it, in order."""
        for key, value in self._document.fields.items():
            if re.fullmatch(label, _bare(key)) and as_text(value):
                yield [as_text(value)]
        in_prose = (
            False  # Below the first section, only a heading can give a value: the rest is examples.
        )
        for number, line in enumerate(self._lines):
            heading = self._heading(number)
            in_prose = in_prose or bool(number and heading and re.match(_SECTION, _bare(heading)))
            at_top = number < _HEAD_LINES and not in_prose
            if "|" in line and at_top:
                yield from self._in_table(label, number)
            if re.fullmatch(label, _bare(line)) and not re.search(
                r"\d|\|", line.lstrip("#. 0123456789")
            ):
                if heading is not None or at_top:
                    yield self._section(number, whole=heading is not None)
            elif heading is not None or at_top:
                for part in re.split(
                    r" [|·•] (?=[^|:]+:)|<br ?/?>|\s(?=\*\*[^*]+(?::\*\*|\*\*:))", line
                ):
                    name, colon, value = part.replace("：", ":").partition(":")
                    if colon and re.fullmatch(label, _bare(name)) and value.strip("*_ |"):
                        yield [value]
                if at_top and (badge := re.search(rf"(?i)/badge/(?:{label})-([a-z]+)", line)):
                    yield [badge[1]]

    def _section(self, number: int, whole: bool) -> list[str]:
        following = range(number + 1, min(number + (12 if whole else 2), len(self._lines)))
        return [self._lines[n] for n in takewhile(lambda n: self._heading(n) is None, following)]

    def _in_table(self, label: str, number: int) -> Iterator[list[str]]:
        cells, below = _cells(self._lines[number]), self._lines[number + 1 : number + 3]
        is_header = len(below) == 2 and re.fullmatch(r"[|:\s-]+", below[0])
        for column, cell in enumerate(cells):
            if re.fullmatch(label, _bare(cell)):
                across = is_header and (len(cells) != 2 or column or _is_label(cells[1]))
                if across:
                    rows = takewhile(
                        lambda line: "|" in line, self._lines[number + 2 : number + 30]
                    )
                    yield [
                        _dated(row, column) if label == STATUS else _cell(row, column)
                        for row in rows
                    ]
                elif not column:
                    yield [" | ".join(cells[1:])]


def _is_label(text: str) -> bool:
    return bool(re.fullmatch(f"{STATUS}|{DATE}|{_SECTION}|authors?|deciders?|owner", _bare(text)))
