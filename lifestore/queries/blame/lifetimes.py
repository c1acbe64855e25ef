"""For how long objects stand, before and after a generation in which they are known to.

An object's track says where its cells would be in any generation. So each track is compared with
history, generation by generation, until the first in which the object does not stand: its break.
One search goes backwards and another forwards, and each tests all the objects at once.

Four shortcuts save testing every generation. None of them changes the answer.

- History is searched in segments, which are ranges of generations with no edit after the first.
  One has a period if the world repeats in it. Then an object and its surroundings come back to the
  same state, and if it has stood until then, it stands to the end of the segment (`_goals`).
- In a world that is proved to grow, lifetimes follow by arithmetic (growth.py).
- HashLife may have skipped over a long range, whose generations were then never computed. For
  objects that stay in one place, only their light cones are stepped: the cells near enough to
  affect them within some steps. A cone that repeats another is left out (`_search_light_cones`).
- If all around a still life or a blinker is as it was two steps before, then testing two
  generations tests them all (`_are_undisturbed`).
"""

from collections.abc import Sequence
from math import gcd, lcm

import numpy as np
from numpy.typing import NDArray

from lifestore.analysis.objects.matching import Matcher
from lifestore.analysis.objects.motion import AT_REST
from lifestore.analysis.objects.tracks import Track, TrackTable, wrapped_grid
from lifestore.engine import Grid, Ints
from lifestore.engine.frames import Frames
from lifestore.engine.geometry import REACH
from lifestore.engine.grid import torus_of
from lifestore.errors import Advice
from lifestore.history.endings import Ending, Escape
from lifestore.native.cones import Order
from lifestore.queries.blame.growth import GrowthLifetimes
from lifestore.queries.blame.history_cursor import HistoryCursor
from lifestore.queries.cones import cones
from lifestore.queries.segments import TRIED_ANYWAY, Segment, check_walk, segments
from lifestore.queries.walk import frames_of, in_batches

# How many generations are tested at once. More is quicker for each, but most objects in a reaction
# last for only a few. So the batches start short, and double.
_SHORTEST_BATCH, _LONGEST_BATCH = 8, 96
# Over fewer generations than this, light cones cost more to set up than they can save.
_WORTH_LIGHT_CONES = 4096
# Over fewer generations than this, it is quicker to test them all than to prove that a world grows.
_WORTH_A_PROOF = 2000

_ASK_ABOUT_LESS = Advice("A ship is followed all the way, so ask about one that is younger.")

_BACKWARDS, _FORWARDS = -1, 1
# The time of the break of an object that has none. It is later than any other.
_NEVER = 2**62


def lifetimes(
    cursor: HistoryCursor,
    tracks: Sequence[Track],
    seen_in: Sequence[int],
    within: range | None = None,
) -> list[range]:
    """For each object, the unbroken run of generations around the one that it was seen in."""
    if not tracks:
        return []
    within = within or range(cursor.latest + 1)
    table, generations = TrackTable(tracks), np.array(seen_in, np.int64)
    since = _BreakSearch(cursor, tracks, table, generations, _BACKWARDS).run_to(within[0])
    until = _BreakSearch(cursor, tracks, table, generations, _FORWARDS).run_to(within[-1])
    return [range(first, last + 1) for first, last in zip(since, until, strict=True)]


def earlier_copy_that_ends(cursor: HistoryCursor, ship: Track) -> tuple[Track, int] | None:
    """For a ship that is still flying in a circuit, one that went its way, and when it last stood.

    What the ship will do in the next period, the one ahead of it did in the last. So the last
    period is searched again and again, each time for the next ship ahead.
    """
    ending = cursor.reader.timeline.ending_at(cursor.latest)
    if not (ending and ship.repeat.moves) or cursor.latest - ending.period < ending.start:
        return None
    last_period = range(cursor.latest - ending.period, cursor.latest + 1)

    def latest_cells(track: Track) -> Grid:
        return wrapped_grid(cursor.blank, track.at(cursor.clock(cursor.latest)))

    own = latest_cells(ship)
    if isinstance(ending, Escape):
        decomposition = cursor.reader.decomposition(ending)
        if AT_REST not in decomposition.velocities:
            return None
        if (own & decomposition.at(cursor.latest, AT_REST)).is_empty:
            return None
    while True:
        ship = ship.moved(ticks=-ending.period)
        (life,) = lifetimes(cursor, [ship], [last_period[0]], last_period)
        if life[-1] < cursor.latest:
            return ship, life[-1]
        if latest_cells(ship) == own:  # It goes round a torus for ever.
            return None


