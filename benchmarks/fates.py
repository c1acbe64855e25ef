"""Fate and the census, each beside the stepping that it cannot do without."""

from pathlib import Path
from unittest import mock

from harness import call, evolve, life
from targets import compare, empty_command, gollys, heading

from lifestore import Pattern, Store, read_pattern


def fates():
    heading("Fate and the census")
    soups = [Pattern.random("64x64", seed=seed).place() for seed in range(40)]
    Path("bench.db").unlink(missing_ok=True)
    with Store() as store:
        recorded = call(lambda: [store.create(None, s).evolve(until_repeat=True) for s in soups])
    work = "`fate()` of 40 soups of 64x64, against `evolve(until_repeat=True)`"
    compare(work, call(lambda: [soup.fate() for soup in soups]), recorded, at_least=20)

    identify = life("identify -p pulsar", runs=9).seconds
    compare(
        "`identify -p pulsar`, against an empty command", identify, empty_command(), at_most=1.5
    )

    lidka = gollys("lidka-predecessor.rle")
    stepping = evolve(f"--file {lidka}", "--steps 29055 --every 29055").seconds
    census = life(f"census --file {lidka}").seconds
    compare("`census` of Lidka, against `evolve --every`", census, stepping, at_most=2)

    for side in 1024, 2048:
        soup = Pattern.random((side, side), seed=5).place()
        fate = soup.fate()
        objects = sum(tally.count for tally in fate.grid.census().objects)
        work = f"`census()` of {objects:,} objects, against settling their {side}x{side} soup"
        compare(work, call(fate.grid.census), call(soup.fate), at_most=1)

    def record():
        with Store() as store:
            store.create(None, read_pattern(lidka)).evolve(29055)

    looking = call(record, runs=5)
    with mock.patch("lifestore.worlds.ending_checks.EndingChecks.next", return_value=10**18):
        compare("Recording Lidka, against not looking", looking, call(record, runs=5), at_most=1.1)
