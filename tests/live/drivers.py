"""Starting each maker's assistant against the scripted model, in a home folder of its own."""

import json
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from scripted_model import MAIN, SUBAGENT, Call
from support import CHECKOUT, Project

PACKAGES = CHECKOUT / "build/assistants/node_modules"
_MACHINE = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
_KEY = "not-a-key"


def texts_in(value):
    """Every string in some JSON."""
    if isinstance(value, str):
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [text for one in inner for text in texts_in(one)]


class Driver:
    """What all assistants share. A subclass says how one is started, and what its tools take."""

    patience = 180  # Seconds.

    def __init__(self, project, model, home):
        self.project, self.model, self.home = project, model, Project(home)
        self.trusts = True
        self.flags = []
        self.printed = ""
        node = Path(shutil.which("node")).parent
        self.path = os.pathsep.join([Project.BIN, str(node), "/usr/bin", "/bin", "/usr/sbin"])
        (home / "tmp").mkdir(parents=True)

    def run(self, *calls, prompt="", subagent=(), cwd="", again=False):
        """Play one turn, and return all that the model had been sent by the end of it."""
        self.model.load(calls, subagent)
        self.start(f"{MAIN} {prompt}".strip(), cwd, again)
        assert self.model.requests[MAIN] and not self.model.unplayed, self.printed
        return self.sent(MAIN)

    def compact(self):
        self.model.load([], [])
        self.start("/compact", again=True)

    def sent(self, agent, number=-1):
        return "\n".join(texts_in(self.model.requests[agent][number]))

    def start(self, prompt, cwd="", again=False):
        # Debian's /etc/profile resets PATH in the login shells that some of them start.
        self.home.write(".bash_profile", f"export PATH='{self.path}'\n")
        folder = self.project.root / cwd
        env = {"HOME": str(self.home.root), "TMPDIR": str(self.home.root / "tmp")}
        env |= {"PATH": self.path, "PWD": str(folder), "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
        env |= {name: os.environ[name] for name in ("GIT_CONFIG_GLOBAL", "MEMENTO_TODAY")}
        env |= self.set_up()
        result = subprocess.run(
            [*map(str, self.command(prompt, again)), *self.flags],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=self.patience,
        )
        self.printed = result.stdout + result.stderr

    def record_into(self, log):
        """Put a `memento-hook` first on PATH that logs what the real one is sent, and answers."""
        recorder = Path(__file__).with_name("recorder.py")
        script = f'#!/bin/sh\nexec {sys.executable} {recorder} {log} "$@"\n'
        self.home.write("bin/memento-hook", script).chmod(0o755)
        self.path = f"{self.home.root / 'bin'}{os.pathsep}{self.path}"

    def file(self, name):
        return str(self.project.root / name)

    def patch(self, name, old, new):
        change = f"*** Update File: {name}\n@@\n-{old}\n+{new}\n"
        return Call("apply_patch", f"*** Begin Patch\n{change}*** End Patch\n")


class Claude(Driver):
    name = "claude"

    def set_up(self):
        switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY")
        off = dict.fromkeys((*switches, "DISABLE_AUTOUPDATER"), "1")
        return off | {"ANTHROPIC_BASE_URL": self.model.url, "ANTHROPIC_API_KEY": _KEY}

    def command(self, prompt, again):
        program = PACKAGES / f"@anthropic-ai/claude-code-{_MACHINE}/claude"
        allowed = ["--allowedTools", "Bash,Read,Edit,mcp__memento"]
        resume = ["--continue"] if again else []
        return [program, "-p", prompt, "--permission-mode", "acceptEdits", *resume, *allowed]

    def shell(self, command):
        return Call("Bash", {"command": command})

    def read(self, name):
        return Call("Read", {"file_path": self.file(name)})

    def edit(self, name, old, new):
        return Call("Edit", {"file_path": self.file(name), "old_string": old, "new_string": new})

    def delegate(self):
        task = {"description": "look", "prompt": SUBAGENT, "subagent_type": "general-purpose"}
        return [Call("Agent", task | {"run_in_background": False})]

    def search(self, query):
        return [Call("mcp__memento__search", {"query": query})]


class Codex(Driver):
    name = "codex"

    def set_up(self):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            projects."{self.project.root}".trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{self.model.url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """
        self.home.write(".codex/config.toml", settings)
        return {"SCRIPTED_KEY": _KEY}

    def compact(self):
        """Outside its terminal, it compacts only when a limit is passed."""
        self.flags = ["-c", "model_auto_compact_token_limit=10"]
        self.model.load([], [])
        self.start("Go on.", again=True)
        self.flags = []

    def command(self, prompt, again):
        # Its sandbox would stop a push by itself, and so hide whether the hook did.
        options = ["-s", "danger-full-access"]
        options += ["--dangerously-bypass-hook-trust"] if self.trusts else []
        resume = ["resume", "--last"] if again else []
        return ["node", PACKAGES / "@openai/codex/bin/codex.js", "exec", *options, *resume, prompt]

    def shell(self, command):
        return Call("exec_command", {"cmd": command})

    def read(self, name):
        return self.shell(f"sed -n 1,200p {self.file(name)}")

    def edit(self, name, old, new):
        return self.patch(name, old, new)

    def delegate(self):
        def wait(request):
            started = json.loads(
                [item for item in request["input"] if "output" in item][-1]["output"]
            )
            return Call("wait_agent", {"targets": [started["agent_id"]]}, "multi_agent_v1")

        return [Call("spawn_agent", {"message": SUBAGENT}, "multi_agent_v1"), wait]

    def search(self, query):
        return [
            self.shell("sleep 8"),  # It does not wait for a server to connect.
            Call("tool_search", {"query": "memento search"}),
            Call("search", {"query": query}, "mcp__memento"),
        ]


class Gemini(Driver):
    name = "gemini"
    threshold = 0.5

    def compact(self):
        """Outside its terminal, it compacts only when a limit is passed, and only a long history."""
        self.run(self.shell("seq 1 3000"), again=True)
        self.run(again=True)
        self.threshold = 0.0001
        self.run(again=True)
        self.threshold = 0.5

    def set_up(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"compressionThreshold": self.threshold},
            "telemetry": {"enabled": False},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        trusted = {str(self.project.root): "TRUST_FOLDER"} if self.trusts else {}
        self.home.write(".gemini/settings.json", json.dumps(settings))
        self.home.write(".gemini/trustedFolders.json", json.dumps(trusted))
        env = {"GOOGLE_GEMINI_BASE_URL": self.model.url, "GEMINI_API_KEY": _KEY}
        return env | {"GEMINI_MODEL": "gemini-2.5-pro"}

    def command(self, prompt, again):
        program = PACKAGES / "@google/gemini-cli/bundle/gemini.js"
        return ["node", program, "-p", prompt, "--yolo", *(["--resume", "latest"] if again else [])]

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def read(self, name):
        return Call("read_file", {"file_path": self.file(name)})

    def edit(self, name, old, new):
        change = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return Call("replace", {"file_path": self.file(name)} | change)

    def delegate(self):
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": SUBAGENT})]

    def search(self, query):
        return [Call("mcp_memento_search", {"query": query})]


class Copilot(Driver):
    name = "copilot"
    model_name = "gpt-4.1"

    def set_up(self):
        trusted = [str(self.project.root)] if self.trusts else []
        self.home.write(".copilot/config.json", json.dumps({"trustedFolders": trusted}))
        env = {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_OFFLINE": "true"}
        # It unpacks itself there, which is too slow to do for each test.
        env["XDG_CACHE_HOME"] = str(PACKAGES.parent / "cache")
        return env | {"COPILOT_MODEL": self.model_name, "COPILOT_AUTO_UPDATE": "false"}

    def compact(self):
        """It has compacted within seconds, but then waits a minute before it exits."""
        self.patience = 15
        with suppress(subprocess.TimeoutExpired):
            super().compact()
        self.patience = Driver.patience

    def command(self, prompt, again):
        program = PACKAGES / f"@github/copilot-{_MACHINE}/copilot"
        return [program, "-p", prompt, "--yolo", *(["--continue"] if again else [])]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "run"})

    def read(self, name):
        return Call("view", {"path": self.file(name)})

    def edit(self, name, old, new):
        return Call("edit", {"path": self.file(name), "old_str": old, "new_str": new})

    def delegate(self):
        task = {"name": "look", "description": "look", "prompt": SUBAGENT}
        return [Call("task", task | {"agent_type": "general-purpose", "mode": "sync"})]

    def search(self, query):
        return [Call("memento-search", {"query": query})]


class Opencode(Driver):
    name = "opencode"

    def compact(self):
        """Outside its terminal, it compacts only when the context is said to be full."""
        self.model.tokens = 1_000_000
        self.run(again=True)

    def set_up(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {}}
        provider["models"]["model"] = {"limit": {"context": 200_000, "output": 1000}}
        provider["options"] = {"baseURL": f"{self.model.url}/v1", "apiKey": _KEY}
        settings = {"model": "scripted/model", "provider": {"scripted": provider}}
        self.home.write(".config/opencode/opencode.json", json.dumps(settings))
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
        off = {f"OPENCODE_DISABLE_{name}": "1" for name in switches}
        return off | {"npm_config_offline": "true"}

    def command(self, prompt, again):
        program = PACKAGES / f"opencode-{_MACHINE}/bin/opencode"
        return [program, "run", *(["--continue"] if again else []), prompt]

    def shell(self, command):
        return Call("bash", {"command": command, "description": "run"})

    def read(self, name):
        return Call("read", {"filePath": self.file(name)})

    def edit(self, name, old, new):
        return Call("edit", {"filePath": self.file(name), "oldString": old, "newString": new})

    def delegate(self):
        return [
            Call("task", {"description": "look", "prompt": SUBAGENT, "subagent_type": "general"})
        ]

    def search(self, query):
        return [Call("memento_search", {"query": query})]


DRIVERS = {driver.name: driver for driver in (Claude, Codex, Gemini, Copilot, Opencode)}
