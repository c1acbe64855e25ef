"""The player's speed and direction, and the frames that it owes to the clock."""

import math

_SLOWEST, _FASTEST_LIVE, _FASTEST = 0.25, 5_000, 1e12
_FEWEST_REDRAWS_A_SECOND = 30


class Pace:
    def __init__(self, fps: float, live: bool) -> None:
        self.fps, self.playing, self.direction = fps, True, 1
        self._fastest = _FASTEST_LIVE if live else _FASTEST
        self._owed = 0.0

    def frames_due(self, seconds_passed: float) -> int:
        """How many frames to move, negative in reverse. Part of a frame is carried over."""
        # A world that cannot keep up slows down, and does not skip more than its share.
        share = math.ceil(self.fps / _FEWEST_REDRAWS_A_SECOND)
        self._owed = min(self._owed % 1 + seconds_passed * self.fps, share + 0.99)
        return self.direction * int(self._owed) if self.playing else 0

    def scale(self, factor: float) -> None:
        if _SLOWEST <= self.fps * factor <= max(self._fastest, self.fps):
            self.fps *= factor
