"""Rows from CSV or a Markdown table, wherever the header is and whatever the separator."""

import csv
import io
import re
from collections.abc import Callable, Iterator

from memento_kit.importers.drafts import IMPORT_LIMIT
from memento_kit.records.document import unfenced_lines
from memento_kit.workspace.errors import MementoError

Row = tuple[int, list[str]]  # The line where it starts, and its cells.
_LINES_ABOVE_HEADER = 200


def _markdown_rows(text: str) -> Iterator[Row]:
    for number, line in unfenced_lines(io.StringIO(text, newline=None).read()):
        if "|" not in line:
            yield number, []
        elif not re.fullmatch(r"[|:\s-]+", line):
            cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
            yield (
                number,
                [re.sub("(?i)<br ?/?>", "\n", cell).replace("\\|", "|").strip() for cell in cells],
            )


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(IMPORT_LIMIT)
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=separator != "\t"
    )
    start = 1
    for cells in reader:
        if cells and cells[-1].endswith("\n") and text.count('"') % 2:
            raise MementoError("A quote in this row is never closed.", line=start)
        yield start, [cell.strip() for cell in cells]
        start = reader.line_num + 1


def tables(
    text: str, is_markdown: bool, is_header: Callable[[list[str]], bool]
) -> Iterator[tuple[list[str], Row]]:
    """Each row that has any text, with the header above it."""
    readers = [_markdown_rows(text)] if is_markdown else [_csv_rows(text, mark) for mark in ",;\t|"]
    for rows in readers:
        header, found = None, False
        try:
            for line, cells in rows:
                if is_header(cells):
                    header, found = cells, True
                elif is_markdown and not cells:
                    header = None  # The table has ended, and the next may be about something else.
                elif header and any(cells):
                    yield header, (line, cells)
                elif not (found or is_markdown) and line > _LINES_ABOVE_HEADER:
                    break
        except csv.Error as error:
            raise MementoError(f"This is not valid CSV: {error}.") from None
        if found:
            return
    raise MementoError(
        "No header row was found.",
        hint="It needs columns for the title, the failure criterion and the review date.",
    )
