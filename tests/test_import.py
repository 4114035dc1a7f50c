import json

import pytest

from memento_kit.importers.adr_status import status_in
from memento_kit.importers.adr_text import STATUS, AdrText

LEDGER = """# Todo

<!-- memory:index -->
- `T-041` · ci — Cache it
<!-- /memory:index -->

## Manual

- [ ] call the bank

## Open

### T-041 - Cache it

> _2026-09-15 · ci · open_

Text.

## A heading of its own

```
### T-900 — not an entry
```

## Retired

- T-042 — done 2026-10-13
- T-017 — superseded by T-041 (2026-08-01)
"""


def by_source(project):
    records = project.json("list --all")
    return {r["imported_from"].rpartition("/")[2]: r for r in records if "imported_from" in r}


def totals(project, line):
    result = project.json(line)
    return tuple(result[key] for key in ("added", "updated", "unchanged"))


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("## Status\n\nAccepted, supersedes 2", "active"),
        ("Status\n------\nAccepted\n\nSuperseded by [5](5.md)", "superseded"),
        ("* **Status:** ✅ {Approved}", "active"),
        ("> Status: ~~Accepted~~ **Deprecated**", "superseded"),
        ("---\nstatus: 'on hold'\n# a comment\n---", "proposed"),
        ("| | |\n|-|-|\n| Status | In review |", "proposed"),
        ("| Date | Status |\n|-|-|\n| 2020-01-01 | Rejected |", "rejected"),
        ("**Date**: 2020-01-01 | **Status**: Proposed → Accepted", "active"),
        ("**Status**\n\nDRAFT", "proposed"),
        ("## Status: Withdrawn", "rejected"),
        ("## Status\nAccepted\n\nSuperseded by: N/A", "active"),
        ("## Status\nAccepted (partly superseded by 7)", "active"),
        ("## Status\nAccepted\n\nAmended by 9", "active"),
        ("## Status\n2020-01-01 proposed\n2020-02-01 accepted", "active"),
        ("## Status\nAccepted. It replaces the deprecated API.", "active"),
        ("## Statut\nAccepté — remplace ADR-002", "active"),
        ("## Statut\nRemplacé par ADR-013", "superseded"),
        ("## 状态\n已接受", "active"),
        ("## Status\nAccepted. Deprecated APIs go in v3.\n\nRejected options are below.", "active"),
        ("## Status\nAccepted (replaced ADR-0001)\n\nSuperseded ADR-0002 on 2020-01-01", "active"),
        ("## Status\n- [ ] Proposed\n- [x] Accepted\n- [ ] Superseded", "active"),
        ("## Status\n2022-05-01 Rejected\n2022-01-01 Proposed", "rejected"),
        (
            "| V | Date | Status |\n|-|-|-|\n| 1 | 2020-01-01 | Proposed |\n| 2 | 2020-02-01 | Accepted |",
            "active",
        ),
        ("## Status\nApproval pending", "proposed"),
        ("## Status\nNot accepted", None),
        ("- Status: proposed | accepted | rejected", None),
        ("```\nStatus: accepted\n```", None),
        ("## Context\nStatus: accepted", None),
    ],
)
def test_ways_to_give_a_status(text, status):
    whole = text if text.startswith("---") else f"# Title\n\n{text}\n"
    assert status_in(next(AdrText(whole).values(STATUS), [])) == status


def test_decision_records_come_in_whole_and_follow_their_source(project):
    old = (
        "\ufeff# 1. Floats\r\n\r\nDate: 03/04/2020\r\n\r\n## Status\r\n\r\nSuperseded by ADR 2\r\n"
    )
    project.write("adr/0001-floats.md", old)
    project.write("adr/0002-cents.md", "# ADR-2: Cents\n\n- Date: 25/04/2020\n- Status: proposed\n")
    project.write("adr/0003-use-a-template.md", "## Use a template\n\nNo status.\n")
    project.write("adr/0000-template.md", "# Title\n")
    project.write("adr/README.md", "# Index\n")
    before = project.snapshot()
    preview = project.json("import adr --dry-run")
    assert (preview["added"], len(preview["skipped"]), project.snapshot()) == (3, 2, before)
    assert "0003-use-a-template.md: it gives no status" in project.run("import adr").stderr
    floats, cents, third = (by_source(project)[name] for name in sorted(by_source(project)))
    assert (floats["title"], floats["date"], floats["superseded_by"]) == (
        "Floats",
        "2020-04-03",
        cents["id"],
    )
    assert (cents["supersedes"], third["status"], third["date"]) == (
        [floats["id"]],
        "unknown",
        None,
    )
    assert project.json("show", floats["id"])["body"] == old[1:]
    assert totals(project, "import adr") == (0, 0, 3)
    project.replace("adr/0002-cents.md", "proposed", "accepted")
    project.append("adr/0003-use-a-template.md", "More.\n")
    project.append(third["path"], "Mine.\n")
    assert "was edited here" in project.run("import adr").stderr
    assert project.json("show", cents["id"])["status"] == "active"
    assert project.read(third["path"]).endswith("Mine.\n")
    (project.root / "adr/0002-cents.md").rename(project.root / "adr/0002-integers.md")
    assert totals(project, "import adr")[0] == 0
    project.run("check")


