import os
import sys

import pytest
from support import CHECKOUT, DIRECTIVES, DOWN, ENTER, Project, converse, posix_only


def test_a_fresh_workspace_has_nothing_to_repair_and_init_again_changes_nothing(project):
    assert project.out("check") == "No problems found.\n"
    before = project.snapshot()
    assert "already set up" in project.out("init --yes", cwd="src")
    assert project.snapshot() == before
    assert "upgrade --rung 1" in project.refused("init --rung 1")


def test_rung_two_installs_playbooks_as_skills_and_staggers_its_reviews(project):
    playbooks = list((project.root / "memento/protocols/playbooks").iterdir())
    assert len(playbooks) == 7
    for playbook in playbooks:
        for folder in (".agents", ".claude"):
            skill = project.read(f"{folder}/skills/memento-{playbook.stem}/SKILL.md")
            assert skill == playbook.read_text("utf-8")
            assert skill.startswith(f"---\nname: memento-{playbook.stem}\n")
    dates = [control["review_by"] for control in project.json("report")["controls"]]
    assert dates == ["2027-02-09", "2027-02-24", "2027-03-11", "2027-03-26"]
    assert len(project.read(DIRECTIVES)) <= 5000


def test_rung_one_is_one_page_and_answers_stay_text(repo):
    repo.run("init --rung 1 --name '{{ 7*7 }}: \"x\"' --one-way-door '{% if %} deploy, now'")
    assert sorted(repo.snapshot()) == [
        "AGENTS.md",
        "memento/config.yml",
        "memento/controls/C-001-only-the-user-calls-work-done.md",
        DIRECTIVES,
        "memento/scaffold.lock",
        "src/money.py",
    ]
    page = repo.read(DIRECTIVES)
    assert len(page) <= 2500
    assert '{{ 7*7 }}: "x"' in page and "`{% if %} deploy, now`" in page
    assert repo.store().workspace.config.one_way_doors == ("{% if %} deploy, now",)


def test_a_dry_run_writes_nothing_even_outside_git(tmp_path):
    assert "nothing was written" in Project(tmp_path).out("init --dry-run")
    assert not list(tmp_path.iterdir())


def test_host_files_keep_every_byte(repo):
    hosts = {
        "AGENTS.md": b"<!-- other:begin -->\r\ncaf\xe9\r\n<!-- other:end -->",
        "CLAUDE.md": b"",
        "GEMINI.md": b"\xef\xbb\xbf@./AGENTS.md\n",
    }
    for name, content in hosts.items():
        repo.write(name, content)
    repo.run("init --yes")
    after = repo.snapshot()
    assert after["AGENTS.md"].startswith(hosts["AGENTS.md"] + b"\r\n\r\n<!-- memento:begin -->\r\n")
    assert b"\n" not in after["AGENTS.md"].replace(b"\r\n", b"")
    assert b"\n@AGENTS.md\n" in after["CLAUDE.md"]
    assert after["GEMINI.md"] == hosts["GEMINI.md"]


@posix_only
@pytest.mark.parametrize(("link", "real"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_linked_host_files_get_one_block_and_no_import_of_themselves(repo, link, real):
    repo.write(real, "Ours.\n")
    (repo.root / link).symlink_to(real)
    repo.run("init --yes --rung 1")
    assert (repo.root / link).is_symlink()
    assert repo.read(real).count("memento:begin") == 1
    assert "@AGENTS.md" not in repo.read(real)


def test_the_interview_offers_defaults_from_the_repository(repo):
    repo.write("GEMINI.md", "Be brief.\n")
    rest = converse(
        repo.terminal("init"),
        ("Project name", ENTER),
        ("How much", "\x1b[A" + ENTER),
        ("Which assistants", ENTER),
        ("need your approval", "make deploy" + ENTER),
        ("kind of ids", DOWN + ENTER),
    )
    config = repo.store().workspace.config
    assert (config.name, config.rung, config.ids) == ("shop", 1, "random")
    assert (config.assistants, config.one_way_doors) == (("gemini",), ("make deploy",))
    assert "Next:" in rest


def test_ctrl_c_at_a_prompt_writes_nothing(repo):
    converse(repo.terminal("init"), ("Project name", "\x03"), code=130)
    assert list(repo.snapshot()) == ["src/money.py"]


def test_bad_answers_are_refused_with_the_nearest_good_one(repo):
    assert "Did you mean claude?" in repo.refused("init --assistant clade")
    assert "not a known rung" in repo.refused("init --rung 7")
    assert "memento init" in repo.refused("report")


def test_the_wheel_works_outside_the_checkout(repo, tmp_path):
    site, python = tmp_path / "site", [sys.executable, "-m"]
    Project(CHECKOUT).call([*python, "hatchling", "build", "-t", "wheel", "-d", str(tmp_path)])
    (wheel,) = tmp_path.glob("*.whl")
    repo.call([*python, "pip", "install", "--no-deps", "--no-index", "-t", str(site), str(wheel)])
    env = {"PYTHONPATH": str(site), "PATH": f"{site / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    where = "from memento_kit.workspace.files import shipped; print(shipped('templates'))"
    assert repo.call([sys.executable, "-c", where], env=env).stdout.startswith(str(site))
    repo.run("init --yes --assistant claude", env=env)
    assert "C-001  overdue" in repo.out("report --as-of 40d", env=env)
    assert repo.exists(".claude/skills/memento-planning/SKILL.md")
    assert repo.out("guide ladder", env=env).startswith("# ")
