"""The framework's text for one set of answers."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from memento_kit.workspace.config import Config
from memento_kit.workspace.files import read_text, shipped
from memento_kit.workspace.text import slug
from memento_kit.workspace.yaml_read import load_value

_WORKFLOW = ".github/workflows/memento.yml"


def revision() -> int:
    lines = read_text(shipped("templates") / "revisions.txt").splitlines()
    return max((int(line.split()[0]) for line in lines if line[:1].isdigit()), default=0)


def renames() -> dict[str, str]:
    return dict(load_value(read_text(shipped("templates") / "renames.yml")) or {})


def workflow_path(folder: str) -> str:
    """GitHub looks only at the top of the repository, wherever in it the workspace is."""
    if folder == ".":
        return _WORKFLOW
    return "../" * (folder.count("/") + 1) + _WORKFLOW.replace(".yml", f"-{slug(folder)}.yml")


def render(config: Config, folder: str = ".") -> dict[str, str]:
    """Each file's pristine text, by its path in the adopter's repository."""
    import copier

    answers = {
        "name": config.name,
        "rung": config.rung,
        "assistants": list(config.assistants),
        "one_way_doors": list(config.one_way_doors),
        "install_from": config.install_from if "ci" in config.wired else "",
        "folder": folder,
    }
    with TemporaryDirectory() as scratch:
        # A copy, because copier prefers a git tag to the files whenever it finds a repository.
        source, target = Path(scratch, "source"), Path(scratch, "target")
        shutil.copytree(shipped("templates"), source, copy_function=shutil.copyfile)
        shutil.copytree(shipped("framework"), source / "framework", copy_function=shutil.copyfile)
        # Empty settings keep the user's own copier defaults from overriding these answers.
        copier.run_copy(str(source), target, answers, settings=copier.Settings(), quiet=True)
        texts = {
            file.relative_to(target).as_posix(): file.read_text("utf-8")
            for file in sorted(target.rglob("*"))
            if file.is_file()
        }
    return {workflow_path(folder) if path == _WORKFLOW else path: texts[path] for path in texts}
