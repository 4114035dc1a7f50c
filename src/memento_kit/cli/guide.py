"""memento guide"""

from typing import Annotated

import typer

from memento_kit.cli.options import Json
from memento_kit.cli.output import on_terminal, remark, show_json, table, verbatim
from memento_kit.reports import guides

Topic = Annotated[
    str | None,
    typer.Argument(help="Leave it out for the list.", autocompletion=lambda: list(guides.guides())),
]


def guide(topic: Topic = None, as_json: Json = False) -> None:
    """Print a guide to adopting and running Memento."""
    if topic is None:
        topics = guides.guides()
        if as_json:
            return show_json([{"topic": name, "summary": topics[name]} for name in topics])
        table(("TOPIC", "ABOUT"), list(topics.items()))
        return remark("Read one with `memento guide TOPIC`.")
    text = guides.guide(topic)
    if as_json:
        return show_json({"topic": topic, "text": text})
    if not on_terminal():
        return verbatim(text)
    from rich.console import Console
    from rich.markdown import Markdown

    return Console().print(Markdown(text))
