"""Run memento, and die without warning just before its Nth change to the work tree.

Usage: killer.py N ARGUMENTS...
"""

import os
import sys

from memento_kit.cli.main import main

KILLED = 99
remaining, root = int(sys.argv.pop(1)), os.getcwd()


def watch(event, arguments):
    global remaining
    if event in ("os.rename", "os.remove"):
        target = str(arguments[event == "os.rename"])
        if (
            target.startswith(root)
            and "/.git/memento/" not in target
            and not target.endswith("-tmp")
        ):
            remaining -= 1
            if not remaining:
                os._exit(KILLED)


sys.addaudithook(watch)
main()
