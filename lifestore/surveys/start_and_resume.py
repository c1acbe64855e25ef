"""Starting, finding and extending the surveys of a store.

To start a survey and to go on with one are the same thing: store the plan and the number of soups
that are wanted, and then run whichever of those the store does not have yet. A list of starts may
be endless, so that is done for one chunk of it after another.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import Any, SupportsIndex, TypedDict, Unpack, cast

from lifestore.engine import Area, Edges, Pair, Rule
from lifestore.engine.checks import check_callable, check_count, check_type
from lifestore.errors import Advice, InputError, Keyword, LimitError, NotFoundError, UsageError
from lifestore.formats.parsing import State
from lifestore.formats.stamps import Stamps
from lifestore.native.threads import cores
from lifestore.storage import survey_rows
from lifestore.storage.catalog import Catalog
from lifestore.storage.survey_rows import BLOCK, SurveyRows
from lifestore.surveys import scheduling
from lifestore.surveys.plan import Plan, plan_in, stored
from lifestore.surveys.request import Request
from lifestore.surveys.starts import Listed
from lifestore.surveys.survey import Survey
from lifestore.text import suggestion

MAX_SOUPS, MAX_JOBS = 10**10, 100_000
# A list is read, stored and run so many starts at a time, or fewer if their texts are long.
_STARTS_AT_ONCE, _CHARACTERS_AT_ONCE = 32 * BLOCK, 1 << 24


class Options(TypedDict, total=False):
    """`jobs` is how many batches can run at once: on threads or, if there is one, the executor."""

    rule: Rule | str | Iterable[Rule | str]
    size: Pair | Iterable[Pair]
    density: float | Iterable[float]
    symmetry: str | Iterable[str]
    edges: Edges | str
    root: str
    collide: Stamps
    edits: State
    region: Area
    starts: Iterable[State]
    steps: SupportsIndex
    jobs: SupportsIndex
    executor: Executor
    progress: scheduling.SoupsProgress


def existing(catalog: Catalog, name: str) -> Survey:
    if not (rows := _rows_named(catalog, name)):
        missing = f"There is no survey {name!r}.{suggestion(name, catalog.surveys())}"
        raise NotFoundError(missing, Advice("To start it, give {}.", Keyword("soups")))
    return Survey(rows)


def _rows_named(catalog: Catalog, name: str) -> SurveyRows | None:
    known = catalog.surveys()
    return SurveyRows(catalog.database, known[name], name) if name in known else None


def extended(
    catalog: Catalog, name: str, soups: SupportsIndex | None, **options: Unpack[Options]
) -> Survey:
    """Start a survey, or go on with it. Its stored results are checked before any are added."""
    most = None if soups is None else check_count(soups, "The number of soups", least=1)
    workers = _checked_workers(options.pop("jobs", None))
    executor = options.pop("executor", None)
    check_type(
        executor, Executor | None, "An executor is an Executor, such as client.get_executor()"
    )
    progress = options.pop("progress", None) or (lambda _done, _total: None)
    check_callable(progress, "`progress`")
    rows = _rows_named(catalog, name)
    first_rule = plan_in(rows).settings[0].rule if rows else None
    request = Request(first_rule, most, **cast(Any, options))

    # Starts that are not a list are run as one chunk, with no texts.
    chunks = [[]] if request.texts is None else _in_chunks(islice(request.texts, most))
    listed = 0
    needs_check = rows is not None
    for texts in chunks:
        first_of_chunk = listed
        listed += len(texts)
        asked = most if request.texts is None else listed
        # The check reads every row, so it is done before the store is locked for writing.
        rows, plan, wanted = _planned(catalog, name, request, asked)
        if rows and needs_check and _has_work(rows, plan, wanted):
            rows.check(_count_stored_settings(rows))
            needs_check = False
        with catalog.database.writing():  # Another command may have changed the plan meanwhile.
            rows, plan, wanted = _planned(catalog, name, request, asked)
            rows = _store_plan(catalog, name, rows, plan)
            _add_starts(rows, first_of_chunk, texts)
            rows.put_wanted(max(wanted, rows.wanted()))
            plan = plan_in(rows)  # Only a plan from the store can read a list's starts.
        scheduling.run(rows, plan, wanted, executor, workers, progress)
    return existing(catalog, name)


def _checked_workers(jobs: SupportsIndex | None) -> int:
    workers = cores() if jobs is None else check_count(jobs, "The number of jobs", least=1)
    if workers > MAX_JOBS:
        raise LimitError(f"A survey has at most {MAX_JOBS:,} jobs.")
    return workers


def _in_chunks(texts: Iterator[str]) -> Iterator[list[str]]:
    chunk: list[str] = []
    characters = 0
    while block := list(islice(texts, BLOCK)):
        chunk += block
        characters += sum(map(len, block))
        if len(chunk) >= _STARTS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _planned(
    catalog: Catalog, name: str, request: Request, soups: int | None
) -> tuple[SurveyRows | None, Plan, int]:
    """A survey's rows if it exists, the plan that it is to have, and how far to run that."""
    rows = _rows_named(catalog, name)
    plan = request.added_to(plan_in(rows), name) if rows else request.new_plan(name)
    available = plan.starts.count
    if rows and isinstance(plan.starts, Listed) and request.texts is None:
        available = rows.wanted()  # The list is not given again, so it is as long as is stored.
    if available:
        wanted = soups or available
        if wanted > available and request.starts is None:
            raise InputError(f"The survey {name!r} has only {available:,} starts.")
        wanted = min(wanted, available)
    elif soups:
        wanted = soups
    else:
        wanted = rows.wanted() if rows else 0
    if not wanted:
        advice = Advice("Say how far, as in {}.", Keyword("soups", 100))
        raise UsageError("Those options are for running a survey.", advice)
    if wanted * len(plan.settings) > MAX_SOUPS:
        raise LimitError(f"A survey has at most {MAX_SOUPS:,} soups.")
    return rows, plan, wanted


def _count_stored_settings(rows: SurveyRows) -> int:
    return len(plan_in(rows).settings)


def _has_work(rows: SurveyRows, plan: Plan, wanted: int) -> bool:
    done = rows.done(_count_stored_settings(rows))
    has_new_settings = len(done) < len(plan.settings)
    return has_new_settings or min(done) < wanted


def _store_plan(catalog: Catalog, name: str, rows: SurveyRows | None, plan: Plan) -> SurveyRows:
    """Add the survey if it is new, and any settings that it lacks."""
    new_indexes = range(_count_stored_settings(rows) if rows else 0, len(plan.settings))
    rows = rows or survey_rows.add(catalog.database, catalog.claimed(name))
    if new_indexes:
        rows.put_plan(stored(plan), new_indexes)
    return rows


def _add_starts(rows: SurveyRows, first: int, texts: list[str]) -> None:
    """A list may go on from where the stored one ends, but has to agree with it until there."""
    known = rows.starts(range(first, min(first + len(texts), rows.wanted())))
    for number, (old, new) in enumerate(zip(known, texts, strict=False), first):
        if old != new:
            raise InputError(
                f"The survey {rows.name!r} has other starts, from number {number:,} on. "
                "Give the same ones to go on with it, or choose another name."
            )
    if len(texts) > len(known):
        rows.put_starts(first, texts)
