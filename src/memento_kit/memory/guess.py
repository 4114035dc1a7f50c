"""Guessing a note's kind from its words. The guess is always stated, so it need only be handy."""

import re

_CHORES = (
    "add|audit|automate|backfill|bump|clean|consolidate|convert|create|dedupe|delete|deprecate|"
    "document|drop|enable|expose|extract|finish|fix|follow|implement|investigate|make|merge|migrate|"
    "move|pin|port|re-enable|refactor|remove|rename|replace|revisit|rewrite|rotate|set up|split|"
    "support|tidy|update|upgrade|wire|write"
)
# Each cue is a weight and a pattern. A pattern that starts with ^ is about the title's first word.
_CUES = {
    "todo": (
        (3, rf"^(?:{_CHORES})\b"),
        (
            4,
            r"\b(?:to-?do|follow-up|not yet|still needs?|at some point|deferred)\b"
            r"|\b(?:someone|look into|ought to|we should|revisit|untested|nice to have|haven't|milestone)\b",
        ),
        (2, r"\b(?:needs? to|needs|we should|should be|later|eventually|for now|yet|left to)\b"),
        (1, r"\b(?:once|after the|next (?:sprint|release|quarter)|before the|still)\b"),
    ),
    "decision": (
        (
            5,
            r"\b(?:decid\w+|decision|cho(?:se|sen|ose)|agreed|opted|settled on|(?:went|going) with|picked)\b",
        ),
        (3, r"^(?:use|adopt|keep|store|standardi[sz]e|switch|prefer|stay|stick|no|we)\b"),
        (
            2,
            r"\b(?:instead of|rather than|unlike|in favou?r of|rejected|considered|trade-?offs?|over)\b",
        ),
        (
            2,
            r"\b(?:we will|we'll|we use|we accept|from now on|going forward|alternatives?"
            r"|compromise|ruled out)\b",
        ),
        (3, r"^[^\n]*, not \w"),
    ),
    "friction": (
        (
            4,
            r"\b(?:spent|wasted|lost|burned|took|cost)\b[^.]{0,30}\b(?:hours?|minutes|days?|morning|afternoon)",
        ),
        (3, r"\b(?:ended up|took|burned)\b"),
        (
            3,
            r"\b(?:turned out|failed|broke|crashed|hung|timed out|kept \w+ing|had to|finally)\b",
        ),
        (
            2,
            r"\b(?:fails?|flaky|silently|confusing|misleading|stuck|errors?|could ?n[o']t|did ?n[o']t)\b",
        ),
        (2, r"^(?:\w+ ){1,3}\w{2,}ed\b(?<!eed)|\b(?:i|we) (?:have|had) to\b"),
        (1, r"\b(?:was|were|i|tried|until|workaround)\b"),
    ),
    "lesson": (
        (
            5,
            r"\b(?:lessons?|learn(?:ed|t)|insight|takeaway|hindsight|rule of thumb|in general|next time)\b",
        ),
        (
            3,
            r"^(?:always|never|don't|do not|when|before|if|prefer|check|avoid|measure|test|read|an?)\b",
        ),
        (
            2,
            r"\b(?:beats?|pays? off|cheaper|better than|tends? to|usually|worth|easier|often|hides?)\b",
        ),
        (2, r"\n(?:if|when) |\b(?:safer|suspect|far more)\b"),
        (3, r"^[^\n]*\b(?:better|worse|easier|harder|cheaper|faster|safer|before \w+ing)\b"),
        (1, r"\b(?:you|your|people|first|whenever|than|trust|assume)\b"),
    ),
    "fact": (
        (
            2,
            r"^[^\n]*\b(?:is|are|has|have|must|can|lives?|runs?|uses|requires?|returns|allows|expires?)\b",
        ),
        (
            2,
            r"\b(?:limit\w*|at most|maximum|only|per|every|convention|invariant|defaults?|capped)\b",
        ),
        (1, r"\b(?:must|always|never|cannot|\d+)\b"),
    ),
}


def guess_kind(title: str, body: str) -> str:
    text = f"{title}\n{body[:2000]}".lower()
    scores = {
        kind: sum(weight for weight, pattern in cues if re.search(pattern, text))
        for kind, cues in _CUES.items()
    }
    return max(scores, key=scores.__getitem__) if any(scores.values()) else "fact"
