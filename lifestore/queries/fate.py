"""What becomes of one of a world's generations."""

from dataclasses import replace

from lifestore.analysis.fate import look_ahead as fates
from lifestore.analysis.fate.look_ahead import Fate
from lifestore.analysis.fate.trajectory import Trajectory
from lifestore.engine import Area, Grid
from lifestore.engine.grid import nbytes
from lifestore.engine.transforms import lifted
from lifestore.history.endings import Escape
from lifestore.storage.reader import Reader

_HEAVY_BYTES = 500_000


def fate_at(reader: Reader, number: int, limit: int, region: Area | None) -> Fate[Grid]:
    if region is not None:
        alone = Trajectory(lifted(reader.grid(number), region), reader.stepper, number)
        return fates.fate(alone, limit, since=number)
    if isinstance(ending := reader.timeline.ending_at(number), Escape):
        return fates.of_decomposition(reader.decomposition(ending), ending.start, number)
    since = reader.timeline.event_range(number).entry.last_edit
    if nbytes(grid := reader.grid(number)) > _HEAVY_BYTES > nbytes(reader.grid(since)):
        # What is proved of an earlier and smaller generation holds for this one too.
        start = Trajectory(reader.grid(since), reader.stepper, since)
        early = fates.fate(start, min(limit, number - since), since)
        if early.sources and early.generation <= number:
            return replace(early, grid=grid, generation=number)
    trajectory = Trajectory(grid, reader.stepper, number, past=reader.grid)
    return fates.fate(trajectory, limit, since)
