"""`life survey`: the fates of many soups."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lifestore.cli import options as o
from lifestore.cli.output import counted
from lifestore.cli.progress import progress_bar, saying_what_is_kept
from lifestore.engine import Size
from lifestore.errors import at_most_one
from lifestore.worlds.store import Store

if TYPE_CHECKING:
    from lifestore.surveys.survey import Survey


def _survey_options(
    root: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help="Without --size, the soups are Catagolue's 16x16 ones, of the seeds TEXT0, TEXT1 "
            "and so on. By default TEXT is the survey's name.",
        ),
    ] = None,
    size: Annotated[
        list[Size] | None,
        Option(
            "--size",
            "-s",
            parser=o.parsed(Size.of),
            metavar="WxH",
            help="Fill worlds of this size, in place of Catagolue's soups. May be repeated.",
        ),
    ] = None,
    density: Annotated[
        list[float] | None,
        Option(
            "--random",
            parser=o.density,
            metavar="DENSITY",
            help="The share of cells that start alive. By default 0.5. May be repeated.",
        ),
    ] = None,
    edges: o.EdgesOption = None,
    rule: Annotated[
        list[str] | None,
        Option("--rule", metavar="RULE", help="By default B3/S23. May be repeated."),
    ] = None,
    steps: Annotated[
        int | None,
        o.number("--steps", help="Cut a soup off after so many generations. By default 100,000."),
    ] = None,
    jobs: Annotated[
        int | None, o.number(least=1, help="How many cores to use. By default all.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
) -> dict[str, Any]:
    at_most_one(jobs=jobs, scheduler=scheduler)
    soups = {"root": root, "size": size, "density": density, "edges": edges, "rule": rule}
    given = soups | {"steps": steps, "jobs": jobs, "scheduler": scheduler}
    return {name: value for name, value in given.items() if value not in (None, [])}


@o.with_options(options=_survey_options)
def command(
    name: Annotated[str, Argument(metavar="NAME", help="The survey's name.")],
    soups: Annotated[
        int | None,
        o.number(
            least=1,
            help="Run this many soups for each combination of options. Without it, only report.",
        ),
    ] = None,
    *,
    options: dict[str, Any],
    csv: Annotated[bool, Option("--csv", help="Print a row for each soup, as CSV.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Run many random starts, and report on what becomes of them.

    Each start is a soup. The store keeps their lifespans and the objects that they leave. The same
    command finishes a survey that was stopped.

    life survey search --soups 10000
    life survey sweep --soups 200 --size 64x64 --random 0.2 --random 0.4
    life survey sweep --csv > sweep.csv
    """
    from lifestore.cli import survey_report

    at_most_one(csv=csv, json=as_json)
    with Store(db) as store:
        found = (
            store.survey(name, **options) if soups is None else _run(store, name, soups, options)
        )
        if csv:
            survey_report.print_csv(found)
        elif as_json:
            survey_report.print_as_json(found)
        else:
            survey_report.print_report(found)


def _run(store: Store, name: str, soups: int, options: dict[str, Any]) -> "Survey":
    update: Callable[[int], None] | None = None

    def kept(_error: BaseException) -> str | None:
        count = update and counted(len(store.survey(name)), "soup")
        return f"{name!r} has kept {count}. The same command finishes it." if count else None

    with saying_what_is_kept(kept), ExitStack() as stack:
        cluster = None
        if (scheduler := options.pop("scheduler", None)) is not None:
            from lifestore.surveys.cluster import Cluster

            cluster = stack.enter_context(Cluster(scheduler))
            options |= {"executor": cluster, "jobs": cluster.threads}

        def progress(done: int, total: int) -> None:
            nonlocal update
            update = update or stack.enter_context(progress_bar("Soups", total))
            update(done)
            if cluster:
                cluster.check()

        return store.survey(name, soups, **options, progress=progress)
