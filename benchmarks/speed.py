"""Time whole processes, interleaved with `python -c pass`. For Linux and macOS.

Usage: speed.py [PART]...

A part is a number of notes, or `controls`, `rules`, `packs`, `adrs`, `init` or `peers`. The default
is all of them, with 1000, 10000 and 100000 notes. A peer is timed if its command is on PATH.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import workspaces
from workspaces import WORDS, commit, repository, write

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
QUERY = WORDS[200]
BOARD_PAGES = (
    "/",
    "/records/C-001",
    "/scan",
    "/register",
    "/memory",
    f"/memory?q={QUERY}",
    f"/memory?q={WORDS[0]}",  # The commonest word, which over half of the notes hold.
    "/memory?freshness=stale",
    "/records/D-001",
    "/edit/D-001",
    "/waiting",
    "/brief",
    f"/brief?task={QUERY}&paths={workspaces.source_file(7)}",
)
PEERS = {
    "mulch": (
        ["init", "add core"],
        workspaces.fill_mulch,
        ["query core", f"search {QUERY}", "prime"],
    ),
    "fieldnotes": (["init"], workspaces.fill_fieldnotes, ["list", f"search {QUERY}", "brief"]),
    "backlog": (
        ["init x --defaults --integration-mode none"],
        workspaces.fill_backlog,
        ["task list --plain", f"search {QUERY} --plain"],
    ),
}


def run(root, line, stdin=""):
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(shlex.split(line), cwd=root, **quiet) as child:
        with suppress(BrokenPipeError), child.stdin:
            child.stdin.write(stdin.encode())
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"`{line}` failed in {root}")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def measure(label, root, line, rounds=15, before=lambda: "", warm=True):
    """`before` runs ahead of each round, untimed, and may return the command's input."""
    if warm:
        run(root, line, before() or "")
    baseline, timings = [], []
    for _ in range(rounds):
        stdin = before() or ""
        baseline += [run(root, "python -c pass")[0] for _ in range(1 if rounds > 5 else 5)]
        timings.append(run(root, line, stdin))
    seconds, memory = median(t for t, _ in timings), max(m for _, m in timings)
    print(
        f"| {label} | {seconds * 1000:,.0f} | {seconds / median(baseline):,.1f} | {memory:.0f} |",
        flush=True,
    )


