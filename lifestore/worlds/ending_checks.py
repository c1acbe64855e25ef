"""When a world that is evolving is checked for an ending, and what such a check finds.

That depends only on its generations, and never on how fast they come or on which are stored.
"""

from dataclasses import dataclass

from lifestore.analysis.fate.endings import ending_in
from lifestore.analysis.fate.population_log import FIRST_LOOK, PopulationLog, affordable
from lifestore.analysis.fate.settling import decomposition_of
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine.grid import nbytes
from lifestore.history.endings import Cycle, Escape

# A short run stores every generation, unless it is to stop as soon as it has settled.
_FIRST_AGE, _FIRST_AGE_IF_SOON = 1024, 32
# A check steps at least 64 generations, which in a large world takes longer than HashLife does for
# millions. So the larger a world is in bytes, the fewer of its checks are made.
_MOST_BYTES_AT_POWERS_OF = {16: 8_000_000, 4: 4_000_000}
_MOST_BYTES_OTHERWISE = 1_500_000
_MOST_TRACED = 50_000_000


@dataclass(frozen=True)
class EndingChecks:
    """Checks come at ages, in steps `since` the last edit, that are powers of two or half-way."""

    since: int
    soon: bool

    def next(self, generation: int) -> int:
        age = generation - self.since
        first_age = _FIRST_AGE_IF_SOON if self.soon else _FIRST_AGE
        power = max(1 << max(age.bit_length() - 1, 0), first_age)
        ages = power, power * 3 // 2, power * 2
        return self.since + next(later for later in ages if later > age)

    def most_bytes(self, generation: int) -> int:
        for base, most in _MOST_BYTES_AT_POWERS_OF.items():
            if self._is_at_power_of(base, generation):
                return most
        return _MOST_BYTES_OTHERWISE

    def _is_at_power_of(self, base: int, generation: int) -> bool:
        age = generation - self.since
        return age.bit_count() == 1 and (age - 1) % (base - 1) == 0

    def ending(self, trajectory: Trajectory) -> Cycle | Escape | None:
        """What can be shown at the generation that a trajectory starts from."""
        generation, stepper = trajectory.generation, trajectory.stepper
        if nbytes(grid := trajectory[generation]) > self.most_bytes(generation):
            return None
        # Now and then it watches for longer, to see longer periods.
        longer = (generation - self.since) // 32 if self._is_at_power_of(4, generation) else 0
        trace = PopulationLog(grid, generation, stepper)
        trace.extend(min(max(FIRST_LOOK, longer), affordable(grid, _MOST_TRACED)))
        found = ending_in(trace, trajectory, self.since, proved_at=generation)
        if isinstance(found, Cycle):
            return found if found.end <= generation else None
        # However it was found, it counts only if those who read the event will find it too.
        decomposition = found and decomposition_of(grid, generation, found.period, stepper)
        return decomposition.escape(trajectory.__getitem__, self.since) if decomposition else None
