"""When a world that is evolving is looked at, to see whether it has come to an ending.

That depends only on its generations, and never on how fast they come or on which are stored.
"""

from dataclasses import dataclass

from lifestore.analysis import fate
from lifestore.analysis.cycles import Cycle
from lifestore.analysis.future import Future
from lifestore.analysis.settling import Settling, settlement_of
from lifestore.analysis.settling_search import seek_settlement
from lifestore.analysis.trace import Trace
from lifestore.engine import bulk

# A short run stores every generation, unless it is to stop as soon as it has settled.
_FIRST_AGE, _FIRST_AGE_IF_SOON = 1024, 32
# A look steps at least 64 generations, which in a large world takes longer than HashLife does for
# millions. So the larger a world is in bytes, the fewer of its looks are taken.
_MOST_BYTES_AT_POWERS_OF = {16: 8_000_000, 4: 4_000_000}
_MOST_BYTES_OTHERWISE = 1_500_000
_MOST_TRACED = 50_000_000


@dataclass(frozen=True)
class Looks:
    """Looks come at ages, in steps `since` the last edit, that are powers of two or half-way."""

    since: int
    soon: bool

    def next(self, generation: int) -> int:
        age = generation - self.since
        power = max(
            1 << max(age.bit_length() - 1, 0), _FIRST_AGE_IF_SOON if self.soon else _FIRST_AGE
        )
        return self.since + next(
            later for later in (power, power * 3 // 2, power * 2) if later > age
        )

    def most_bytes(self, generation: int) -> int:
        for base, most in _MOST_BYTES_AT_POWERS_OF.items():
            if self._is_at_power_of(base, generation):
                return most
        return _MOST_BYTES_OTHERWISE

    def _is_at_power_of(self, base: int, generation: int) -> bool:
        age = generation - self.since
        return age.bit_count() == 1 and (age - 1) % (base - 1) == 0

    def ending(self, future: Future) -> Cycle | Settling | None:
        """What can be shown at the generation that a future starts from."""
        generation, stepper = future.generation, future.stepper
        if bulk.weight(grid := future[generation]) > self.most_bytes(generation):
            return None
        # Now and then it watches for longer, to see longer periods.
        longer = (generation - self.since) // 32 if self._is_at_power_of(4, generation) else 0
        trace = Trace(grid, generation, stepper)
        trace.extend(min(max(fate.FIRST_LOOK, longer), fate.affordable(grid, _MOST_TRACED)))
        if trace.repeat():
            cycle = fate.cycle_of(trace, future, self.since)
            return cycle if cycle and cycle.end <= generation else None
        period = None if grid.size else trace.period()
        found = period and seek_settlement(grid, generation, period, stepper)
        # However it was found, it counts only if those who read the event will find it too.
        settlement = found and settlement_of(grid, generation, found.period, stepper)
        return settlement.settling(future.__getitem__, self.since) if settlement else None
