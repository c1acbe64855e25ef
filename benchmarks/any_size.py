"""Every question about history, on every kind of world. README.md has the settings."""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from any_size_worlds import build, facts, other_worlds, usual_worlds
from harness import LIFE, row, table

SECONDS_TO_ANSWER, SECONDS_TO_REFUSE, MOST_MEGABYTES = 10, 2, 1000
CUT_OFF = float(os.environ.get("CUT_OFF", "12"))
# A call's error ends its process as a command's does, so that both are judged alike.
_CALL = """
import sys, lifestore
with lifestore.Store(sys.argv[1]) as store:
    w, other, region = store["w"], store["other"], {region}
    try:
        {call}
    except lifestore.LifeError as error:
        sys.exit("Error: " + str(error))
"""
# Advice names an option, a keyword, something to type, or the region.
_ADVICE = re.compile(r"--\w|\w=|`|smaller region")


class Question(NamedTuple):
    """`lists_cells` is whether the answer grows with the world, unless it is given a region."""

    command: str
    call: str | None
    takes_region: bool = True
    lists_cells: bool = False
    needs_plain_surface: bool = False


QUESTIONS = {
    "info": Question("info w", "w.info()", takes_region=False),
    "log": Question("log w", "w.log()", takes_region=False),
    "show": Question(
        "show w --gen {recent}",
        "(w[{recent}].grid.cropped(region) if region else w[{recent}].grid).to_numpy()",
        lists_cells=True,
    ),
    "png": Question("show w -o {out}.png", None),
    "diff": Question("diff w {step} {last}", "repr(w.diff({step}, {last}))", lists_cells=True),
    "stats": Question("stats w", "w.summary(parts=60, region=region)"),
    "stats-step": Question("stats w --step 10", None),
    "stats-log": Question("stats w --log", "list(w.stats(log=True, region=region))"),
    "stats-csv": Question(
        "stats w --from {recent} --csv", "list(w.stats({recent}, region=region))"
    ),
    "heatmap": Question("heatmap w -o {out}.png", "w.heatmap(region=region)", lists_cells=True),
    "replay": Question(
        "replay w --from {recent} --no-animate",
        "w.to_numpy({recent}, region=region)",
        lists_cells=True,
    ),
    "gif": Question("replay w --step {step} -o {out}.gif", None),
    "diverge": Question("diverge w other", "w.diverge(other)", takes_region=False),
    "find": Question(
        "find block w --from {recent}",
        "w.find('oo/oo', {recent}, region=region)",
        lists_cells=True,
        needs_plain_surface=True,
    ),
    "why": Question("why {cell} w", "w.why(({cell}))", takes_region=False),
    "story": Question(
        "blame {cell} w", "w.trace(({cell}))", takes_region=False, needs_plain_surface=True
    ),
    "blame": Question(
        "blame w", "w.blame(region=region)", lists_cells=True, needs_plain_surface=True
    ),
    "census": Question("census w", "w.census(region=region)", needs_plain_surface=True),
    "identify": Question("identify w", "w.identify(region=region)"),
}


class Cell(NamedTuple):
    world: str
    column: str
    command: list[str]
    may_refuse: bool


class Outcome(NamedTuple):
    cell: Cell
    wall: float
    cpu: float
    megabytes: float
    code: int
    message: str

    @property
    def seconds(self):
        """A busy machine adds to the wall time, and a second thread adds to the CPU time."""
        return min(self.wall, self.cpu)

    @property
    def fault(self):
        if self.megabytes > MOST_MEGABYTES:
            return "Too much memory"
        if self.code < 0:
            return "Stopped"
        if "Traceback" in self.message:
            return f"Crashed: {self.message[-150:]}"
        if self.code == 0 or "Error:" not in self.message:  # `find` exits with 1 for "nowhere".
            return "Slow" if self.seconds > SECONDS_TO_ANSWER else None
        if not self.cell.may_refuse:
            return f"Refused: {self.message}"
        if not _ADVICE.search(self.message):
            return f"No advice: {self.message}"
        return "Slow to refuse" if self.seconds > SECONDS_TO_REFUSE else None


def is_chosen(setting, name):
    return re.fullmatch(os.environ.get(setting, ".*"), name)


def cells_of(world, kind, path):
    known = facts(kind, path)
    for name, question in QUESTIONS.items():
        for region in (None, kind.region) if question.takes_region else (None,):
            column = f"{name}+region" if region else name
            is_too_large = question.lists_cells and kind.is_wide and not region
            may_refuse = is_too_large or (question.needs_plain_surface and not kind.is_plain)
            words = shlex.split(question.command.format(**known, out=f"{world}-{column}"))
            if region:
                words += ["--region", "{},{},{}x{}".format(*region)]
            yield Cell(world, column, [LIFE, *words, "--db", str(path)], may_refuse)
            if question.call:
                program = _CALL.format(region=region, call=question.call.format(**known))
                command = [sys.executable, "-c", program, str(path)]
                yield Cell(world, f"py:{column}", command, may_refuse)


def has_to_stop(pid, wall):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks, pages = int(fields[11]), int(fields[12]), int(fields[21])
    cpu = (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")
    megabytes = pages * os.sysconf("SC_PAGE_SIZE") / 1e6
    return min(wall, cpu) > CUT_OFF or wall > 10 * CUT_OFF or megabytes > 1.2 * MOST_MEGABYTES


def measure(cell):
    with tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        child = subprocess.Popen(cell.command, stdout=subprocess.DEVNULL, stderr=errors)
        while not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if has_to_stop(child.pid, time.perf_counter() - began):
                os.kill(child.pid, signal.SIGKILL)
            time.sleep(0.02)
        wall = time.perf_counter() - began
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        message = " ".join(errors.read().split())
    cpu = usage.ru_utime + usage.ru_stime
    return Outcome(cell, wall, cpu, usage.ru_maxrss / 1000, child.returncode, message)


def heading(title):
    table(title, "World", "Question", "Wall", "CPU", "Memory", "Fault")


def show(outcome):
    costs = f"{outcome.wall:.1f} s", f"{outcome.cpu:.1f} s", f"{outcome.megabytes:.0f} MB"
    row(outcome.cell.world, outcome.cell.column, *costs, outcome.fault or "")


def chosen_cells():
    worlds = os.environ.get("WORLDS", "usual")
    folder = Path(os.environ.get("KEEP_IN", ".")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for name, kind in {"usual": usual_worlds, "other": other_worlds}[worlds]().items():
        if is_chosen("ROWS", name):
            path = folder / f"{worlds}-{name}.db"
            if not path.exists():
                build(kind, path)
            yield from (c for c in cells_of(name, kind, path) if is_chosen("QUESTIONS", c.column))


def any_size():
    cells, outcomes = list(chosen_cells()), []
    heading("Questions on worlds of any size: the bad cells")
    with ThreadPoolExecutor(int(os.environ.get("AT_ONCE", "2"))) as pool:
        for outcome in pool.map(measure, cells):
            outcomes.append(outcome)
            if outcome.fault:
                show(outcome)
    bad = sum(bool(outcome.fault) for outcome in outcomes)
    heading(f"The five slowest of {len(outcomes)} cells, of which {bad} are bad")
    for outcome in sorted(outcomes, key=lambda each: each.seconds, reverse=True)[:5]:
        show(outcome)
