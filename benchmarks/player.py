"""The real player on a pseudo-terminal of 200x50: its frames, and the wait after a key."""

import os
import pty
import re
import select
import shlex
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path

from harness import ENDLESS, LIFE, ask, fresh, row, soup, table

_STYLES = re.compile(rb"\x1b\[[0-9;]*m")
_GENERATION = re.compile(rb"gen ([\d,]+) of")

_GOLLY_PATTERNS = Path(os.environ.get("GOLLY_PATTERNS", "/usr/share/golly/Patterns"))
_BREEDER = _GOLLY_PATTERNS / "Life/Breeders/breeder.lif"
_UP = b"\x1b[A"
_COLUMNS = "Frames a second", "CPU ms a frame", "Longest wait for a key, ms"
# Each doubles the speed, from 10 a second to the top.
_PRESSES_OF_UP = 2, 3, 5, 8, 12, 15, 22, 32, 42


def watch(screen, seconds, until=None):
    shown, end = b"", time.perf_counter() + seconds
    while (left := end - time.perf_counter()) > 0 and not (until and until in shown[-100_000:]):
        if select.select([screen], [], [], left)[0]:
            shown += os.read(screen, 1 << 20)
    return _STYLES.sub(b"", shown)


@contextmanager
def playing(line):
    """Gives the player's process, and the other end of its terminal."""
    screen, side = pty.openpty()
    termios.tcsetwinsize(side, (50, 200))
    terminal = {"stdin": side, "stdout": side, "stderr": side}
    environment = os.environ | {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8"}
    with subprocess.Popen([LIFE, *shlex.split(line)], env=environment, **terminal) as process:
        watch(screen, 30, until=b"quit")
        yield process, screen
        os.write(screen, b"q")
        while process.poll() is None:
            watch(screen, 0.1)


def cpu_seconds(process):
    """Of all its threads so far, as Linux counts them."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = map(int, fields[11:13])
    return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")


def figures(process, screen, seconds, pauses):
    watch(screen, 0.3)
    cpu_before = cpu_seconds(process)
    frames = len(set(_GENERATION.findall(watch(screen, seconds))))
    cpu_a_frame = (cpu_seconds(process) - cpu_before) / max(frames, 1)
    waits = []
    for key, sign in [(b" ", "paused"), (b" ", "▶")] * pauses:
        began = time.perf_counter()
        os.write(screen, key)
        watch(screen, 10, until=sign.encode())
        waits.append(time.perf_counter() - began)
        watch(screen, 0.1)
    return f"{frames / seconds:.0f}", f"{cpu_a_frame * 1000:.0f}", f"{max(waits) * 1000:.0f}"


def measure(label, line, keys=b""):
    with playing(f"{line} --fps 60") as (process, screen):
        os.write(screen, keys)
        row(label, *figures(process, screen, seconds=3, pauses=5))


def speeds():
    if not _BREEDER.exists():
        return
    table("Golly's breeder in the player", "From", "Generations a second", *_COLUMNS)
    for power in 20, 40:
        fresh(f"--file {shlex.quote(str(_BREEDER))}")
        ask(f"evolve --to {2**power} --jump")
        with playing("play --fps 10") as (process, screen):
            pressed = 0
            for presses in _PRESSES_OF_UP:
                os.write(screen, _UP * (presses - pressed))
                pressed = presses
                measured = figures(process, screen, seconds=1.25, pauses=2)
                row(f"2^{power}", f"{10 * 2**presses:,}", *measured)


def player():
    table("The player, asked for 60 frames a second", "World", *_COLUMNS)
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
