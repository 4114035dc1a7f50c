"""Other words for commands and flags. The help names none of them."""


class Offer(str):
    """A meaning that is likely but not plain, so the command is shown instead of run."""


def _by_word(table: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """A table whose keys hold several words each, with one entry for each word."""
    return {word: meanings for words, meanings in table.items() for word in words.split()}


# What a word means where a command belongs. A meaning such as "P: plan claim" holds only for an id
# with that letter, or after the name of that kind. The first that holds is taken.
VERBS = _by_word(
    {
        "add new create": ("P: plan new", "C: control add", "E: evidence add", "add"),
        "remember save write record capture": ("E: evidence add", "add"),
        "log": ("C: control log", "E: evidence add", Offer("add")),
        "register": ("control add",),
        "draft": ("plan new",),
        "propose suggest": ("add --propose",),
        "decide": ("add decision",),
        "learn": ("add lesson",),
        "list ls": ("list",),
        "recent": ("list --limit 10",),
        "stale": ("list --stale",),
        "show get view read cat info": ("show",),
        "diff": ("show --diff",),
        "search find grep query recall lookup ask": ("search",),
        "why related explain": ("why",),
        "edit update modify set change": ("C: control amend", "E: evidence amend", "edit"),
        "amend": ("C: control amend", "E: evidence amend", "edit"),
        "pin": ("edit --always",),
        "unpin": ("edit --no-always",),
        # Closing a decision or a fact supersedes it, which these words do not say.
        "done finish complete resolve fix": (
            "T: close",
            "F: close",
            Offer("P: plan claim"),
            Offer("close"),
        ),
        "close": (Offer("P: plan claim"), "C: control retire", "close"),
        "supersede replace": (Offer("close"),),
        "abandon cancel drop": ("P: plan abandon", "C: control retire", "close --abandon"),
        "approve": ("P: plan approve", "D: edit --status active", "inbox approve"),
        "accept": ("P: plan accept", "D: edit --status active", "inbox approve"),
        "reject": (Offer("P: reopen"), Offer("D: close --abandon"), "inbox reject"),
        "claim": ("plan claim",),
        "retire": ("control retire",),
        "keep": ("review --keep",),
        "scan": ("control scan",),
        "drill": ("control drill",),
        "backtest": ("control backtest",),
        "run exec": ("C: control run", "E: evidence run", Offer("evidence run")),
        "remove rm delete del forget": ("remove",),
        "unarchive restore": ("reopen",),
        "confirm reverify": (Offer("verify"),),
        "check doctor lint validate": ("check",),
        "status": ("C: report", "P: list --kind plan", "status"),
        "stats summary": ("status",),
        "context prime resume start": ("brief",),
        "handoff": ("handover",),
        "proposals pending": ("inbox",),
        "setup install": (Offer("init"),),
        "board web ui": (Offer("serve"),),
        "docs guides": ("guide",),
        "version -v": ("--version",),
    }
)
# Words that stand for a note of any kind.
ANY_NOTE = ("note", "notes", "memory", "memories", "records")

# Stands for the command's own argument, as in `show --id T-001`.
ARGUMENT = "ARGUMENT"
# What a flag means to a command that lacks it: the first of these that the command takes.
FLAGS = _by_word(
    {
        "--path --paths --file --files --watch --look-at": ("--look-at", "--path", ARGUMENT),
        "--id --ids --key --query --command --cmd --topic": ("--search", "--task", ARGUMENT),
        "--type --kind --category -k": ("--kind", "--type", ARGUMENT),
        "-t": ("--kind", "--title", "--type"),
        "--name --subject": ("--title",),
        "--summary --desc -d": ("--description", "--done"),
        "--text --content --details -b": ("--body", "--note"),
        "--note --notes --comment --why --reason --because --rationale --resolution": (
            "--note",
            "--reason",
            "--because",
            "--body",
        ),
        "-m --message": ("--note", "--reason", "--because", "--title", "--body"),
        "--from-file -F": ("--body-file",),
        "--stdin": ("--body-file=-",),
        "--folder --dir --scope": ("--area",),
        "--errors": ("--error",),
        "--url": ("--link",),
        "--state": ("--status",),
        "--open": ("--status=open",),
        "--proposed": ("--status=proposed",),
        "--pin --pinned": ("--always",),
        "--due --review --review-date": ("--review-by",),
        "--criterion --failure": ("--failure-criterion",),
        "--superseded-by --replaced-by --by --with": ("--by", "--replaced-by"),
        "--focus --for": ("--task",),
        "--grep -q": ("--search",),
        "-n --max --top --last": ("--limit",),
        "-a": ("--all",),
        "--force -f": (Offer("--yes"),),
    }
)
# The flags that take, in turn, the words that a command has no argument for.
SPARE_WORDS: dict[str, tuple[str, ...]] = {
    "add": ("--title", "--body"),
    "plan new": ("--title", "--body"),
    "evidence add": ("--title", "--body"),
    "control add": ("--title", Offer("--failure-criterion")),
    "close": ("--note",),
    "reopen": ("--reason",),
    "plan abandon": ("--reason",),
    "evidence amend": ("--note",),
    "control retire": ("--reason",),
    "edit": (Offer("--body"),),
    "handover": (Offer("--title"),),
    "brief": ("--task",),
    "list": (Offer("--search"),),
}
