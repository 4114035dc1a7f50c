import json
import random
import shutil
import sys
import tomllib

import pytest
import yaml
from support import FACTS, posix_only

from memento_kit.scaffold.wiring import lefthook
from memento_kit.scaffold.wiring.json_host import Hook, JsonHost, Wanted

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "théirs"}]}
WANTED = Wanted(
    {"doors claude": Hook("Pre", {"command": "memento-hook doors claude"})},
    {"command": "memento"},
    True,
)


def hosts(project):
    return {
        path: text for path, text in project.snapshot().items() if not path.startswith("memento/")
    }


def gates(project, flags=""):
    return [c["gate"] for c in project.json(f"list --kind control {flags}") if "gate" in c]


def test_wiring_keeps_what_hosts_had_and_unwiring_leaves_no_trace(repo):
    repo.write(
        ".claude/settings.json",
        json.dumps({"a": 1.50, "hooks": {"PreToolUse": [THEIRS]}}, indent="\t"),
    )
    repo.write(".gemini/settings.json", '{\n  // mine\n  "theme": "dark"\n}\n')
    repo.write(".codex/config.toml", '# mine\r\nmodel = "x"')
    repo.write(".mcp.json", "")
    before = hosts(repo)
    result = repo.run(
        "init --rung 3 --assistant claude --assistant gemini --assistant codex --assistant cursor"
    )
    assert "Add this to .gemini/settings.json by hand" in result.stdout
    assert "No CI workflow was written" in result.stderr
    assert hosts(repo)[".gemini/settings.json"] == before[".gemini/settings.json"]
    assert json.loads(repo.read(".claude/settings.json"))["hooks"]["PreToolUse"][0] == THEIRS
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["memento"]["args"] == [
        "mcp"
    ]
    assert not any(str(repo.root).encode() in text for text in repo.snapshot().values())
    assert gates(repo) == ["brief", "doors", "commit", "notes", "handover"]
    owners = {found["name"]: found["control"] for found in repo.json("control scan")}
    assert owners.pop("PreToolUse théirs") is None and len(set(owners.values()) - {None}) == 5
    assert ".gemini/settings.json is not wired" in repo.out("status")
    assert "by hand" in repo.out("upgrade")
    repo.run("uninstall --yes")
    assert (hosts(repo), gates(repo)) == (before, [])
    assert not repo.exists(".git/hooks/pre-commit")


def test_unwiring_one_gate_retires_its_control_and_rewiring_registers_another(project):
    project.run("upgrade --rung 3 --set wire=brief,doors")
    project.run("upgrade --set wire=brief")
    assert "doors" not in project.read(".claude/settings.json")
    assert project.control("C-006")["reason"] == "It was unwired."
    project.run("upgrade --set wire=brief,doors")
    assert gates(project, "--all") == ["brief", "doors", "doors"]
    project.run("upgrade --rung 2")
    assert gates(project) == [] and not project.exists(".claude/settings.json")


@pytest.mark.parametrize("seed", range(3))
def test_any_layout_of_json_comes_back_byte_for_byte(seed):
    rng = random.Random(seed)
    choices = {
        "hooks": [{}, {"Pre": []}, {"Pre": [THEIRS], "enabled": True}],
        "mcpServers": [{}, {"other": {}}, {"memento": {"command": "mine"}}],
        "version": [1],
        "note": ['}{"'],
    }
    for _ in range(100):
        data = {
            key: rng.choice(choices[key]) for key in rng.sample(sorted(choices), rng.randint(0, 4))
        }
        text = json.dumps(data, indent=rng.choice([None, 2, "\t"])).replace(
            "{}", rng.choice(["{}", "{ }", "{\n}"])
        )
        text = rng.choice(["", "\ufeff"]) + (text + rng.choice(["", "\n"])).replace(
            "\n", rng.choice(["\n", "\r\n"])
        )
        host = JsonHost(text, None)
        wired = host.bring_to(WANTED)
        assert (
            json.loads(wired.removeprefix("\ufeff"))["hooks"]["Pre"][-1]
            == WANTED.hooks["doors claude"].entry
        )
        assert JsonHost(wired, host.was).bring_to(WANTED) == wired
        assert JsonHost(wired, host.was).bring_to(Wanted({})) == text


@posix_only
@pytest.mark.parametrize(
    ("path", "script", "hooks_path"),
    [
        (".git/hooks/pre-commit", "#!/bin/sh\ntouch ran\nexit 0", None),
        (".git/hooks/pre-commit", f"#!{sys.executable}\nopen('ran', 'w')\n", None),
        (".githooks/pre-commit", "#!/usr/bin/env bash\nset -eu\nexec touch ran\n", ".githooks"),
    ],
)
def test_an_existing_git_hook_keeps_working(project, path, script, hooks_path):
    project.write(path, script).chmod(0o755)
    if hooks_path:
        project.git(f"config core.hooksPath {hooks_path}")
    project.run("upgrade --rung 3")
    project.commit()
    assert project.exists("ran")
    project.write(f"{FACTS}/a.md", "---\nbroken\n---\n")
    project.git("add --all")
    project.git("commit -m x", code=1)
    project.run("upgrade --rung 2")
    assert project.read(path) == script
    project.commit()


def test_a_hooks_folder_outside_the_repository_is_not_written(project, tmp_path):
    project.git(f"config core.hooksPath '{tmp_path / 'shared-hooks'}'")
    assert "memento-hook commit" in project.out("upgrade --rung 3")
    assert not (tmp_path / "shared-hooks").exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "pre-push:\n  commands:\n    t: {run: x}",
        "pre-commit:\n    parallel: true\n\n    commands:  # ours\n        lint:\n            run: x\n",
        "pre-commit:\r\n  jobs:\r\n  - run: x\r\npre-push:\r\n  commands:\r\n    t: {run: x}\r\n",
    ],
)
def test_lefthook_gets_a_command_beside_its_own(text):
    wired = lefthook.with_command(text, "check $?", "")
    assert yaml.safe_load(wired)["pre-commit"]["commands"]["memento"] == {"run": "check $?"}
    assert lefthook.without_command(wired, "check $?", "") == text


def test_the_workflow_goes_to_the_top_of_a_monorepo_and_passes_actionlint(repo):
    source = "git+https://example.com/a b\"$(x)'.git@v1"
    repo.run("init 'apps/my web' --rung 3 --install-from", source)
    path = ".github/workflows/memento-apps-my-web.yml"
    job = yaml.safe_load(repo.read(path))["jobs"]["memento"]
    assert (job["env"]["MEMENTO_SOURCE"], job["steps"][-1]["working-directory"]) == (
        source,
        "apps/my web",
    )
    repo.call(["memento-hook", "wired", "ci"], cwd="apps/my web")
    repo.write(f"apps/my web/{FACTS}/a.md", "---\nbroken\n---\n")
    repo.git("add --all")
    repo.git("commit -m x", code=1)
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    repo.call(["actionlint", path])
