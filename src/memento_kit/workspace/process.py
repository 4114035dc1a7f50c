"""Running a user's command as if memento were not in between."""

import errno
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from select import select
from shutil import which
from threading import Event, Thread
from typing import IO, Any, BinaryIO, NoReturn

NOT_RUNNABLE, NOT_FOUND = 126, 127
_SIGNALS = ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2")


def run_through(
    command: Sequence[str], tap: Callable[[bytes], None] | None = None, out: BinaryIO | None = None
) -> int:
    """The exit code, negative for a signal. `tap` sees the output on its way to `out`."""
    children: list[subprocess.Popen[bytes]] = []

    def forward(number: int, _: object) -> None:
        if not (number in (signal.SIGINT, getattr(signal, "SIGQUIT", 0)) and _terminal_tells_it()):
            for child in children:
                child.send_signal(number)

    numbers = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
    former = {
        n: signal.signal(n, forward) for n in numbers if signal.getsignal(n) != signal.SIG_IGN
    }
    try:
        pipe = subprocess.PIPE if tap else None
        program = which(command[0]) or command[0]  # Windows needs this to find npm.cmd.
        start: Callable[[list[str]], subprocess.Popen[Any]] = partial(
            subprocess.Popen, stdout=pipe, stderr=pipe, close_fds=False
        )
        try:
            child = start([program, *command[1:]])
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            child = start(
                ["sh", program, *command[1:]]
            )  # As git and shells do without a `#!` line.
    except OSError as error:
        print(f"memento: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_RUNNABLE
    else:
        children.append(child)
        streams = (
            ((child.stdout, out or sys.stdout.buffer), (child.stderr, sys.stderr.buffer))
            if tap
            else ()
        )
        ended = Event()
        pumps = [Thread(target=_pump, args=(*pair, tap, ended)) for pair in streams]
        for pump in pumps:
            pump.start()
        code = child.wait()
        ended.set()
        for pump in pumps:
            pump.join()
        return code
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)


def _terminal_tells_it() -> bool:
    """A terminal sends Ctrl-C to the whole foreground group, and twice would be wrong."""
    if sys.platform == "win32":
        return True
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def _pump(source: IO[bytes], sink: BinaryIO, tap: Callable[[bytes], None], ended: Event) -> None:
    while True:
        # A server that the command left running keeps the pipe open, so silence after the end is enough.
        was_over = ended.is_set()
        if sys.platform != "win32" and not select([source], [], [], 0.2)[0]:
            if was_over:
                return
            continue
        if not (chunk := os.read(source.fileno(), 65536)):
            return
        tap(chunk)
        with suppress(OSError):  # A reader that left early must not cut the record short.
            sink.write(chunk)
            sink.flush()


def end_as(code: int) -> NoReturn:
    """End this process the way the command ended, by its signal if it had one."""
    if code < 0:
        sys.stdout.flush()
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(code if code >= 0 else 128 - code)
