"""Starting, finding and extending the surveys of a store."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, SupportsIndex, TypedDict, Unpack, cast

from lifestore.engine import Edges, Pair, Rule, Size
from lifestore.engine.checks import check_callable, check_count, check_type
from lifestore.errors import Advice, InputError, Keyword, LimitError, NotFoundError
from lifestore.native.threads import cores
from lifestore.storage import survey_rows
from lifestore.storage.catalog import Catalog
from lifestore.storage.survey_rows import SurveyRows
from lifestore.surveys import scheduling
from lifestore.surveys.plan import MAX_SOUPS, Plan
from lifestore.surveys.survey import Survey
from lifestore.text import suggestion

MAX_JOBS = 100_000


class Options(TypedDict, total=False):
    """`jobs` is how many batches can run at once: on threads or, if there is one, the executor."""

    rule: Rule | str | Iterable[Rule | str]
    size: Pair | Iterable[Pair]
    density: float | Iterable[float]
    edges: Edges | str
    root: str
    steps: SupportsIndex
    jobs: SupportsIndex
    executor: Executor
    progress: scheduling.SoupsProgress


def existing(catalog: Catalog, name: str) -> Survey:
    if name not in (known := catalog.surveys()):
        missing = f"There is no survey {name!r}.{suggestion(name, known)}"
        raise NotFoundError(missing, Advice("To start it, give {}.", Keyword("soups")))
    rows = SurveyRows(catalog.database, known[name], name)
    return Survey(rows, plan_in(rows))


def extended(
    catalog: Catalog, name: str, soups: SupportsIndex, **options: Unpack[Options]
) -> Survey:
    jobs, executor = options.pop("jobs", None), options.pop("executor", None)
    progress = options.pop("progress", None) or (lambda _done, _total: None)
    asked = Plan.of(name, **cast(Any, options))
    wanted = check_count(soups, "The number of soups", least=1)
    workers = cores() if jobs is None else check_count(jobs, "The number of jobs", least=1)
    check_type(
        executor, Executor | None, "An executor is an Executor, such as client.get_executor()"
    )
    check_callable(progress, "`progress`")
    if wanted * len(asked.settings) > MAX_SOUPS or workers > MAX_JOBS:
        raise LimitError(f"A survey has at most {MAX_SOUPS:,} soups, and {MAX_JOBS:,} jobs.")
    if name in (known := catalog.surveys()):
        _check_before_adding(SurveyRows(catalog.database, known[name], name), wanted)
    with catalog.database.writing():
        if name not in catalog.surveys():
            settings = len(asked.settings)
            survey_rows.add(catalog.database, catalog.claimed(name), _stored(asked), settings)
        rows = SurveyRows(catalog.database, catalog.surveys()[name], name)
        if not (plan := plan_in(rows)).is_like(asked):
            raise InputError(
                f"The survey {name!r} has other settings: {in_words(plan)}. "
                "Give those to go on with it, or choose another name."
            )
        rows.put_wanted(max(wanted, rows.wanted()))
    scheduling.run(rows, plan, wanted, executor, workers, progress)
    return Survey(rows, plan)


def _check_before_adding(rows: SurveyRows, wanted: int) -> None:
    settings = len(plan_in(rows).settings)
    if min(rows.done(settings)) < wanted:
        rows.check(settings)


def in_words(plan: Plan) -> str:
    rules, sizes, densities = (
        " or ".join(map(str, own)) for own in (plan.rules, plan.sizes, plan.densities)
    )
    soups = f"size {sizes}, density {densities}, {plan.edges} edges"
    soups = soups if plan.root is None else f"Catagolue's soups with the root {plan.root!r}"
    return f"{soups}, rule {rules}, up to {plan.steps:,} steps"


def _stored(plan: Plan) -> dict[str, Any]:
    return {
        "rules": [str(rule) for rule in plan.rules],
        "sizes": [[size.width, size.height] for size in plan.sizes],
        "densities": plan.densities,
        "edges": str(plan.edges),
        "root": plan.root,
        "steps": plan.steps,
    }


def plan_in(rows: SurveyRows) -> Plan:
    stored = rows.plan()
    rules, sizes = tuple(map(Rule.of, stored["rules"])), tuple(map(Size.of, stored["sizes"]))
    densities, edges = tuple(stored["densities"]), Edges(stored["edges"])
    return Plan(rules, sizes, densities, edges, stored["root"], stored["steps"])
