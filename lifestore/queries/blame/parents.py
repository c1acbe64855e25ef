"""What took part in a birth: its parents, which are objects and machines, edits, and the start."""

from typing import NamedTuple

from lifestore.analysis.fate.sources import SourceKind
from lifestore.analysis.objects.placed_objects import box_of
from lifestore.analysis.objects.tracks import Track, with_halo, wrapped_grid
from lifestore.engine import Grid, Ints, Region, arrays
from lifestore.queries.blame.bystanders import Meeting, bystanders_among
from lifestore.queries.blame.growth import SteadySource
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.blame.lifetimes import lifetimes
from lifestore.queries.blame.machine_search import MachineSearch
from lifestore.queries.blame.machines import Machine, machine_of_source
from lifestore.queries.blame.tracer import Causes, Tracer

# So many generations before a birth are traced twice. In a soup, more would slow every story.
_TRACED_TWICE = 48


class Parent(NamedTuple):
    """An object or the core of a machine, and the generation in which it last took part."""

    track: Track
    life: range
    generation: int
    machine: Machine | None = None


class Parentage(NamedTuple):
    """All that took part in one birth. The latest parents come first, and the earliest edits."""

    parents: list[Parent]
    edits: list[int]
    start: bool = False


class ParentSearch:
    """Finds the parentage of one birth after another. Each is traced only once."""

    def __init__(self, cursor: HistoryCursor) -> None:
        self._cursor, self._machines = cursor, MachineSearch(cursor)
        self._tracer = Tracer(cursor, self._machines)
        self._known: dict[tuple[bytes, int], Parentage] = {}

    def of(self, cells: Ints, birth: int) -> Parentage:
        """Of some cells that first stood as they do in generation `birth`, which is after 0."""
        key = cells.tobytes(), birth
        if key not in self._known:
            found = self._without_edits_of_machines(cells, birth)
            edits = {edit for parent in found.parents for edit in self._edits_of_machine(parent)}
            self._known[key] = found._replace(edits=sorted(edits.union(found.edits)))
        return self._known[key]

    def _without_edits_of_machines(self, cells: Ints, birth: int) -> Parentage:
        cursor = self._cursor
        if cursor.is_edit(birth) and cursor.is_touched_by(birth, cells):
            return Parentage([], [birth])
        source = self._source_that_makes(cells, birth)
        if source is None:
            return self._traced(cells, birth)
        if source.machine and source.machine.is_a_circuit():
            # A smaller gun inside it, or the ships that met there, say more than the whole does.
            inside = self._traced(cells, birth)
            machines = [parent.machine for parent in inside.parents if parent.machine]
            if any(machine.kind == SourceKind.GUN for machine in machines):
                return inside
            if any(parent.track.repeat.moves for parent in inside.parents):
                return Parentage([source, *inside.parents], inside.edits)
        return Parentage([source], [])

    def _source_that_makes(self, cells: Ints, birth: int) -> Parent | None:
        """In a world that is proved to grow, the source that would make some cells if alone."""
        cursor = self._cursor
        growth = None if cursor.is_edit(birth) else cursor.growth_at(birth)
        for source in growth.sources if growth else ():
            if not source.cells.are_alive(cells, birth).all():
                continue
            steps_lost = birth - cursor.clock(birth)  # By edits that took none.
            start = source.cells.start - steps_lost
            machine = machine_of_source(source, cells, start, cursor.blank)
            is_proved = birth > source.cells.start
            if is_proved or self._is_running_already(machine, source, cells, birth):
                running_in = min(birth - 1, source.cells.start)
                (life,) = lifetimes(cursor, [machine.core], [running_in])
                return Parent(machine.core, life, birth - 1, machine)
        return None

    def _is_running_already(
        self, machine: Machine, source: SteadySource, cells: Ints, birth: int
    ) -> bool:
        """Whether, before the proof holds, a source runs and gives birth just as it does later."""
        before = self._cursor.reader.grid(birth - 1)
        around = with_halo(wrapped_grid(before, cells), 1)
        rows = arrays.cell_rows(around)
        expected = wrapped_grid(before, rows[source.cells.are_alive(rows, birth - 1) > 0])
        clock = self._cursor.clock(birth - 1)
        return (around & before) == expected and machine.runs_in(before, clock)

    def _traced(self, cells: Ints, birth: int) -> Parentage:
        """Trace the last steps before a birth, and then all the way without the bystanders there.

        So whatever lay only in the way of one of those is left out too.
        """
        cursor, newborn = self._cursor, wrapped_grid(self._cursor.blank, cells)
        earliest = max(birth - _TRACED_TWICE, 0)
        causes = self._tracer.causes(newborn, birth, earliest)
        lately = self._meetings(causes, within=range(earliest, birth + 1))
        bystanders = bystanders_among(cursor, lately, newborn, birth)
        if bystanders or not causes.is_complete:
            causes = self._tracer.causes(newborn, birth, bystanders=bystanders)

        parents = [
            Parent(machine.core, self._machines.lives[machine], met, machine)
            for machine, met in causes.machines.items()
        ]
        parents += self._objects_that_took_part(self._meetings(causes), newborn, birth)
        parents.sort(key=self._latest_first)
        return Parentage(parents, causes.edits, causes.start)

    def _meetings(self, causes: Causes, within: range | None = None) -> list[Meeting]:
        """The objects that a trace met, less those that are parts of its machines."""
        clock, lives = self._cursor.clock, self._machines.lives

        def is_in_a_machine(track: Track, met: int) -> bool:
            running = (machine for machine in causes.machines if met in lives[machine])
            return any(machine.has_part(track, clock(met)) for machine in running)

        objects = [(track, met) for track, met in causes.objects if not is_in_a_machine(track, met)]
        tracks, met_in = [track for track, _ in objects], [met for _, met in objects]
        return list(map(Meeting, tracks, met_in, lifetimes(self._cursor, tracks, met_in, within)))

    def _objects_that_took_part(
        self, meetings: list[Meeting], newborn: Grid, birth: int
    ) -> list[Parent]:
        """Of several meetings with one object, only the latest that matters is kept.

        There are two kinds of repeat. A glider that is met twice is in two places, but has one
        birth. An eater is made again after each meal, so it has many births, but one place.
        """
        cursor, parents = self._cursor, []
        births_seen: set[tuple[int, Region]] = set()
        places_seen: set[frozenset[tuple[int, int]]] = set()
        bystanders = bystanders_among(cursor, meetings, newborn, birth)
        for meeting in (each for each in meetings if each not in bystanders):
            track, life, generation = meeting.track, meeting.life, meeting.last_took_part(birth)
            own_birth = life[0], box_of(cursor.blank, track.at(cursor.clock(life[0])))
            cells = track.at(cursor.clock(generation))
            if newborn.size:
                cells = cells % newborn.size
            place = frozenset(map(tuple, cells.tolist()))
            if own_birth not in births_seen and place not in places_seen:
                parents.append(Parent(track, life, generation))
            births_seen.add(own_birth)
            places_seen.add(place)
        return parents

    def _latest_first(self, parent: Parent) -> tuple[int, int, int]:
        box = box_of(self._cursor.blank, parent.track.at(self._cursor.clock(parent.generation)))
        return -parent.generation, box.y, box.x

    def _edits_of_machine(self, parent: Parent) -> list[int]:
        """If a parent is a machine, the edits that led to it, or have touched it since."""
        cursor, since = self._cursor, parent.life[0]
        earlier = [edit for edit in cursor.edits if edit <= parent.generation]
        if not (parent.machine and earlier):
            return []

        def core_in(generation: int) -> Ints:
            return parent.track.at(cursor.clock(generation))

        edits = [n for n in earlier if n > since and cursor.is_touched_by(n, core_in(n))]
        if earlier[0] <= since:  # An edit may have led to the machine's own birth.
            edits += self.of(core_in(since), since).edits
        return edits
