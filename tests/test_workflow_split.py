"""An upgrade from the release whose one workflow ran both the check and the report."""

import shutil

import pytest
import yaml
from support import CHECKOUT, Project

from memento_kit.governance.gate_health import why_it_cannot_act
from memento_kit.scaffold import journal
from memento_kit.scaffold.changes import carry_out
from memento_kit.scaffold.render import render
from memento_kit.scaffold.upgrade import prepare_upgrade

CHECK = ".github/workflows/memento.yml"
WEEKLY = ".github/workflows/memento_weekly.yml"
TRIGGERS = True  # YAML reads the key `on` so.


@pytest.fixture
def old(tmp_path):
    project = Project(shutil.copytree(CHECKOUT / "archive/format-1", tmp_path / "shop"))
    project.git("init --quiet")
    project.commit()
    return project


def test_the_undivided_workflow_still_counts_as_wired(old):
    assert why_it_cannot_act(old.store().workspace, "ci") == ""


def test_an_unedited_workflow_becomes_the_two_of_a_fresh_workspace(old):
    old.run("upgrade")
    fresh = render(old.store().workspace.config)
    assert (old.read(CHECK), old.read(WEEKLY)) == (fresh[CHECK], fresh[WEEKLY])
    assert list(yaml.safe_load(old.read(CHECK))[TRIGGERS]) == ["pull_request"]
    assert "Already up to date" in old.out("upgrade")


def test_the_gates_control_covers_both_workflows(old):
    old.run("upgrade")
    controls = {found["path"]: found["control"] for found in old.json("control scan")}
    assert controls[WEEKLY] == controls[CHECK] is not None


def test_each_edit_goes_to_the_workflow_that_it_concerns(old):
    old.replace(CHECK, "name: memento\n", "name: Memory\n")
    old.replace(CHECK, "17 6 * * 1", "0 9 * * 5")
    old.replace(CHECK, "  pull_request:\n", "  pull_request:\n    branches: [main]\n")
    old.replace(CHECK, "ubuntu-latest", "self-hosted")
    old.replace(CHECK, "memento check;", "memento check --json;")
    old.run("upgrade")
    check, weekly = (yaml.safe_load(old.read(path)) for path in (CHECK, WEEKLY))
    assert check["name"] == "Memory"
    assert check[TRIGGERS] == {"pull_request": {"branches": ["main"]}}
    assert weekly[TRIGGERS] == {"schedule": [{"cron": "0 9 * * 5"}], "workflow_dispatch": None}
    assert "--json" in old.read(CHECK) and "--json" not in old.read(WEEKLY)
    assert "self-hosted" in old.read(CHECK) and "self-hosted" in old.read(WEEKLY)


def test_a_kill_between_the_two_files_loses_no_edit(old):
    old.replace(CHECK, "17 6 * * 1", "0 9 * * 5")
    killed = prepare_upgrade(old.store(), {})
    journal.begin(killed.store.workspace, killed.writes, killed.new_lock)
    carry_out(killed.store.workspace, killed.writes[0])
    old.run("upgrade")
    assert "0 9 * * 5" in old.read(WEEKLY) and "cron" not in old.read(CHECK)


def test_a_deleted_workflow_brings_back_neither(old):
    (old.root / CHECK).unlink()
    old.run("upgrade")
    old.run("upgrade")
    assert not old.exists(CHECK) and not old.exists(WEEKLY)
