"""Any sequence of commands gives the generations that a list of sets gives."""

import io
import tempfile
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import reference
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support import dumped

from lifestore import Grid, Store

SIZE = 6, 5
CELLS = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 4)), max_size=14)
PICK = st.integers(0, 10**6)


@dataclass
class Model:
    edges: str
    generations: list
    edits: frozenset = frozenset()
    parent: str | None = None
    all_stored: bool = True


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = Store(Path(self.folder.name) / "worlds.db")
        self.models, self.names = {}, (f"w{number}" for number in count())

    def pick(self, choice):
        name = list(self.models)[choice % len(self.models)]
        return name, self.models[name]

    @initialize(cells=CELLS)
    def start(self, cells):
        self.new(cells | reference.GLIDER, "wrap")

    @rule(cells=CELLS, edges=st.sampled_from(["wrap", "dead", "open"]))
    def new(self, cells, edges):
        name = next(self.names)
        self.store.create(name, Grid(None if edges == "open" else SIZE, cells, edges=edges))
        self.models[name] = Model(edges, [cells])

    @rule(which=PICK, steps=st.integers(0, 70), every=st.sampled_from([1, 1, 3, 65]))
    def evolve(self, which, steps, every):
        name, model = self.pick(which)
        self.store[name].evolve(steps, every=every)
        model.generations += reference.history(model.generations[-1], steps, SIZE, model.edges)[1:]
        model.all_stored &= every == 1

    @rule(ash=CELLS, gap=st.integers(-9, 9), every=st.sampled_from([1, 1, 3, 65]))
    def settle(self, ash, gap, every):
        """A glider that flies past some cells, or into them, until all has settled."""
        name, cells = next(self.names), ash | {(x - 9 + gap, y - 9) for x, y in reference.GLIDER}
        info = self.store.create(name, Grid(None, cells)).evolve(
            130, every=every, until_repeat=True
        )
        generations = reference.history(cells, info.generation)
        self.models[name] = Model("open", generations, all_stored=every == 1)

    @rule(which=PICK, cells=CELLS, restore=PICK)
    def edit(self, which, cells, restore):
        name, model = self.pick(which)
        restore %= len(model.generations)
        self.store[name].edit(cells, restore=restore)
        model.edits |= {len(model.generations)}
        model.generations.append(model.generations[restore] | cells)

    @rule(which=PICK, at=PICK, cells=st.just(set()) | CELLS)
    def fork(self, which, at, cells):
        (source, model), name = self.pick(which), next(self.names)
        at %= len(model.generations)
        self.store[source].fork(name, at, alive=cells)
        generations = [*model.generations[:at], model.generations[at] | cells]
        edits = {edit for edit in model.edits if edit <= at} | ({at} if cells else set())
        self.models[name] = replace(
            model, generations=generations, edits=frozenset(edits), parent=source
        )

    @precondition(lambda self: len(self.models) > 1)
    @rule(which=PICK)
    def remove(self, which):
        name, _ = self.pick(which)
        if all(model.parent != name for model in self.models.values()):
            self.store.remove(name)
            del self.models[name]

    @rule(which=PICK)
    def dump_and_load(self, which):
        (source, model), name = self.pick(which), next(self.names)
        self.store.load(io.BytesIO(dumped(self.store[source])), name)
        self.models[name] = replace(model, generations=[*model.generations], parent=None)

    @rule()
    def reopen(self):
        self.store.close()
        self.store = Store(self.store.path)

    @invariant()
    def the_latest_generation_and_the_cycle_agree(self):
        assert self.store.names() == list(self.models)
        for name, model in self.models.items():
            info, since = self.store[name].info(), max(model.edits, default=0)
            assert info.generation == len(model.generations) - 1
            repeat = reference.first_repeat(model.generations[since:])
            if info.cycle or model.all_stored:
                assert info.cycle == (repeat and (since + repeat[0], repeat[1]))
            if info.lifespan is not None and not info.cycle:
                assert info.lifespan == since + Grid(None, model.generations[since]).fate().lifespan

    def teardown(self):
        with self.folder, self.store:
            for name, model in self.models.items():
                self.check_every_generation(self.store[name], model)
            assert all(verdict.sound for verdict in self.store.verify())

    def check_every_generation(self, world, model):
        befores = [set(), *model.generations[:-1]]
        rows = zip(world, world.stats(), model.generations, befores, strict=True)
        for number, (generation, figures, cells, before) in enumerate(rows):
            changes = len(cells - before), len(before - cells), number in model.edits - {0}
            assert set(generation.grid) == cells
            assert (generation.births, generation.deaths, generation.edited) == changes
            assert figures == (number, len(cells), *changes)


TestHistories = Histories.TestCase
TestHistories.settings = settings(max_examples=25, stateful_step_count=16)
