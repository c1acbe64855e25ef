"""What becomes of one of a world's generations."""

from lifestore.analysis import fate as fates
from lifestore.analysis.fate import Fate
from lifestore.analysis.settling import Dispersal
from lifestore.analysis.trajectory import Trajectory
from lifestore.engine import Area, Grid
from lifestore.engine.transforms import lifted
from lifestore.reading.reader import Reader


def fate_at(reader: Reader, number: int, limit: int, region: Area | None) -> Fate[Grid]:
    if region is not None:
        alone = Trajectory(lifted(reader.grid(number), region), reader.stepper, number)
        return fates.fate(alone, limit, since=number)
    if isinstance(ending := reader.timeline.ending_at(number), Dispersal):
        return fates.of_settlement(reader.settlement(ending), ending.start, number)
    trajectory = Trajectory(reader.grid(number), reader.stepper, number, past=reader.grid)
    return fates.fate(trajectory, limit, since=reader.timeline.span(number).entry.last_edit)