def test_one_bad_entry_imports_nothing_and_every_problem_is_placed(project):
    good = {"kind": "todo", "title": "Fine", "status": "done", "date": "1 Feb 2020"}
    bad = [
        {"kind": "fiction", "title": "x" * 81},
        {"title": "T", "area": "nowhere", "boddy": "b"},
        3,
    ]
    project.write("notes.json", json.dumps([good, *bad]))
    told = project.refused("import notes.json")
    for expected in (
        "entry 2: 'fiction'",
        "entry 2: The title has 81",
        "entry 3: The area",
        "mean body?",
        "entry 4",
    ):
        assert expected in told
    project.write("notes.json", json.dumps([good, good]))
    assert totals(project, "import notes.json") == (2, 0, 0)
    assert totals(project, "import notes.json") == (0, 0, 2)
    assert (project.json("show T-001")["date"], project.json("show T-002")["status"]) == (
        "2020-02-01",
        "done",
    )


def test_a_yaml_batch_reads_prose_whole(project):
    project.write(
        "notes.yml",
        "# mine\n- kind: fact\n  title: Bug #12: No\n  body: |\n    a\n      b\n- {title: 1.10}\n",
    )
    project.run("import notes.yml")
    first = project.json("show K-001")
    assert (first["title"], first["body"], first["date"]) == (
        "Bug #12: No",
        "a\n  b\n",
        "2027-01-10",
    )
    assert project.json("show K-002")["title"] == "1.10"


def test_facts_keep_their_links_to_code(project):
    project.write(".claude/memory/MEMORY.md", "- index\n")
    fact = "---\nname: Cents\ndescription: Money: integers\nlook_at: src/money.py, ../x\nmetadata:\n  type: project\nid: 7\n---\nText\n"
    project.write(".claude/memory/sub/cents.md", fact)
    assert "left out: ../x" in project.run("import .claude/memory").stderr
    shown = project.json("show K-001")
    assert (shown["description"], shown["look_at"], shown["type"]) == (
        "Money: integers",
        ["src/money.py"],
        "project",
    )
    assert shown["imported_keys"]["id"] == "7"


def test_a_ledger_keeps_its_ids(project):
    project.write(".github/memory/todo.md", LEDGER)
    project.write("memento/MANUAL_TODO.md", "- mine")
    assert totals(project, "import .") == (3, 0, 0)
    assert (
        "## A heading of its own" in (body := project.json("show T-041")["body"])
        and "T-900" in body
    )
    assert project.json("show T-017")["superseded_by"] == "T-041"
    assert "T-042  2026-10-13  done" in project.out("list --closed")
    assert project.json("add todo --title Next")["id"] == "T-043"
    project.write(
        ".github/memory/todo.md",
        "## Manual\n- [x] call the bank\n## Retired\n- T-041 — done 2027-01-02\n",
    )
    assert totals(project, "import .") == (0, 1, 0)
    assert (project.json("show T-041")["status"], project.json("show T-041")["body"]) == (
        "done",
        body,
    )
    assert project.read("memento/MANUAL_TODO.md") == "- mine\n- [ ] call the bank\n"
    project.write("other/todo.md", "## Open\n### T-043 — Clash\n")
    assert "T-043 is already the id" in project.refused("import other")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "r.csv",
            "\ufeffOur register;;\r\n;;\r\nRULE;Kill Criterion;Expires;Risk\r\n\r\nLint;It misses, often;31.01.2027;high\r\n",
        ),
        (
            "r.tsv",
            "name\tfalsifier\treview date\trisk\nLint\tIt misses, often\t31 Jan 2027\thigh\n",
        ),
        (
            "r.md",
            "# Controls\n\n| Control | Failure criterion | Review by | Risk |\n|---|---|---|---|\n| Lint | It misses, often | 2027/01/31 | high |\n",
        ),
    ],
)
def test_registers_as_people_save_them(project, name, text):
    project.write(name, text)
    project.run("import", name)
    control = project.json("show C-005")
    assert (control["title"], control["failure_criterion"], control["review_by"]) == (
        "Lint",
        "It misses, often",
        "2027-01-31",
    )
    assert control["body"].lower() == "risk: high\n"
    project.replace(name, "often", "twice")
    assert totals(project, f"import {name}") == (0, 1, 0)
    assert project.json("show C-005")["history"][-1]["action"] == "amended"
    assert project.codes() == []


