"""What the words in a decision record's status mean."""

import re
import unicodedata

# Without accents, in English, French, German, Spanish, Portuguese, Italian, Dutch and the Nordic
# languages, then Russian, Chinese, Japanese and Korean.
_WORDS = {
    "superseded": r"super[sc]ee?d(?:ed|ee?\b)|deprecated|obsolete|replaced|outdated|retired"
    r"|remplacee?\b|ersetzt"
    r"|deprecie|abgelost|veraltet|uberholt|reemplazad|sustituid|substituid|obsolet|sostituit"
    r"|vervangen|ersatt|erstatt|заменен|устарел|已?(?:被?取代|废弃|弃用)|廃止|非推奨|置き換え|대체|폐기",
    "rejected": r"rejected|declined|withdrawn|abandon|cancell?ed|dropped|discarded|refuse|rejete"
    r"|abgelehnt|verworfen|rechazad|rejeitad|rifiutat|respint|afgewezen|отклонен|已?拒绝|却下|거부",
    "proposed": r"propos|draft|pending|(?:under|in|for|needs|awaiting) (?:review|discussion|progress"
    r"|consideration|approval)|review\b|on hold|open\b|wip\b|work in progress|rfc\b|deferred|postponed"
    r"|not yet \w+|brouillon|en (?:cours|attente|discussion)|vorgeschlagen|entwurf|offen\b|propuest"
    r"|borrador|pendiente|rascunho|bozza|voorgesteld|предложен|черновик|已?提议|草案|提案|제안",
    "active": r"accept|approv|adopt|agreed|decided|implemented|activ[eoa]\b|actif|final\b|done\b|complete"
    r"|ratified|amended|approuve|valide|akzeptiert|angenommen|beschlossen|genehmigt|entschieden|aceptad"
    r"|aprobad|aceit|aprovad|accettat|geaccepteerd|aangenomen|godk|принят|已?(?:接受|采纳|通过|批准)"
    r"|承認|採用|採択|승인|채택",
}
_PARTLY = (
    r"\bpart(?:ly|ial\w*|iel\w*|s? of)|\bin part\b|teilweise|parcial|parzial|частично|部分|一部"
)
_FILLER = (
    r"(?:[\W\d_]|(?:this|the|adr|decision|record|is|was|has|been|now|later|then|and|but|fully|status"
    rf"|currently|provisionally|conditionally|{_PARTLY})\b)*"
)
_OBJECT = r"[\s*_\[]*(?:l\W*)?(?:adr|\d{1,4}\b(?![-/.]\d))"
_STANDS_ALONE = (
    r"[\W\d_]*(?:$|(?:by|on|in|as|at|with|since|for|see|par|le|durch|am|por|part\w*)\b)|\s*[:\[]"
)
NOBODY = r"(?i)[\W_]*(?:n/?a|none|nothing|tbd|aucun|keine?|ninguno|not applicable|(?:adr-?)?[xn]{3,})?[\W_]*"


def plain(text: str) -> str:
    """Lower case without Latin accents, struck-out words or links' addresses."""
    text = re.sub(
        r"(?is)~~.*?~~|<(s|del|strike)>.*?</\1>|<!--.*?-->|(?<=\])\([^)]*\)|<[^<>]*>|:\w+:",
        " ",
        text,
    )
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare).lower()


def _leading(clause: str, strict: bool = False) -> str | None:
    """The status that a clause states. `strict` is for where prose is as likely as a status."""
    rest = clause[len(re.findall(f"^{_FILLER}", clause)[0]) :]
    for status, words in _WORDS.items():
        if found := re.match(rf"(?:{words})[a-zа-я]*(.*)", rest):
            after = found[1]
            by = re.match(r"\W*(?:by|par|durch|por)\b(.*\S.*)", after)
            if status == "active" and re.match(r"\W*(?:pending|needed|required|待)", after):
                return "proposed"
            # "Superseded ADR-1" says what this record did to another.
            if status == "superseded" and (
                re.match(_OBJECT, after) or (by and re.fullmatch(NOBODY, by[1]))
            ):
                return None
            return None if strict and not re.match(_STANDS_ALONE, after) else status
    return None


def _in_order(lines: list[str]) -> list[str]:
    """Only the ticked lines of a checklist, and a dated history from its oldest entry."""
    lines = [line for line in map(plain, lines) if not re.match(r"[-*+ ]*\[ \]", line)]
    lines = [re.sub(r"\[x\]", "", line) for line in lines]
    dates = ["".join(re.findall(r"\d{4}-\d\d-\d\d", line)[:1]) for line in lines]
    return (
        [line for _, line in sorted(zip(dates, lines, strict=True), key=lambda pair: pair[0])]
        if all(dates)
        else lines
    )


def status_in(lines: list[str]) -> str | None:
    """The status that these lines come to. Later lines, as in a history, outrank earlier ones."""
    found = None
    for line in _in_order(lines):
        if len({_leading(option) for option in re.split(r"[|/]", line)} - {None}) > 2:
            continue  # A template's list of choices, which nobody narrowed down.
        for step in re.split("→|->|=>", line):
            clauses = enumerate(re.split(r"[,;.(—–]| - |\b(?:but|and)\b", step))
            said = [s for n, clause in clauses if (s := _leading(clause, strict=bool(n or found)))]
            if "superseded" in said:
                found = "active" if re.search(_PARTLY, step) else "superseded"
            elif (
                said and found != "superseded" and not (found == "active" and said[0] == "proposed")
            ):
                found = said[0]
    return found


def says_superseded(line: str) -> bool:
    return bool(re.search(_WORDS["superseded"], plain(line)))
