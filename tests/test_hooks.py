import json
import shutil

import pytest
from support import FACTS, FOCUS, Project, posix_only

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.governance.doors import door_in

pytestmark = posix_only
COMMIT_MESSAGE = (
    "git commit -m \"$(cat <<'EOF'\nWhy `git push -f` is bad (it's rude)\ngit push -f\nEOF\n)\""
)


@pytest.fixture(scope="session")
def all_wired(tmp_path_factory):
    project = Project.new(tmp_path_factory.mktemp("wired") / "shop")
    project.run(
        "init --rung 3 --one-way-door 'make deploy'",
        *(f"--assistant={name}" for name in ASSISTANTS),
    )
    project.commit()
    return project


@pytest.fixture
def wired(all_wired, tmp_path):
    return Project(shutil.copytree(all_wired.root, tmp_path / "shop"))


def fire(project, assistant, gate, payload, **options):
    """Run the command that was written into the assistant's file, as its shell would."""
    events = json.loads(project.read(ASSISTANTS[assistant].hooks_file))["hooks"]
    handlers = (
        h for entries in events.values() for entry in entries for h in entry.get("hooks", [entry])
    )
    command = next(c for h in handlers if f" {gate} " in (c := h.get("command") or h["bash"]))
    sent = payload if isinstance(payload, str) else json.dumps({"cwd": str(project.root)} | payload)
    return json.loads(project.call(["/bin/sh", "-c", command], stdin=sent, **options).stdout)


def shell(command):
    return {"session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}}


def gate_control(project, gate):
    return next(c for c in project.json("report")["controls"] if c.get("gate") == gate)


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("make && git -C x push -f", "force-push"),
        ("git push origin +work", "force-push"),
        ("A=1 sudo -u me /usr/bin/git -c a=b push -uf origin work 2>&1 | tee log", "force-push"),
        ("bash -lc 'git push --force-with-lease=work'", "force-push"),
        ('echo "$(git push --force)"', "force-push"),
        ("if true; then git push \\\n -f; fi", "force-push"),
        ("sh <<EOF\ngit push -f\nEOF", "force-push"),
        ("memento evidence run --title T -- git push -f", "force-push"),
        ("git push", "default branch"),
        ("git push origin work:refs/heads/main", "default branch"),
        ("git push -u origin HEAD", "default branch"),
        ("python3 -m twine upload dist/*", "publishes"),
        ("npm --workspace a publish", "publishes"),
        ("make -j2 deploy", "make deploy"),
        ("rm -fr data", "rm -rf"),
        ("uv run memento plan accept P-001", "only the user"),
        ("memento review C-001 --evidence x --keep", "only the user"),
        ("memento upgrade --rung=2", "only the user"),
        ("memento upgrade --set=wire=", "only the user"),
        ("git push origin $(git branch --show-current) --force", "force-push"),
        ("git push origin `echo work` -f", "force-push"),
        ("git switch -c work && git switch - && git push", "default branch"),
        ("memento upgrade --set assistants= --yes", "only the user"),
        ("memento edit D-001 --status active", "only the user"),
        ("npx lerna@8 publish", "publishes"),
        ("./gradlew clean publishToSonatype", "publishes"),
        ("bash -e ./rm -rf x", "rm -rf"),
        ("uv -q run memento inbox approve k", "only the user"),
        ("git checkout -b src && git checkout main a.md && git push -u origin HEAD", None),
        ("uv run pytest -k publish; npm help publish; docker compose logs push", None),
        ("make deploy --help", None),
        ('echo "git push -f"', None),
        ("git push origin work # not -f", None),
        ("git switch -c work && git push -u origin HEAD", None),
        ("git push --dry-run", None),
        ("cat > notes <<'EOF'\ngit push -f\nEOF", None),
        (COMMIT_MESSAGE, None),
        ("make test; rm -f x", None),
        ("memento review && memento plan claim P-001 && memento upgrade", None),
        ("memento search 'plan approve' uninstall", None),
        ("echo 'unclosed", None),
    ],
)
def test_what_counts_as_a_door(all_wired, line, why):
    found = door_in(line, ["make deploy", "rm -rf"], all_wired.root)
    assert found is None if why is None else why in found


