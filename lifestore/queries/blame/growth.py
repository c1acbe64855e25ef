"""The lifetime of any object in a world that is proved to grow, by arithmetic.

The proof (analysis/fate/sources.py) says that from some generation on, each source does in every
period just what it did in the one before, and that nothing else ever meets anything. So one period
of a source, with the output that is still near it, tells what happens there at any time. At the end
of each period the oldest of that output leaves, and is never touched again.

Take a glider of a period-30 gun, in generation 10^15. Its track says in which period it was leaving
the gun. Like the one that leaves in any other period, it was born so many steps before that.
"""

from functools import cached_property, reduce
from itertools import combinations
from math import inf
from operator import or_

from lifestore.analysis.fate.growth import Growth
from lifestore.analysis.fate.settling import Decomposition, Part
from lifestore.analysis.fate.sources import Source
from lifestore.analysis.objects.placed_objects import box_of
from lifestore.analysis.objects.tracks import Track, with_halo
from lifestore.queries.blame.repeating import EVER_SINCE, FOR_EVER, life_among


class GrowthLifetimes:
    """The lifetimes of a growth's objects. Here the clock of a track has to show the generation."""

    def __init__(self, growth: Growth) -> None:
        self.proved_in, self._growth = growth.generation, growth
        self.sources = [SteadySource(source) for source in growth.sources]

    def life_of(self, track: Track, generation: int) -> range | None:
        """The generations around one in which an object stands, if arithmetic can tell.

        The range may begin before the proof holds, and that part of it means nothing.
        """
        if self._has_parts_that_touch:
            return None
        for source in self.sources:
            if life := source.life_of(track, generation):
                return life
        for part in self._parts_of_the_rest:
            if life := life_among(part, track, generation):
                return life
        box = box_of(self._growth.grid, track.at(self.proved_in))
        for stream in self._growth.streams:
            for copy in map(stream.copy, stream.numbers_in(box)):
                if life := life_among(_repeating(copy, self.proved_in), track, generation):
                    return life
        return None

    @cached_property
    def _parts_of_the_rest(self) -> list[Track]:
        return [_repeating(part, self.proved_in) for part in self._growth.rest]

    @cached_property
    def _has_parts_that_touch(self) -> bool:
        """The proof lets objects touch in passing. One that is touched no longer stands."""
        for a, b in combinations(self._growth.streams, 2):
            fly_together = a.newest.velocity == b.newest.velocity
            if not fly_together and a.swept_region.may_meet(b.swept_region, 1):
                return True
        near_output = [part for source in self._growth.sources for part in source.near_output]
        parts = self._growth.rest + near_output
        for steps in Decomposition(0, parts, self._growth.stepper).near_misses(0, inf):
            for ours, theirs in combinations([part.after(steps) for part in parts], 2):
                if not (with_halo(ours, 1) & theirs).is_empty:
                    return True
        return False


def _repeating(part: Part, generation: int) -> Track:
    return Track.of(part.phases[0], part.repeat, generation)


class SteadySource:
    """A source as it is in any period. Its `cells` are its body and its near output."""

    def __init__(self, source: Source) -> None:
        self.source, body = source, source.body
        whole = reduce(or_, (part.phases[0] for part in [body, *source.near_output]))
        self.cells = Track.of(whole, body.repeat, source.generation)
        # The oldest of the near output comes last.
        self._leaving = source.near_output[-len(source.output) :]
        self._cells_leaving = {part: set(part.phases[0]) for part in self._leaving}
        self._lives_of_those_leaving: dict[tuple[Part, bytes], range | None] = {}

    def life_of(self, track: Track, generation: int) -> range | None:
        """As `GrowthLifetimes.life_of`, for an object that is in this source or was made by it."""
        for part in self._leaving:
            periods = self._periods_until_leaving(track, part)
            if periods is None:
                continue
            steps, body = periods * self.cells.repeat.period, self.source.body
            copy = track.moved(-periods * body.dx, -periods * body.dy, ticks=-steps)
            life = self._life_of_one_leaving(copy, part)
            if life is None:
                return None
            if generation - steps in life:
                return range(life.start + steps, FOR_EVER)
        return life_among(self.cells, track, generation)

    def _periods_until_leaving(self, track: Track, part: Part) -> int | None:
        """How many periods after the proof an object is where a part of the leaving output is."""
        if track.repeat.velocity != part.velocity:
            return None
        start, period, body = self.cells.start, self.cells.repeat.period, self.source.body
        # Seen from the source, it drifts so far in a period. On the axis of the greater drift, only
        # a few periods put it within the part's box, and each of those is tried.
        drifts = [
            (own - its) * period for own, its in zip(part.velocity, body.velocity, strict=True)
        ]
        axis = int(abs(drifts[1]) > abs(drifts[0]))
        box = part.phases[0].frame.grown(part.period)
        position = int(track.at(start)[0, axis])
        sides = box.corner[axis], box.corner[axis] + box.size[axis]
        soonest, latest = sorted((side - position) // drifts[axis] for side in sides)
        for periods in range(max(soonest, 0), latest + 2):
            cells = track.at(start + periods * period) - (periods * body.dx, periods * body.dy)
            if self._cells_leaving[part].issuperset(map(tuple, cells.tolist())):
                return periods
        return None

    def _life_of_one_leaving(self, track: Track, part: Part) -> range | None:
        """The life of an object that leaves the source just as the proof starts to hold.

        None if it does not last for ever, like a block that is made again and again in a ship.
        """
        start = self.cells.start
        key = part, track.at(start).tobytes()
        if key not in self._lives_of_those_leaving:
            lasts = life_among(_repeating(part, start), track, start) == range(EVER_SINCE, FOR_EVER)
            near = life_among(self.cells, track, start) if lasts else None
            self._lives_of_those_leaving[key] = range(near.start, FOR_EVER) if near else None
        return self._lives_of_those_leaving[key]
