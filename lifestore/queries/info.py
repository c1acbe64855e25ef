"""The main facts about a world, such as its rule, its population and how it has ended."""

from dataclasses import dataclass, field, replace

from lifestore.engine import Edges, Rule, Size
from lifestore.history.endings import Cycle
from lifestore.history.events import Forked
from lifestore.history.origin import Origin
from lifestore.notebook import tabular
from lifestore.storage.reader import Reader
from lifestore.storage.timeline import Timeline


@tabular("fate")
@dataclass(frozen=True)
class Info:
    """A world as it stands. `bytes` is about what its own history takes in the store."""

    name: str
    size: Size | None
    edges: Edges
    surface: str | None
    rule: Rule
    generation: int
    population: int
    cycle: Cycle | None
    origin: Origin
    forked_from: tuple[str, int] | None
    bytes: int
    lifespan: int | None
    tags: dict[str, int] = field(hash=False)

    @property
    def fate(self) -> str:
        if self.lifespan is not None:
            return ending_in_words(self.cycle, self.lifespan, self.population)
        return "no repeat yet" if self.population or self.rule.has_b0 else "died out"


def ending_in_words(cycle: Cycle | None, lifespan: int, population: int) -> str:
    if cycle is None:
        return f"settled at generation {lifespan:,}"
    if not population and cycle.period == 1:
        return f"died out at generation {cycle.start:,}"
    kind = "still" if cycle.period == 1 else f"period {cycle.period:,}"
    return f"{kind} from generation {cycle.start:,}"


def info_at(reader: Reader, generation: int) -> Info:
    """The facts as of one generation. An ending counts from its start, even if found later."""
    ending = reader.timeline.ending_at(generation)
    return replace(
        info(reader.timeline),
        generation=generation,
        population=reader.grid(generation).population,
        cycle=ending if isinstance(ending, Cycle) else None,
        lifespan=ending.start if ending else None,
    )


def in_brief(info: Info) -> dict[str, object]:
    """What a table of worlds says of each."""
    columns = "name", "size", "edges", "rule", "generation", "population", "fate"
    return {name: getattr(info, name) for name in columns}


def info(timeline: Timeline) -> Info:
    tip, row, opening = timeline.rows.tip(), timeline.rows.row(), timeline.rows.opening
    blank, forked_from = opening.setup.blank, None
    if isinstance(opening, Forked):
        forked_from = timeline.rows_of(opening.parent).name, opening.generation
    return Info(
        name=row.name or "",
        size=blank.size,
        edges=blank.edges,
        surface=blank.surface,
        rule=blank.rule,
        generation=tip.generation,
        population=tip.result.population,
        cycle=tip.cycle,
        origin=opening.setup.origin,
        forked_from=forked_from,
        bytes=row.bytes,
        lifespan=tip.ending.start if tip.ending else None,
        tags=timeline.tags(),
    )
