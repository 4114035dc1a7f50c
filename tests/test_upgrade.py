import random
import shutil

import pytest
from support import CHECKOUT, DIRECTIVES, ENTER, FOCUS, MEMORY, Project, converse

from memento_kit.scaffold import render
from memento_kit.scaffold.merge import merge
from memento_kit.scaffold.upgrade import plan_upgrade

LOCK = "memento/scaffold.lock"
PLANNING = "memento/protocols/playbooks/planning.md"
COMMITS = "memento/protocols/standards/commits.md"


@pytest.fixture
def future(tmp_path, monkeypatch):
    """A copy of the framework and templates that stands for a later release."""
    for folder in ("framework", "templates"):
        shutil.copytree(CHECKOUT / folder, tmp_path / "future" / folder)
    monkeypatch.setattr(render, "shipped", lambda name: tmp_path / "future" / name)
    return Project(tmp_path / "future")


def upgrade(project, **answers):
    plan = plan_upgrade(project.store(), answers)
    plan.apply()
    return plan


def rename_template(future, old, new):
    templates = future.root / "templates/project"
    (templates / f"{old}.jinja").rename(templates / f"{new}.jinja")
    future.append("templates/renames.yml", f"{old}: {new}\n")


def test_graduating_keeps_a_rule_and_records_the_move(repo):
    repo.run("init --yes --rung 1")
    repo.append(DIRECTIVES, "- Never round money.\n")
    repo.write(DIRECTIVES, repo.read(DIRECTIVES).replace("\n", "\r\n"))
    repo.run("control retire C-001 --reason R --lesson L")
    assert "upgrade --rung 2" in repo.out("upgrade")
    before = repo.snapshot()
    assert "+## Memory" in repo.out("upgrade --rung 2 --dry-run")
    assert repo.snapshot() == before
    repo.run("upgrade --rung 2 --because 'We lost a day: twice'")
    text = repo.read(DIRECTIVES)
    assert "## Memory\r\n" in text and text.endswith("- Never round money.\r\n")
    assert repo.json("show D-001")["body"] == "We lost a day: twice\n"
    assert repo.ids("list --kind control") == ["C-002", "C-003", "C-004"]
    assert "Already up to date" in repo.out("upgrade")
    assert repo.codes() == []


def test_a_line_added_anywhere_in_the_one_page_survives_without_conflict(project):
    config = project.store().workspace.config
    short, full = (render.render(config._replace(rung=rung))[DIRECTIVES] for rung in (1, 2))
    lines = short.splitlines(keepends=True)
    for at in range(len(lines) + 1):
        merged = merge(short, "".join([*lines[:at], "- Mine.\n", *lines[at:]]), full)
        assert not merged.conflict
        assert merged.text.replace("- Mine.\n", "", 1) == full != merged.text


def test_going_down_and_up_respects_what_the_user_did(project):
    project.append(PLANNING, "Ask finance.\n")
    project.write(FOCUS, "Ours.\n")
    (project.root / COMMITS).unlink()
    project.commit()
    clone = project.clone("teammate", "--depth 1")
    down = clone.run("upgrade --rung 1")
    assert f"{PLANNING} (no longer installed, but it holds your edits)" in down.stdout
    assert "C-002, C-003, C-004" in down.stderr
    assert not clone.exists(".claude") and not clone.exists(".agents")
    clone.run("upgrade --rung 2")
    assert clone.read(PLANNING) == project.read(PLANNING)
    assert (clone.read(FOCUS), clone.exists(COMMITS)) == ("Ours.\n", False)
    assert len(clone.ids("list --kind control")) == 4


def test_a_real_conflict_leaves_markers_until_they_are_settled(project):
    project.replace(DIRECTIVES, "directives for shop", "rules of the house")
    assert DIRECTIVES in project.run("upgrade --set name=store", code=1).stderr
    assert "rules of the house" in project.read(DIRECTIVES)
    assert project.codes(code=1) == ["conflict-markers"]
    assert "markers" in project.refused("upgrade --set name=mall")
    project.write(DIRECTIVES, "# Settled\n")
    assert project.codes() == []


def test_an_answer_edited_in_the_config_is_merged_in(project):
    project.replace(
        "memento/config.yml", "one_way_doors: []", "one_way_doors:  # ours\n  - make ship"
    )
    project.run("upgrade --set assistants=gemini")
    assert "`make ship`" in project.read(DIRECTIVES)
    assert "# ours\n  - make ship" in project.read("memento/config.yml")
    assert project.exists("GEMINI.md") and not project.exists("CLAUDE.md")
    assert "Did you mean name?" in project.refused("upgrade --set nane=x")


def test_a_renamed_file_takes_its_edits_along(project, future):
    project.append(COMMITS, "Sign them.\n")
    new = COMMITS.replace("commits", "git")
    rename_template(future, COMMITS, new)
    future.write(
        "framework/standards/commits.md", "New.\n" + future.read("framework/standards/commits.md")
    )
    upgrade(project)
    assert not project.exists(COMMITS)
    assert project.read(new).startswith("New.\n") and project.read(new).endswith("Sign them.\n")


def test_an_older_memento_refuses_a_newer_workspace(project, future):
    future.append("templates/revisions.txt", "9999 later\n")
    upgrade(project)
    for line in ("upgrade", "upgrade --relock", "init", "uninstall --yes"):
        assert "Install a newer memento-kit" in project.refused(line)
    project.replace("memento/config.yml", "format: 1", "format: 2")
    assert "Install a newer memento-kit" in project.refused("list")


