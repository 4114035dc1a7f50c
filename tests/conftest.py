import os
import shutil

import pytest
from support import TODAY, Project

from memento_kit.assistants.catalogue import ASSISTANTS

# Without cached bytecode, each of the thousands of commands would compile the package again.
UNSET = ("CI", "VISUAL", "NO_COLOR", "PYTHONDONTWRITEBYTECODE")
# The tests may themselves be run by an assistant.
UNSET += tuple(assistant.shell_variable for assistant in ASSISTANTS.values())


@pytest.fixture(scope="session", autouse=True)
def fixed_surroundings(tmp_path_factory):
    """No test sees the machine's date, git settings, editor or CI variables."""
    settings = tmp_path_factory.mktemp("home") / "gitconfig"
    settings.write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "MEMENTO_")) or name in UNSET:
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(settings))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("MEMENTO_TODAY", TODAY)
        patch.setenv("TZ", "UTC")
        patch.setenv("COLUMNS", "80")
        patch.setenv("PATH", Project.BIN, prepend=os.pathsep)
        yield


@pytest.fixture
def repo(tmp_path):
    """A git repository with one commit and no memento."""
    return Project.new(tmp_path / "shop")


@pytest.fixture(scope="session")
def scaffolded(tmp_path_factory, fixed_surroundings):
    project = Project.new(tmp_path_factory.mktemp("scaffolded") / "shop")
    project.run("init --yes --assistant claude")
    project.commit()
    return project


@pytest.fixture
def project(scaffolded, tmp_path):
    """A committed workspace at rung 2, with the starter controls C-001 to C-004."""
    return Project(shutil.copytree(scaffolded.root, tmp_path / "shop", symlinks=True))


def pytest_addoption(parser):
    parser.addoption(
        "--fuzz-seeds", type=int, default=1, help="How many seeds each fuzz test gets."
    )
    parser.addoption(
        "--update-snapshots", action="store_true", help="Rewrite the files in tests/snapshots."
    )


def pytest_generate_tests(metafunc):
    if "fuzz_seed" in metafunc.fixturenames:
        metafunc.parametrize("fuzz_seed", range(metafunc.config.getoption("--fuzz-seeds")))