def test_each_assistant_is_asked_or_denied_in_its_own_shape(wired):
    push = "git push -f"
    assert (
        fire(wired, "claude", "doors", shell(push))["hookSpecificOutput"]["permissionDecision"]
        == "ask"
    )
    codex = fire(wired, "codex", "doors", shell(push))["hookSpecificOutput"]
    assert codex["permissionDecision"] == "deny" and codex["permissionDecisionReason"].endswith(
        push
    )
    assert (
        fire(wired, "gemini", "doors", shell(push) | {"tool_name": "run_shell_command"})["decision"]
        == "deny"
    )
    assert fire(wired, "cursor", "doors", {"command": push})["permission"] == "ask"
    copilot = {"toolName": "bash", "toolArgs": json.dumps({"command": push})}
    assert fire(wired, "copilot", "doors", copilot)["permissionDecision"] == "ask"
    assert fire(wired, "claude", "doors", shell(push) | {"cursor_version": "3"}) == {}
    assert fire(wired, "claude", "doors", shell("ls")) == {}
    runs = gate_control(wired, "doors")["runs"]
    assert (runs["blocked"], runs["passed"]) == (5, 1)
    assert wired.git("status --porcelain") == ""


def test_trouble_never_blocks(wired):
    for garbage in ("", "[1]", "{", '{"tool_input": 3, "cwd": 4}'):
        assert fire(wired, "gemini", "doors", garbage) == {}
    assert fire(wired, "gemini", "doors", shell("git push -f"), env={"PATH": "/nowhere"}) == {}
    assert wired.call(["memento-hook", "--from-the-future"]).stdout == "{}\n"
    wired.write("memento/config.yml", "rung: [")
    assert fire(wired, "claude", "doors", shell("git push -f")) == {}
    wired.commit()


def test_a_retired_gate_stops_acting_and_stays_retired(wired):
    wired.run("control retire --reason R --lesson L", gate_control(wired, "doors")["id"])
    wired.run("upgrade")
    assert fire(wired, "claude", "doors", shell("git push -f")) == {}


def test_a_session_gets_the_brief_and_each_note_once(wired):
    wired.run("add fact --title Cents --look-at src/money.py")
    read = {
        "session_id": "s",
        "tool_name": "Read",
        "tool_input": {"file_path": str(wired.root / "src/money.py")},
    }
    assert (
        "K-001 Cents"
        in fire(wired, "claude", "notes", read)["hookSpecificOutput"]["additionalContext"]
    )
    assert fire(wired, "claude", "notes", read) == {}
    started = fire(wired, "claude", "brief", {"session_id": "s", "source": "compact"})
    assert started == {
        "hookSpecificOutput": {
            "hookEventName": "SessionStart",
            "additionalContext": wired.out("brief"),
        }
    }
    assert fire(wired, "claude", "notes", read) != {}
    patch = {
        "tool_name": "apply_patch",
        "tool_input": {"command": "*** Update File: src/money.py\n"},
    }
    assert "K-001" in str(fire(wired, "codex", "notes", patch))


def test_only_a_manual_compaction_is_reminded_and_only_once(wired):
    manual = {"session_id": "s", "trigger": "manual"}
    assert fire(wired, "claude", "handover", manual | {"trigger": "auto"}) == {}
    assert fire(wired, "claude", "handover", manual)["decision"] == "block"
    assert fire(wired, "claude", "handover", manual) == {}
    wired.write(FOCUS, "Up to date.\n")
    assert fire(wired, "claude", "handover", manual | {"session_id": "another"}) == {}


def test_the_git_hook_refuses_a_broken_record_even_with_commit_all(wired):
    wired.write(f"{FACTS}/a.md", "# Fine\n")
    wired.commit()
    wired.write(f"{FACTS}/a.md", "---\nbroken\n---\n")
    assert "unreadable" in wired.call(["git", "commit", "-am", "x"], code=1).stderr
    assert gate_control(wired, "commit")["runs"]["blocked"] == 1
    wired.call([shutil.which("git"), "commit", "-am", "x"], env={"PATH": "/usr/bin:/bin"})


def test_status_notices_a_clone_without_its_hook(wired):
    clone = wired.clone("clone")
    assert "git hook is missing" in clone.out("status")
    clone.run("upgrade")
    assert "git hook is missing" not in clone.out("status")
    assert clone.git("status --porcelain") == ""
