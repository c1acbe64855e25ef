"""When a world that is evolving is checked for an ending, and what such a check finds.

A world's age is the number of steps since its last edit. Checks come at the powers of two and
half-way between them: 1,024, 1,536, 2,048, 3,072 and so on. So they take an ever smaller part of a
long run. They depend only on the generations, and not on how fast those come or which are stored.
Only a jump, which can be far quicker than its checks, leaves out those that it has no time for.
"""

import time

from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Grid
from lifestore.engine.grid import nbytes
from lifestore.engine.limits import tiles_can_reach
from lifestore.history.endings import Cycle, Escape

# The first check comes late, so that a short run stores every generation. It comes early in a run
# that is to stop as soon as the world has an ending, and in a world that reaches past what tiles
# can hold, where each generation is slow to store.
_FIRST_AGE = 1024
_EARLY_FIRST_AGE = 32
# A check steps at least 64 generations, which in a large world takes longer than HashLife does for
# millions. So a large world is checked only at ages that are powers of 4, or else of 16.
_MOST_BYTES_AT_POWERS_OF = {16: 8_000_000, 4: 4_000_000}
_MOST_BYTES_OTHERWISE = 1_500_000
# The work of one check, in bytes times steps. More would find longer periods, and slow the run.
_MOST_WORK = 50_000_000

# A jump's checks may take so many seconds, and this share of its time. A check is left out if, at
# its slowest, it would go past that. One of a small world takes only milliseconds.
_FIRST_RATION_SECONDS, _SHARE_OF_A_JUMP = 0.1, 0.06
_BYTES_CHECKED_A_SECOND, _ALWAYS_CHECKED_BYTES = 8_000_000, 50_000


class EndingChecks:
    """The checks of one run, in a world whose last edit was at generation `since`."""

    def __init__(self, since: int, until_repeat: bool, is_jump: bool) -> None:
        self.since = since
        self._starts_early = until_repeat
        self._is_rationed = is_jump and not until_repeat
        self._began, self._seconds_spent = time.monotonic(), 0.0

    def starting_from(self, grid: Grid) -> "EndingChecks":
        self._starts_early |= not tiles_can_reach(grid.bounds)
        return self

    def next(self, generation: int) -> int:
        """The first generation after this one that is to be checked."""
        age = generation - self.since
        first_age = _EARLY_FIRST_AGE if self._starts_early else _FIRST_AGE
        power = max(1 << max(age.bit_length() - 1, 0), first_age)
        ages = power, power * 3 // 2, power * 2
        return self.since + next(later for later in ages if later > age)

    def allows(self, generation: int, size: int) -> bool:
        """Whether a generation of so many bytes gets its check."""
        if self._is_rationed and size > _ALWAYS_CHECKED_BYTES:
            ration = _FIRST_RATION_SECONDS + _SHARE_OF_A_JUMP * (time.monotonic() - self._began)
            if self._seconds_spent + size / _BYTES_CHECKED_A_SECOND > ration:
                return False
        for base, most in _MOST_BYTES_AT_POWERS_OF.items():
            if self._is_at_power_of(base, generation):
                return size <= most
        return size <= _MOST_BYTES_OTHERWISE

    def _is_at_power_of(self, base: int, generation: int) -> bool:
        age = generation - self.since
        power = 1
        while power < age:
            power *= base
        return power == age

    def ending(self, trajectory: Trajectory) -> Cycle | Escape | None:
        """What can be shown at the generation that a trajectory starts from."""
        if not self.allows(trajectory.generation, nbytes(trajectory[trajectory.generation])):
            return None
        began = time.thread_time()
        found = self._ending(trajectory)
        self._seconds_spent += time.thread_time() - began
        return found

    def _ending(self, trajectory: Trajectory) -> Cycle | Escape | None:
        # A short run has no check, and so need not load these.
        from lifestore.analysis.fate.endings import ending_in
        from lifestore.analysis.fate.population_log import FIRST_LOOK, PopulationLog, affordable
        from lifestore.analysis.fate.settling import decomposition_of

        generation, stepper = trajectory.generation, trajectory.stepper
        grid = trajectory[generation]
        # Now and then it watches for longer, to see longer periods.
        longer = (generation - self.since) // 32 if self._is_at_power_of(4, generation) else 0
        populations = PopulationLog(grid, generation, stepper)
        populations.extend(min(max(FIRST_LOOK, longer), affordable(grid, _MOST_WORK)))
        found = ending_in(populations, trajectory, self.since, proved_at=generation)
        if found is None:
            return None
        if isinstance(found, Cycle):
            # A cycle counts only once the world has been all the way round it.
            return found if found.end <= generation else None
        # However it was found, it counts only if those who read the event will find it too.
        decomposition = decomposition_of(grid, generation, found.period, stepper)
        return decomposition.escape(trajectory.__getitem__, self.since) if decomposition else None