def board(root):
    with subprocess.Popen(
        ["memento", "serve", "--no-open"],
        cwd=root,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        base, token = server.stdout.readline().strip().split("/?")
        opener, numbers = urllib.request.build_opener(urllib.request.ProxyHandler({})), count()

        def seconds(page):
            start = time.perf_counter()
            opener.open(f"{base}{page}{'&' if '?' in page else '?'}{token}").read()
            return time.perf_counter() - start

        def add_a_line(file):
            write(file, f"{file.read_text()}x{next(numbers)} = 0\n")

        code, note = root / workspaces.source_file(7), next(root.glob("memento/**/D-001-*.md"))
        add_a_line(code)
        stale = json.loads(
            subprocess.check_output(["memento", "list", "--stale", "--json"], cwd=root)
        )
        pages = (*BOARD_PAGES, f"/records/{stale[0]['id']}")
        cases = {"nothing changed": None, "code changed": code, "a note changed": note}
        for case, changing in cases.items():
            timings = {page: [] for page in pages}
            for _ in range(15):  # Page after page, so that a slow moment weighs on all alike.
                for page in pages:
                    if changing:
                        add_a_line(changing)
                    timings[page].append(seconds(page))
            for page, times in timings.items():
                print(f"| board {page}, {case} | {median(times) * 1000:.0f} | | |", flush=True)
        server.terminate()


def with_notes(scratch, size):
    root, numbers = repository(scratch / "repo"), count(1)
    quick, slow = (15, 3) if size <= 10_000 else (3, 1)
    run(root, "memento init --rung 3 --assistant claude")
    with open(
        scratch / "notes.json", "w"
    ) as file:  # In pieces, since children inherit our peak memory.
        for number, note in enumerate(workspaces.notes(size)):
            file.write(("," if number else "[") + json.dumps(note))
        file.write("]")
    measure("import", root, "memento import ../notes.json", 1, warm=False)
    write(
        root / "memento/memory-prosthesis/working-context/CURRENT_FOCUS.md",
        " ".join(WORDS[100:130]),
    )
    commit(root)
    cache = root / ".git/memento/cache"
    measure(
        "search, cold cache",
        root,
        f"memento search {QUERY}",
        slow,
        lambda: shutil.rmtree(cache),
        warm=False,
    )
    for line in ("list", f"search {QUERY}", "show D-001", "brief"):
        measure(line.split()[0], root, f"memento {line}", quick)
    for line in ("add fact --title 'One more' --body Text", "check", "audit"):
        measure(line.split()[0], root, f"memento {line}", slow, warm=size <= 10_000)
    shell = json.dumps({"tool_name": "Bash", "tool_input": {"command": "make test && git status"}})
    measure("hook before a shell command", root, "memento-hook doors claude", quick, lambda: shell)
    failure = "Traceback (most recent call last):\n" + f"  File x.py, line 3\n    {QUERY}()\n" * 40
    moments = {
        "a file": {"tool_name": "Read", "tool_input": {"file_path": workspaces.source_file(7)}},
        "a prompt": {"prompt": next(workspaces.notes(1))["title"]},
        "a shell read": {"tool_input": {"command": f"sed -n 1,80p {workspaces.source_file(7)}"}},
        "a command's output": {"tool_input": {"command": "make test"}, "error": failure},
    }
    for moment, payload in moments.items():
        measure(
            f"hook on {moment}",
            root,
            "memento-hook notes claude",
            quick,
            lambda sent=payload: json.dumps(sent | {"session_id": str(next(numbers))}),
        )
    if size == 10_000:
        board(root)
    if size == 1000:
        measure(
            "brief, every watched file just changed",
            root,
            "memento brief",
            quick,
            lambda: workspaces.write_sources(root, next(numbers)),
        )


def controls(scratch):
    for how_many, runs in ((1000, 0), (200, 100_000)):
        root = repository(scratch / str(how_many))
        run(root, "memento init --rung 1")
        workspaces.write_register(root / "register.csv", how_many - 1)
        run(root, "memento import register.csv")
        workspaces.write_runs(root, how_many, runs)
        measure(f"report, {how_many:,} controls and {runs:,} runs", root, "memento report")


def rules(scratch):
    """Backtests on 5,000 commits, beside git's own time for the same patches."""
    root = scratch / "repo"
    workspaces.write_history(root, 5000)
    run(root, "memento init --rung 1")
    cache = root / ".git/memento/cache/backtests"
    measure("git log -p", root, "git log --full-history --no-merges -p -U0 -M -- src", 7)
    line = f"memento control backtest --broken-by 'adds /{WORDS[50]}/ in src/**/*.py'"
    measure("first backtest", root, line, 7, lambda: shutil.rmtree(cache, True))
    rows = [
        f"Rule {n},It is broken,2030-01-01,adds /{WORDS[50 + n]}/ in src/**/*.py,2020-06-01"
        for n in range(50)
    ]
    write(
        root / "rules.csv",
        "\n".join(["title,failure_criterion,review_by,broken_by,written", *rows]),
    )
    run(root, "memento import rules.csv")
    measure("first report, 50 rules", root, "memento report", 1, warm=False)
    measure("report, 50 rules", root, "memento report")


def packs(scratch):
    """One report on 50 repositories that share 30 controls."""
    seed = scratch / "seed"
    workspaces.write_history(seed, 200)
    run(seed, "memento init --rung 1")
    workspaces.write_pack_controls(seed, 30)
    commit(seed)
    names = [f"repo{number:02}" for number in range(50)]
    for number, name in enumerate(names):
        workspaces.git(scratch, "clone", "--quiet", "seed", name)
        if number % 2:
            workspaces.write_runs(scratch / name, 10, 500)
    line = f"memento report {' '.join(names)}"
    measure("first report, 50 repositories", scratch, line, 1, warm=False)
    for form in ("text", "json", "html"):
        measure(f"report, 50 repositories, {form}", scratch, f"{line} --format {form}", 7)
    measure("report, one of them", scratch / names[1], "memento report")


def adrs(scratch):
    """200 ADRs that are read in place."""
    root, numbers = repository(scratch / "repo"), count(1)
    for number, note in enumerate(workspaces.notes(200), 1):
        status = f"Superseded by ADR-{number + 1}" if number % 10 == 1 else "Accepted"
        sections = f"## Status\n\n{status}\n\n## Decision\n\n" + f"{note['body']}\n\n" * 8
        write(root / f"docs/adr/{number:04}-choice.md", f"# {note['title']}\n\n{sections}")
    commit(root)
    measure("init", root, "memento init --rung 3 --assistant claude", 1, warm=False)
    commit(root)
    for line in ("list", f"search {QUERY}", "show adr-13", "brief"):
        measure(line.split()[0], root, f"memento {line}")
    read = {"tool_name": "Read", "tool_input": {"file_path": workspaces.source_file(7)}}
    measure(
        "hook on a file",
        root,
        "memento-hook notes claude",
        before=lambda: json.dumps(read | {"session_id": str(next(numbers))}),
    )


def init(scratch):
    measure("python -c 'import copier'", scratch, "python -c 'import copier'", 7)
    measure(
        "init",
        scratch,
        "memento init new --assistant claude",
        7,
        lambda: shutil.rmtree(scratch / "new", True),
    )


def peers(scratch):
    for name in filter(shutil.which, PEERS):
        set_up, fill, lines = PEERS[name]
        root = repository(scratch / name)
        for line in set_up:
            run(root, f"{name} {line}")
        fill(root, 1000)
        for line in lines:
            measure(f"{name} {line}", root, f"{name} {line}", 7)


PARTS = {
    "controls": controls,
    "rules": rules,
    "packs": packs,
    "adrs": adrs,
    "init": init,
    "peers": peers,
}
for part in sys.argv[1:] or ["1000", "10000", "100000", *PARTS]:
    print(f"\n| {part} | ms | × baseline | peak MB |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        if part.isdigit():
            with_notes(Path(folder), int(part))
        else:
            PARTS[part](Path(folder))
