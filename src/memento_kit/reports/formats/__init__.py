"""The report as a file for other programs. Each format is one module with a `render`."""

from importlib import import_module

from memento_kit.reports.report import Report

_MODULES = {
    "markdown": "minutes",
    "csv": "sheet",
    "ics": "calendar",
    "github": "github",
    "html": "page",
}
FORMATS = tuple(_MODULES)


def render(report: Report, name: str) -> str:
    return str(import_module(f"{__package__}.{_MODULES[name]}").render(report))
