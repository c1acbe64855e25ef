"""For how long an object stands among cells that repeat, and so are known at any time."""

from math import lcm

import numpy as np

from lifestore.analysis.objects.tracks import Track, TrackTable
from lifestore.engine import Ints

# The ends of a life that has none. No generation is as far away.
EVER_SINCE, FOR_EVER = -(2**61), 2**61


def life_among(whole: Track, track: Track, time: int) -> range:
    """The times around one at which an object stands among some cells. There may be none."""
    period = whole.repeat.period
    periods = (time - whole.start) // period
    if not whole.are_alive(track.at(time), time).all():
        return range(0)
    # An object with the same velocity as these cells is back in its place among them after so
    # many periods. If it has not broken by then, it never will.
    most_periods = FOR_EVER
    if track.repeat.velocity == whole.repeat.velocity:
        most_periods = lcm(track.repeat.period, period) // period

    earlier, breaks = periods, _breaks(whole, track, periods)
    before, after = breaks[breaks <= time], breaks[breaks >= time]
    while not len(before) and periods - earlier < most_periods:
        earlier -= 1
        before = _breaks(whole, track, earlier)
    later = periods
    while not len(after) and later - periods < most_periods:
        later += 1
        after = _breaks(whole, track, later)
    since = int(before[-1]) + 1 if len(before) else EVER_SINCE
    return range(since, int(after[0]) if len(after) else FOR_EVER)


def _breaks(whole: Track, track: Track, periods: int) -> Ints:
    """The times at which an object does not stand, in the period so many after the first."""
    period, dx, dy = whole.repeat
    phases = np.arange(period)
    times = whole.start + periods * period + phases
    table = TrackTable([track.moved(-whole.x - periods * dx, -whole.y - periods * dy)])
    breaks: Ints = times[~table.stand(whole.phases.matcher, np.zeros_like(phases), phases, times)]
    return breaks