@pytest.mark.parametrize(
    "damage", [None, "<<<<<<< HEAD\n", '{"path": "AGENTS.md", "base": "xx"}\n']
)
def test_a_lost_or_damaged_lock_has_a_way_out(project, damage):
    project.append(DIRECTIVES, "- Mine.\n")
    (project.root / COMMITS).unlink()
    project.append(LOCK, damage) if damage else (project.root / LOCK).unlink()
    assert "--relock" in project.refused("upgrade")
    before = project.snapshot()
    project.run("upgrade --relock")
    assert project.snapshot() | {LOCK: ""} == before | {LOCK: ""}
    project.run("upgrade --set name=store")
    assert project.read(DIRECTIVES).startswith("# Core directives for store")
    assert project.read(DIRECTIVES).endswith("- Mine.\n") and not project.exists(COMMITS)


def test_a_folder_made_by_hand_is_adopted_as_it_is(repo, future):
    theirs = "memento/protocols/playbooks/PLANNING_PLAYBOOK.md"
    repo.write(DIRECTIVES, "# Our rules\n")
    repo.write(theirs, "# How we plan\n")
    repo.write(
        f"{MEMORY}/evidence-archive/finding-cache-2026-05-01.md",
        "---\ndescription: Cause: a cache\ntype: finding\nstatus: banked\n---\n# Cache\n",
    )
    before = repo.snapshot()
    repo.run("init --yes")
    future.append("framework/directives.md", "More.\n")
    assert not upgrade(repo).conflicts
    assert repo.snapshot().items() >= before.items()
    assert not repo.exists(PLANNING)
    assert repo.read(".agents/skills/memento-planning/SKILL.md").endswith(
        f"`{theirs}` and follow it.\n"
    )
    assert repo.json("show finding-cache-2026-05-01")["description"] == "Cause: a cache"
    repo.run("check")


@pytest.mark.parametrize("text", ["", "Ours", "Ours\n", "Ours\r\n\r\n", "\ufeff"])
def test_uninstall_leaves_host_files_as_they_were(repo, text):
    repo.write("CLAUDE.md", text)
    before = repo.snapshot()
    repo.run("init --yes")
    assert "--yes" in repo.refused("uninstall")
    repo.run("uninstall --yes")
    assert {k: v for k, v in repo.snapshot().items() if not k.startswith("memento/")} == before
    assert repo.exists(FOCUS)


def test_uninstall_keeps_what_the_user_wrote_and_init_undoes_it(project):
    skill = ".claude/skills/memento-planning/SKILL.md"
    project.append(skill, "Mine.\n")
    project.replace("AGENTS.md", "## Memento\n", "## Memento\nSpeak Dutch.\n")
    converse(project.terminal("uninstall"), ("Take Memento out", "y" + ENTER))
    assert project.read("AGENTS.md") == "Speak Dutch.\n"
    assert project.read(skill).endswith("Mine.\n")
    project.run("init --yes")
    assert "memento:begin" in project.read("AGENTS.md") and project.exists(".agents")


def test_status_gives_evidence_for_the_next_rung(repo):
    repo.run("init --yes --rung 1")
    assert repo.json("status")["next_rung_evidence"] == []
    for name in "ab":
        repo.write(f"{MEMORY}/institutional-memory/frictions/{name}.md", "C-001 was ignored.\n")
    repo.replace(LOCK, f'"revision": {render.revision()}', '"revision": 0')
    shown = repo.out("status", today="2027-03-01")
    for expected in ("2 frictions", "C-001 is overdue", "Newer framework", "by frictions a, b"):
        assert expected in shown


def test_status_does_not_argue_with_a_step_down(project):
    for title in "AB":
        project.run(f"add friction --title {title}")
    project.run("upgrade --rung 1")
    assert project.json("status")["next_rung_evidence"] == []


def mutate(rng, text, line):
    lines = text.splitlines(keepends=True)
    at = rng.randint(0, len(lines))
    replaceable = at < len(lines) and not any(
        m in lines[at] for m in ("{%", "mine-", "<!--", "---")
    )
    lines[at : at + (replaceable and rng.random() < 0.4)] = [line]
    return "".join(lines)


@pytest.mark.parametrize("seed", range(4))
def test_no_line_of_the_users_is_ever_lost(project, future, seed):
    rng, written = random.Random(seed), []
    sources = ["directives.md", "agents-block.md", "playbooks/planning.md", "standards/commits.md"]
    standard = COMMITS
    for turn in range(8):
        for path in rng.sample(
            [DIRECTIVES, "AGENTS.md", "CLAUDE.md", PLANNING, standard, FOCUS], 4
        ):
            if project.exists(path):
                written.append(f"mine-{len(written)}.\n")
                project.write(path, mutate(rng, project.read(path), written[-1]))
        for name in (f"framework/{source}" for source in rng.sample(sources, 2)):
            future.write(name, mutate(rng, future.read(name), f"Framework {turn}.\n"))
        if rng.random() < 0.3:
            old, standard = standard, COMMITS.replace("commits", f"commits{turn}")
            rename_template(future, old, standard)
        if turn == 6:
            (future.root / f"templates/project/{PLANNING}.jinja").unlink()
        for path in upgrade(project, rung=str(rng.choice([1, 2, 2]))).conflicts:
            lines = project.read(path).splitlines(keepends=True)
            project.write(
                path, "".join(x for x in lines if x[:7] not in ("<" * 7, "=" * 7, ">" * 7))
            )
        tree = b"".join(project.snapshot().values()).decode()
        assert [line for line in written if line not in tree] == []


def test_rewrapping_by_a_formatter_is_no_edit(project):
    project.write(PLANNING, project.read(PLANNING).replace(". ", ".\n"))
    project.run("upgrade --rung 1")
    assert not project.exists(PLANNING)
