import sys

from support import FOCUS


def run(project, code, exit_code=0):
    return project.run("evidence run --", sys.executable, "-c", code, code=exit_code)


def test_a_plan_from_draft_to_accepted(project):
    path = project.json("plan new --title Refunds")["path"]
    assert "## Out of scope" in project.read(path)
    assert "still the blank outline" in project.out("brief")
    project.append(path, "Refund part of an order.\n")
    run(project, "print('ok')")
    assert "plan approve" in project.refused("plan claim P-001 --evidence E-001")
    project.run("plan approve P-001")
    assert "needs evidence" in project.refused("plan claim P-001")
    assert "is a control, not evidence" in project.refused("plan claim P-001 --evidence C-001")
    assert "claimed" in project.refused("plan accept P-001")
    project.commit()
    assert project.run("plan claim P-001 --evidence E-001").stderr == ""
    assert "the user has not accepted it" in project.out("brief")
    project.run("reopen P-001 --reason 'No test for partial refunds'")
    project.append("src/money.py", "# more\n")
    run(project, "raise SystemExit(3)", 3)
    told = project.run("plan claim P-001 --evidence E-001 E-002").stderr
    assert "E-001 predates later changes" in told and "E-002 is a failed run (exit code 3)" in told
    history = project.json("plan accept P-001")["history"]
    assert [e["action"] for e in history] == [
        "drafted",
        "approved",
        "claimed",
        "reopened",
        "claimed",
        "accepted",
    ]
    assert "P-001" not in project.out("brief")


def test_an_edit_after_approval_is_flagged_until_approved_again(project):
    path = project.json("plan new --title Refunds --body Small.")["path"]
    project.run("plan approve P-001")
    project.append(path, "And rewrite billing.\n")
    assert project.codes() == ["plan-edited"]
    assert "edited after its approval" in project.out("brief")
    project.run("plan approve P-001")
    assert project.codes() == []
    project.run("edit P-001 --title Billing")
    assert project.codes() == ["plan-edited"]


def test_a_run_passes_its_output_on_and_files_both_ends(project):
    code = "import sys; print('first ```'); print('x' * 500_000); print('\\x1b[31mlast'); sys.exit('bad')"
    result = run(project, code, 1)
    assert len(result.stdout) > 500_000 and result.stderr.startswith("bad\n")
    shown = project.json("show E-001")
    assert (shown["exit_code"], shown["dirty"]) == (1, False)
    assert shown["commit"] == project.git("rev-parse HEAD").strip()
    assert (
        len(shown["body"]) < 20_000
        and "\nfirst ```\n" in shown["body"]
        and "\nlast\n" in shown["body"]
    )
    assert '"exit_code": 127' in project.out("evidence run --json -- no-such-program", code=127)


def test_frozen_text_changes_only_on_the_record(project):
    path = project.json("evidence add --title Cause --body", "* key hunter2\n* _b_\n")["path"]
    project.run("evidence amend E-001 --note 'Also on Windows.'")
    assert project.json("show E-001")["body"] == "* key hunter2\n* _b_\n"
    project.write(path, project.read(path).replace("\n", "  \r\n"))
    assert project.codes() == []
    project.replace(path, "hunter2", "[gone]")
    assert project.codes(code=1) == ["evidence-changed"]
    project.run("evidence amend E-001 --reseal --note 'Took out a key.'")
    assert project.codes() == []
    assert "Also on Windows." in project.out("show E-001")


def test_a_handover_files_the_context_and_the_git_state(project):
    project.write(FOCUS, "Half-way through refunds.\n")
    assert "three lessons" in project.out("handover")
    shown = project.json("show E-001")
    assert shown["type"] == "handover"
    assert "Half-way through refunds." in shown["body"] and f" M {FOCUS}" in shown["body"]


def test_a_seal_cannot_be_dropped_and_an_open_fence_cannot_swallow_its_end(project):
    record = project.json("evidence add --title Paste --body", "```\ncut short")
    assert project.json("show E-001")["body"] == "````text\n```\ncut short\n````\n"
    project.replace(record["path"], "digest:", "was:")
    assert project.codes(code=1) == ["evidence-changed"]


def test_a_status_set_by_hand_is_not_taken_for_the_users_word(project):
    project.replace(
        project.json("plan new --title Refunds")["path"], "status: draft", "status: accepted"
    )
    assert project.codes() == ["plan-edited"]
    assert "accepted by the user" not in project.out("show P-001")
