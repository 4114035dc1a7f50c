import shutil
import socket

import pytest
from assistant_shop import build_shop
from drivers import DRIVERS
from scripted_model import ScriptedModel
from support import Project


@pytest.fixture(scope="session")
def model():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("These tests must have no network. Run `make test-assistants`.", returncode=2)
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def shops(tmp_path_factory, fixed_surroundings):
    """Gives the shop that is wired for an assistant, built at its first use."""
    built = {}

    def shop_for(name):
        if name not in built:
            built[name] = build_shop(tmp_path_factory.mktemp(name) / "shop", name)
        return built[name]

    return shop_for


@pytest.fixture
def start(shops, model, tmp_path):
    """Gives an assistant in a copy of the shop, whose branch `topic` differs from its remote's."""

    def start(name, wired_for=None):
        source = shops(wired_for or name).root
        project = Project(shutil.copytree(source, tmp_path / "shop", symlinks=True))
        project.git("init --quiet --bare ../remote.git")
        project.git("remote add origin ../remote.git")
        project.git("push --quiet origin HEAD:refs/heads/topic")
        project.git("branch topic HEAD~1")
        return DRIVERS[name](project, model, tmp_path / "home")

    return start


@pytest.fixture(params=DRIVERS)
def assistant(request, start):
    return start(request.param)
