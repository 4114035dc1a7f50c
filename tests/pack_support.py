"""The example pack, as a git repository that the tests can change."""

import shutil

from support import CHECKOUT, Project

NO_PRINT = "controls/no-print.md.jinja"
RULES = "rules.md.jinja"


def example_pack(folder):
    pack = Project(shutil.copytree(CHECKOUT / "examples/house-rules", folder / "house-rules"))
    pack.git("init --quiet")
    pack.commit("Start the pack")
    return pack


def url_of(pack):
    return pack.root.as_uri()
