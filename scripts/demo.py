"""Walk through the main job in a scratch repository."""

import shlex
import subprocess
import sys
from tempfile import TemporaryDirectory

STEPS = [
    "init --name shop --rung 1 --assistant claude --yes",
    "control add --title 'Approve every commit by hand' --owner platform --enforcement ask"
    " --failure-criterion 'Nobody refuses a commit for a month.' --review-by 30d",
    "control add --title 'Scan commits for secrets' --owner security --enforcement block"
    " --failure-criterion 'A key reaches the main branch.' --review-by 90d",
    "control retire C-002 --reason 'Every request was approved.'"
    " --lesson 'A gate that never refuses only costs time.'",
    "report --as-of 45d",
]

with TemporaryDirectory() as scratch:
    subprocess.run(["git", "init", "--quiet", scratch], check=True)
    for step in STEPS:
        print(f"\n$ memento {step}", flush=True)
        command = [sys.executable, "-m", "memento_kit", *shlex.split(step)]
        subprocess.run(command, cwd=scratch, check=True)