class _BreakSearch:
    """Follows objects through history in one direction, until each breaks.

    So that one piece of code serves both directions, it counts in times, which always rise. A time
    is the generation when going forwards, and minus the generation when going backwards. Thus
    multiplying by `direction` turns either into the other.

    An argument called `which` holds the indexes of some of the objects.
    """

    def __init__(
        self,
        cursor: HistoryCursor,
        tracks: Sequence[Track],
        table: TrackTable,
        seen_in: Ints,
        direction: int,
    ) -> None:
        self._cursor, self._tracks, self._table = cursor, tracks, table
        self._direction = direction
        # For each object, the time up to which it is known to stand, and whether it may go on.
        self._reached = direction * seen_in
        self._is_unbroken = np.ones(len(seen_in), np.bool_)
        self._batch_length = _SHORTEST_BATCH

    def run_to(self, end: int) -> list[int]:
        """For each object, the farthest generation towards `end` up to which it stands."""
        start = self._direction * int(self._reached.min())
        first, last = sorted((start, end))
        on_the_way = list(segments([self._cursor.reader], first, last, REACH))
        if self._direction == _BACKWARDS:
            on_the_way.reverse()
        for segment in on_the_way:
            if not self._is_unbroken.any():
                break
            growth = self._growth_in(segment)
            if growth and growth.proved_in < segment.last:
                self._cross_growth(segment, growth)
            else:
                self._cross(segment)
        generations: list[int] = (self._direction * self._reached).tolist()
        return generations

    def _growth_in(self, segment: Segment) -> GrowthLifetimes | None:
        """No proof is sought just for objects at rest. Light cones serve them."""
        if segment.period or segment.last - segment.first < _WORTH_A_PROOF:
            return None
        which = np.flatnonzero(self._is_unbroken)
        if self._is_any_moving(which) or self._cursor.has_sought_growth:
            return self._cursor.growth_at(segment.first)
        return None

    def _is_any_moving(self, which: Ints) -> bool:
        return bool(self._table.dx[which].any() or self._table.dy[which].any())

    def _cross_growth(self, segment: Segment, growth: GrowthLifetimes) -> None:
        """Cross a segment in two parts: that before the proof holds, and that in which it does."""
        proved = Segment(max(segment.first, growth.proved_in), segment.last)
        unproved = Segment(segment.first, proved.first - 1)
        if self._direction == _FORWARDS:
            self._cross(unproved)
        _, end = self._times_of(proved.first, proved.last)
        steps_lost = segment.first - self._cursor.clock(segment.first)  # By edits that took none.
        for index in self._unbroken_before(end).tolist():
            track = self._tracks[index].moved(ticks=steps_lost)
            generation = self._direction * (int(self._reached[index]) + 1)
            if life := growth.life_of(track, generation):
                _, last_standing = self._times_of(life[0], life[-1])
                self._reached[index] = min(last_standing, end)
                self._is_unbroken[index] = last_standing >= end
        self._cross(proved)  # Any that arithmetic has left.
        if self._direction == _BACKWARDS:
            self._cross(unproved)

    def _cross(self, segment: Segment) -> None:
        """Follow each unbroken object to its break, or else to the far end of a segment."""
        _, end = self._times_of(segment.first, segment.last)
        goals = self._goals(segment, end)
        tested_in_batches = 0
        while len(which := self._unbroken_before(goals)):
            start = int(self._reached[which].min()) + 1
            nearest, farthest = int(goals[which].min()), int(goals[which].max())
            if nearest - start > _WORTH_LIGHT_CONES and self._suit_light_cones(which):
                self._search_light_cones(which, start, nearest)
            else:
                if tested_in_batches > TRIED_ANYWAY:
                    check_walk(farthest + 1 - start, _ASK_ABOUT_LESS)
                tested_in_batches += self._batch_length
                self._search_batch(segment, which, start, farthest)
        self._reached[self._unbroken_before(end)] = end

    def _times_of(self, first: int, last: int) -> tuple[int, int]:
        """The times at which the search enters and leaves a range of generations."""
        return (first, last) if self._direction == _FORWARDS else (-last, -first)

    def _unbroken_before(self, times: Ints | int) -> Ints:
        """The objects that are unbroken, and have yet to reach these times."""
        return np.flatnonzero(self._is_unbroken & (self._reached < times))

    def _goals(self, segment: Segment, end: int) -> Ints:
        """For each object, a time such that if it stands until then, it stands to the `end`."""
        goals = np.full(len(self._tracks), end)
        if not segment.period:
            return goals
        # How the world repeats: as a whole (a cycle), or as parts that fly apart (an escape).
        world_ending = self._cursor.reader.timeline.ending_at(segment.last)
        for index in self._unbroken_before(end).tolist():
            time = int(self._reached[index])
            next_generation = self._direction * (time + 1)
            if steps := self._steps_to_return(self._tracks[index], world_ending, next_generation):
                goals[index] = min(end, time + lcm(steps, segment.period))
        return goals

    def _steps_to_return(
        self, track: Track, world_ending: Ending | None, generation: int
    ) -> int | None:
        """After how many steps an object is back in its place among its surroundings, if ever."""
        period, dx, dy = track.repeat
        if isinstance(world_ending, Escape):
            # The decomposition splits the world into parts that never meet again, each with one
            # velocity. The object's surroundings move with it only if its part moves as it does.
            decomposition = self._cursor.reader.decomposition(world_ending)
            velocity = track.repeat.velocity
            alike = (part for part in decomposition.parts if part.velocity == velocity)
            cell = tuple(track.at(self._cursor.clock(generation))[0])
            steps = generation - decomposition.generation
            return period if any(cell in part.after(steps) for part in alike) else None
        if torus := torus_of(self._cursor.blank):
            # A ship is back once it has gone a whole number of times round, both across and down.
            width, height = torus
            return period * lcm(width // gcd(width, dx), height // gcd(height, dy))
        return None if dx or dy else period

    def _search_batch(self, segment: Segment, which: Ints, start: int, farthest: int) -> None:
        """Test the next few generations, from the time `start` on."""
        cursor, direction = self._cursor, self._direction
        stop = min(start + self._batch_length, farthest)
        region = self._table.passed(which, cursor.clock(direction * start), stop - start)
        frames = cursor.frames(segment, direction * start, direction * stop, region)
        tested_until = start + len(frames) - 1
        untested = which[self._reached[which] < tested_until]
        self._record(untested, self._first_breaks(frames, untested), tested_until)
        self._batch_length = min(2 * self._batch_length, _LONGEST_BATCH)

    def _suit_light_cones(self, which: Ints) -> bool:
        """Whether one fixed region, searched from one time on, would serve all these objects."""
        are_long_lived = self._batch_length == _LONGEST_BATCH
        have_come_equally_far = np.ptp(self._reached[which]) == 0
        return bool(are_long_lived and have_come_equally_far and not self._is_any_moving(which))

    def _search_light_cones(self, which: Ints, start: int, stop: int) -> None:
        """Test the times from `start` to `stop`, less the cones that repeat one already tested."""
        cursor, direction = self._cursor, self._direction
        first, last = sorted((direction * start, direction * stop))
        common_period = lcm(*self._table.period[which].tolist())
        order = Order(is_backward=direction == _BACKWARDS, period=common_period)
        region = self._table.passed(which, clock=0, steps=0)  # They are there at any time.
        already_reached = start - 1  # The same for all, as `_suit_light_cones` demands.
        for cone in cones(cursor.reader, first, last, region, order):
            breaks = np.full(len(which), _NEVER)
            near = (frames.around(region) for frames in frames_of(cursor.reader, cone))
            for frames in in_batches(near, cursor.report):
                breaks = np.minimum(breaks, self._first_breaks(frames.in_tiles(), which))
            # Note the breaks only. Since cones may be left out on the way, the unbroken objects
            # stay at the time that they had reached, and move on to `stop` after the last cone.
            self._record(which, breaks, tested_until=already_reached)
            which = which[breaks == _NEVER]
            if not len(which):
                return
        self._reached[which] = stop

    def _record(self, which: Ints, breaks: Ints, tested_until: int) -> None:
        is_unbroken = breaks == _NEVER
        self._is_unbroken[which] = is_unbroken
        self._reached[which] = np.where(is_unbroken, tested_until, breaks - 1)

    def _first_breaks(self, frames: Frames, which: Ints) -> Ints:
        """For each object, the first time in the frames, past those it reached, that it breaks."""
        start, end = self._times_of(frames.first, frames.last)
        starts = np.maximum(self._reached[which] + 1, start)
        counts = end + 1 - starts
        counts[(counts > 2) & _are_undisturbed(self._table, frames, which)] = 2

        # Each pair of an object and a time is one test, and all are made in one call.
        tested, times = _counting_up(starts, counts)
        frame_indexes = self._direction * times - frames.first
        clocks = self._cursor.clock(frames.first) + frame_indexes
        is_broken = ~self._table.stand(Matcher(frames), which[tested], frame_indexes, clocks)
        breaks = np.full(len(which), _NEVER)
        np.minimum.at(breaks, tested[is_broken], times[is_broken])
        return breaks


def _are_undisturbed(table: TrackTable, frames: Frames, which: Ints) -> NDArray[np.bool_]:
    """Whether each object, and every cell that touches it, repeats every two frames."""
    is_at_rest = (table.dx[which] == 0) & (table.dy[which] == 0)
    is_undisturbed: NDArray[np.bool_] = is_at_rest & (table.period[which] <= 2)
    candidates = which[is_undisturbed]
    if len(frames) > 2 and len(candidates):
        earlier = frames.between(frames.first, frames.last - 2)
        two_steps_later = frames.between(frames.first + 2, frames.last)
        changing = Matcher(Frames.of((earlier ^ two_steps_later).envelope()))
        in_one_phase = table.touch(changing, candidates, np.full(len(candidates), 0))
        in_the_other = table.touch(changing, candidates, np.full(len(candidates), 1))
        is_undisturbed[is_undisturbed] = ~(in_one_phase | in_the_other)
    return is_undisturbed


def _counting_up(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Runs of consecutive numbers, laid end to end: the run that each is in, and the numbers.

    The starts [10, 50] with the counts [3, 2] give [0, 0, 0, 1, 1] and [10, 11, 12, 50, 51].
    """
    run = np.arange(len(starts)).repeat(counts)
    numbers_before = counts.cumsum() - counts
    return run, np.arange(len(run)) + (starts - numbers_before).repeat(counts)
