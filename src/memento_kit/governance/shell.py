"""The commands that a shell line would run, as far as its text shows."""

import re
from collections.abc import Iterator
from itertools import dropwhile

_TOKEN = re.compile(
    r"""(?P<skip>(?:[ \t\r]|\\\r?\n)+|\#[^\n]*)
    | <<-?[ \t]*(?P<quote>['"\\]?)(?P<heredoc>[\w.-]+)['"]?
    | (?P<redirect>\d*(?:>>|>&|&>>?|<<<|<&|>\||[<>](?!\()))
    | (?P<end>\$\(|[<>]\(|[;&|\n()`])
    | (?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$(?!\()|[^\s;&|()`<>'"\\$])+|.)""",
    re.X | re.S,
)
_QUOTING = r"""(?s)'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)"""
_SUBSTITUTION = r"(?<!\\)\$\(([^()]*)\)|(?<!\\)`([^`]*)`"
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"}
_KEYWORDS = {"if", "then", "else", "elif", "while", "until", "do", "!", "{", "}"}
# Programs that run the rest of their line, each with its flags that take a value.
_WRAPPERS = {
    "sudo": "-u -g", "doas": "-u", "env": "-u -C", "command": "", "exec": "", "time": "", "nohup": "",
    "nice": "-n", "timeout": "-s -k", "stdbuf": "", "xargs": "-n -I -P -L -d", "npx": "-p", "bunx": "",
    "uvx": "--from --with", "uv run": "--with --project --directory --python -p --extra --group",
    "uv tool run": "--from --with",
    "poetry run": "", "pipx run": "--spec", "pdm run": "", "hatch run": "", "pnpm exec": "",
    "bundle exec": "", "python -m": "", "py -m": "",
    "memento evidence run": "--title", "memento control run": "",
}  # fmt: skip
_DEEPEST = 5


def program_name(word: str) -> str:
    name = re.sub(r"(?i)\.(exe|cmd|bat)$|(?<=.)@.*", "", re.split(r"[/\\]", word)[-1])
    return "memento" if name == "memento_kit" else re.sub(r"^python[\d.]+$", "python", name)


def commands(line: str, depth: int = 0) -> Iterator[list[str]]:
    """Each simple command as words, out of its wrappers. Text that is only data yields nothing."""
    if depth < _DEEPEST:
        for words in _split(line, depth):
            yield from _unwrap(words, depth)


def _split(line: str, depth: int) -> Iterator[list[str]]:
    words: list[str] = []
    heredocs: list[tuple[str, bool]] = []
    outer: list[tuple[str, list[str]]] = []  # What opened each bracket, and the words before it.
    position, redirected = 0, False
    while token := _TOKEN.match(line, position):
        position = token.end()
        if token["heredoc"]:
            heredocs.append((token["heredoc"], bool(words) and program_name(words[0]) in _SHELLS))
        elif token["redirect"]:
            redirected = True
        elif token["word"]:
            for quoted in re.finditer(_QUOTING, token["word"]):
                for inner in re.finditer(_SUBSTITUTION, _without_heredoc(quoted[2] or "")):
                    yield from commands(inner[1] or inner[2] or "", depth + 1)
            if not redirected:
                windows_path = (
                    re.fullmatch(r"[\w.:-]+(?:\\[\w.-]+)+", token["word"]) and "." in token["word"]
                )
                words.append(
                    token["word"] if windows_path else re.sub(_QUOTING, _unquoted, token["word"])
                )
            redirected = False
        elif token["end"] in ("$(", "<(", ">(", "(") or (
            token["end"] == "`" and not (outer and outer[-1][0] == "`")
        ):
            outer.append((token["end"], words))
            words = []
            yield ["pushd", "."]  # A `cd` inside brackets ends with them.
        elif token["end"] in (")", "`") and outer:
            yield from (words, ["popd"])
            opener, words = outer.pop()
            words = [] if opener == "(" else [*words, "$"]
        elif token["end"]:
            yield words
            words = []
            while token["end"] == "\n" and heredocs:
                marker, is_script = heredocs.pop(0)
                end = re.compile(rf"(?m)^\s*{re.escape(marker)}\s*$|\Z").search(line, position)
                assert end
                if is_script:
                    yield from commands(line[position : end.start()], depth + 1)
                position = end.end()
    yield words


def _without_heredoc(text: str) -> str:
    """Assistants write commit messages as "$(cat <<'EOF' ... EOF)", and those are data."""
    return re.sub(r"""(?s)<<-?\s*['"]?(\w+)['"]?\n.*?(?:\n\s*\1\b|\Z)""", "", text)


def _unquoted(match: re.Match[str]) -> str:
    return match[1] or match[3] or re.sub(r'\\(["\\$`])', r"\1", match[2] or "")


def _unwrap(words: list[str], depth: int) -> Iterator[list[str]]:
    while words and (words[0] in _KEYWORDS or re.match(r"\w+=", words[0])):
        words = words[1:]
    if not words or depth > _DEEPEST:
        return
    words = [program_name(words[0]), *words[1:]]
    yield words
    if words[0] == "uv":
        words = [words[0], *dropwhile(lambda word: word.startswith("-"), words[1:])]
    if words[0] == "eval":
        yield from commands(" ".join(words[1:]), depth + 1)
    elif words[0] in _SHELLS:
        flags = (
            n for n, word in enumerate(words) if re.fullmatch(r"(?i)-[a-z]*c|-command|/c", word)
        )
        if start := next(flags, 0):
            script = (
                words[start + 1 :]
                if words[0] in ("cmd", "pwsh", "powershell")
                else words[start + 1 :][:1]
            )
            yield from commands(" ".join(script), depth + 1)
        else:
            yield from _unwrap(
                [word for word in words[1:] if word[:1] != "-" or word in words[2:]], depth + 1
            )
    elif wrapper := next(
        (name for name in _WRAPPERS if f"{' '.join(words[:3])} ".startswith(f"{name} ")), ""
    ):
        rest = words[wrapper.count(" ") + 1 :]
        while rest and re.match(r"-|\d|[Cc]-\d", rest[0]):
            rest = rest[2 if rest[0] in _WRAPPERS[wrapper].split() else 1 :]
        yield from _unwrap(rest, depth + 1)
