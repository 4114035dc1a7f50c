"""What the hot commands may load. Speed itself is for the benchmarks."""

import json
import re

import pytest

HEAVY = {
    "yaml",
    "rich",
    "filelock",
    "jinja2",
    "markdown_it",
    "questionary",
    "copier",
    "mcp",
    "pydantic",
}
HEAVY |= {
    "dateutil",
    "icalendar",
    "starlette",
    "uvicorn",
    "numpy",
    "onnxruntime",
    "asyncio",
    "typer",
}
PAYLOAD = json.dumps({"tool_input": {"command": "ls", "file_path": "src/money.py"}})


def loaded(project, command):
    options = {"stdin": PAYLOAD, "env": {"PYTHONPROFILEIMPORTTIME": "1"}}
    project.call(command, **options)
    return HEAVY & set(re.findall(r"\| +(\w+)", project.call(command, **options).stderr))


def test_warm_commands_and_hooks_load_nothing_heavy(project):
    project.run("upgrade --rung 3")
    project.run("add fact --title Cents --look-at src/money.py")
    for line in (
        "list",
        "search cents",
        "show K-001",
        "brief",
        "report",
        "why src",
        "control run C-001 -- git",
    ):
        command = ["memento", *line.split(), *["--version"] * line.endswith("git")]
        assert (line, loaded(project, command)) == (line, {"typer"})
    for gate in ("doors", "notes", "brief"):
        assert (gate, loaded(project, ["memento-hook", gate, "claude"])) == (gate, set())


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("show C-00", "C-001"),
        ("control retire c-002", "c-002"),
        ("rep", "report"),
        ("review c", "c-001"),
    ],
)
def test_the_shell_completes_commands_and_ids(project, words, offered):
    env = {
        "_MEMENTO_COMPLETE": "complete_bash",
        "COMP_WORDS": f"memento {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert project.out("", env=env).split()[0] == offered
