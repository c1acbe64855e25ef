"""Questions about a region of a world that has been jumped, each beside `show` of that region."""

import subprocess

from harness import LIFE, ask, fresh, life, process, row, table
from targets import gollys

PATTERNS = "Turing-Machine-3-state.rle", "metapixel-galaxy.mc.gz"
GENERATIONS = 2**20, 654_321
QUESTIONS = (
    "why 700,600 w@{n}",
    "find block w --from {n} --to {n} --region {region} || test $? = 1",  # If there is none.
    "stats w --from {n} --to {n} --region {region} --csv",
    "heatmap w --from {n} --to {n} --region {region} -o x.npy",
    "blame w@{n} --region {region}",
)
REGION, PATIENCE, TIMED_OUT = "600,500,200x200", 20, 124


def seconds(line):
    """None if it takes too long."""
    command = "sh", "-c", f"timeout {PATIENCE} {LIFE} {line}"
    if subprocess.run(command, capture_output=True).returncode == TIMED_OUT:
        return None
    return process(*command, runs=1).seconds


def regions():
    results, columns = {question: [] for question in QUESTIONS}, []
    for name in PATTERNS:
        fresh(f"--file {gollys(name)}")
        ask(f"evolve --steps {2**20} --jump")
        for number in GENERATIONS:
            show = life(f"show w@{number} --region {REGION}").seconds
            columns.append(f"{name.split('-')[0]} at {number:,}: {show:.2f} s")
            for question, cells in results.items():
                own = seconds(question.format(n=number, region=REGION))
                cells.append(f"{own / show:.1f}x" if own else f"over {PATIENCE} s")
    table("A region of a jumped world, against `show`. The target is 3x", "Command", *columns)
    for question, cells in results.items():
        row(f"`{question.split()[0]}`", *cells)
