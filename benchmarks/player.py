"""The real player on a pseudo-terminal of 200x50: frames a second, and the wait after a key."""

import os
import pty
import re
import select
import shlex
import statistics
import subprocess
import termios
import time
from pathlib import Path

from harness import ENDLESS, LIFE, ask, fresh, row, soup, table

_STYLES = re.compile(rb"\x1b\[[0-9;]*m")
_GENERATION = re.compile(rb"gen ([\d,]+) of")

_GOLLY_PATTERNS = Path(os.environ.get("GOLLY_PATTERNS", "/usr/share/golly/Patterns"))
_BREEDER = _GOLLY_PATTERNS / "Life/Breeders/breeder.lif"
_UP = b"\x1b[A"


def watch(screen, seconds, until=None):
    shown, end = b"", time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0 and not (until and until in shown[-100_000:]):
        if select.select([screen], [], [], left)[0]:
            shown += os.read(screen, 1 << 20)
    return _STYLES.sub(b"", shown)


def measure(label, line, keys=b""):
    screen, side = pty.openpty()
    termios.tcsetwinsize(side, (50, 200))
    terminal = {"stdin": side, "stdout": side, "stderr": side}
    environment = os.environ | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen([LIFE, *shlex.split(line), "--fps", "60"], env=environment, **terminal):
        watch(screen, 30, until=b"quit")
        os.write(screen, keys)
        watch(screen, 0.5)
        frames = len(set(_GENERATION.findall(watch(screen, 3)))) / 3
        waits = []
        for key, sign in [(b" ", "paused"), (b" ", "▶")] * 5:
            began = time.perf_counter()
            os.write(screen, key)
            watch(screen, 10, until=sign.encode())
            waits.append(time.perf_counter() - began)
            watch(screen, 0.2)
        os.write(screen, b"q")
        watch(screen, 1.5)
    row(
        label, f"{frames:.0f}", f"{statistics.median(waits) * 1000:.0f}", f"{max(waits) * 1000:.0f}"
    )


def player():
    table(
        "The player, asked for 60 frames a second",
        "World",
        "Frames a second",
        "Key: median ms",
        "Worst ms",
    )
    fresh(soup(256), 1000)
    measure("256x256 soup, `replay`", "replay")
    measure("The same, full size, with births and deaths", "replay", b"+++b")
    fresh(soup(256))
    measure("256x256 soup, `play`", "play")
    fresh(soup(4096), 400)
    measure("4096x4096 soup, `replay`", "replay")
    fresh(soup(4096))
    measure("4096x4096 soup, `play`", "play")
    fresh(ENDLESS, 1_000_000)
    measure("A million generations, `replay --step 1000`", "replay --step 1000")
    if _BREEDER.exists():
        fresh(f"--file {shlex.quote(str(_BREEDER))}")
        ask(f"evolve --to {2**40} --jump")
        measure("A breeder at 2^40, `play`, a step a frame", "play")
        measure("The same, 2^40 generations a frame", "play", _UP * 40)