def test_a_doubtful_register_is_refused_with_its_lines(project):
    project.write("r.csv", "title,falsifier,expires\nA,x,03/04/2027\nB,,2027-01-01\n")
    told = project.refused("import r.csv")
    assert (
        "r.csv:2: review_by: '03/04/2027' is ambiguous" in told
        and "r.csv:3: This control has no failure" in told
    )


def test_our_own_report_comes_back_whole(project):
    other = project.clone("other")
    project.add_control(
        "--title '=a, \"b\"' --owner -x --fails-when 'misses > 1' --blocks-on 2,3 --look-at 'a,b' --body 'L1\n\nL2'"
    )
    project.add_control("--title Old --every 6w --drill-blocks \"'x' y\"")
    project.run("control retire C-006 --reason Why --lesson What --replaced-by C-005")
    project.run("report --format csv -o out.csv")
    assert totals(project, "import out.csv") == (0, 0, 0)
    other.run("import", project.root / "out.csv")
    assert other.out("report --format csv") == project.out("report --format csv")
    assert other.codes() == []


def test_a_whole_repository_is_not_taken_for_one_format(project):
    assert "--from" in project.refused("import .")


def test_only_a_number_that_names_a_record_is_a_successor(project):
    project.write("adr/1-a.md", "# A\nStatus: Deprecated in v2 (see [PR 3](\0))\n")
    project.write(
        "adr/2-b.md",
        "---\ntitle: B\n---\n## Background\n## Status\nSuperseded in 2023 by ADR-0003\n",
    )
    project.write("adr/3-c.md", "# C\nStatus: accepted\n\nSee [B](2-b.md).\n")
    project.run("import adr")
    found = [
        (r["title"], r.get("superseded_by")) for r in project.json("list --all --kind decision")
    ]
    assert found == [("A", None), ("B", "D-003"), ("C", None)]
    assert [finding["id"] for finding in project.json("check")] == ["D-001"]


def test_a_ledger_entry_is_neither_cut_nor_swallowed(project):
    project.write(
        "todo.md",
        "## Open\n### T-001 — A\n> so | quoted\n\n## Done\nHalf.\n### T-009 follow-up\n```\n### T-002 — B\n",
    )
    assert "never closed" in project.refused("import todo.md")
    project.append("todo.md", "```\n")
    assert totals(project, "import todo.md") == (1, 0, 0)
    assert "## Done\nHalf.\n### T-009" in project.json("show T-001")["body"]


def test_a_register_can_retire_an_untouched_starter(project):
    project.write(
        "r.csv",
        "title,falsifier,status,lesson\nOnly the user calls work done,x,Disabled 2026,Learnt\n",
    )
    project.run("import r.csv")
    assert project.control("C-001")["lesson"] == "Learnt"
    assert totals(project, "import r.csv") == (0, 0, 1)


def test_what_was_removed_does_not_come_back(project):
    project.write("notes.json", '[{"kind": "fact", "title": "Key hunter2"}]')
    path = project.json("import notes.json") and project.json("remove K-001 --yes")["path"]
    assert totals(project, "import notes.json") == (0, 0, 1)
    assert "hunter2" not in project.read(path)


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_ledger_with_other_line_ends(project, end):
    project.write("todo.md", "\ufeff" + LEDGER.replace("\n", end))
    assert totals(project, "import todo.md") == (3, 0, 0)
