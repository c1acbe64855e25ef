"""How long each HashLife step is.

A step takes a power of two generations. The longest is the quickest, so it is tried first. But
nothing can be shown or stored until a step ends. So one that takes too long is set aside for a much
shorter one, and steps then double again while they are quick. That loses little, since the table
keeps all that has been worked out. Costs are in nanoseconds, as the kernel estimates them.
"""

from math import inf, isqrt

from lifestore.engine.tiles import SIDE

# How long a step may take. A quarter of the run so far is added to it.
_PATIENCE = 4 * 10**9
# A step of so few generations is mostly a pass over the pattern, so no shorter one is much quicker.
_SHORT = 4 * SIDE


def _lowest_bit(number: int) -> int:
    return number & -number


class StepLengths:
    def __init__(self) -> None:
        self._longest = 1 << 62
        self._step_cost = self._total_cost = 0  # Of the step under way, and of them all.
        self._has_table_to_itself = True  # Whether no step has ended since the table was empty.
        self._cost_of_filling = inf  # Of the latest step that has filled the table by itself.

    def next(self, steps: int) -> int:
        """The length of the next step, with so many generations to go.

        It is at most their lowest binary digit: 13 generations go as 1, 4 and 8. So the short steps
        that a count needs come first, while the pattern is still small.
        """
        return min(self._longest, _lowest_bit(steps))

    def note_work(self, length: int, cost: int, is_done: bool, allowance: float) -> None:
        """A step is not to cost more than the `allowance` either."""
        self._step_cost += cost
        self._total_cost += cost
        patience = min(_PATIENCE + self._total_cost // 4, self._cost_of_filling, allowance)
        if is_done:
            if self._step_cost < patience / 3:
                self._longest = max(self._longest, 2 * length)
            self._step_cost, self._has_table_to_itself = 0, False
        elif self._step_cost > patience and length > _SHORT:
            self._longest, self._step_cost = max(1 << isqrt(length).bit_length() - 1, SIDE), 0

    def makes_way(self, length: int) -> bool:
        """Note that a step has filled the table. False if there is no shorter one to try."""
        is_too_long, self._has_table_to_itself = self._has_table_to_itself, True
        if is_too_long:
            self._longest, self._cost_of_filling = max(length // 2, 1), self._step_cost
        self._step_cost = 0
        return not (is_too_long and length == 1)
