"""recorder.py LOG GATE ASSISTANT: run the real hook, and add a line to LOG on what passed."""

import json
import subprocess
import sys
from pathlib import Path

log, gate, assistant = sys.argv[1:]
sent = sys.stdin.read()
hook = [Path(sys.executable).with_name("memento-hook"), gate, assistant]
reply = subprocess.run(hook, input=sent, stdout=subprocess.PIPE, text=True, check=True).stdout
with open(log, "a", encoding="utf-8") as file:
    line = {"gate": gate, "payload": json.loads(sent), "reply": json.loads(reply)}
    file.write(json.dumps(line) + "\n")
print(reply, end="")
