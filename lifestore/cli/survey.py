"""`life survey`: the fates of many soups."""

from contextlib import ExitStack, suppress
from typing import Annotated, Any

from typer import Argument, Option

from lifestore.cli import options as o
from lifestore.cli.output import counted, progress_bar, say
from lifestore.engine import Size
from lifestore.errors import LifeError
from lifestore.worlds.store import Store


def _settings(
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
            metavar="DENSITY",
            help="The share of cells that start alive. By default 0.5. May be repeated.",
        ),
    ] = None,
    edges: o.EdgesOption = None,
    rule: Annotated[
        list[str] | None, Option(metavar="RULE", help="By default B3/S23. May be repeated.")
    ] = None,
    steps: Annotated[
        int | None,
        o.number("--steps", help="Cut a soup off after so many generations. By default 100,000."),
    ] = None,
    jobs: Annotated[
        int | None, o.number(least=1, help="How many cores to use. By default all.")
    ] = None,
) -> dict[str, Any]:
    return {name: value for name, value in locals().items() if value not in (None, [])}


@o.with_options(settings=_settings)
def survey(
    name: Annotated[str, Argument(metavar="NAME", help="The survey's name.")],
    soups: Annotated[
        int | None,
        o.number(
            least=1,
            help="Run this many soups for each combination of options. Without it, only report.",
        ),
    ] = None,
    *,
    settings: dict[str, Any],
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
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

    o.at_most_one(csv=csv, json=as_json)
    o.at_most_one(jobs=settings.get("jobs"), scheduler=scheduler)
    if soups is None and (settings or scheduler):
        raise o.UsageError("Those options are for running a survey. Say how far with --soups N.")
    with Store(db) as store:
        if soups is not None:
            _run(store, name, soups, settings, scheduler)
        found = store.survey(name)
        if csv:
            survey_report.print_csv(found)
        elif as_json:
            survey_report.print_as_json(found)
        else:
            survey_report.print_report(found)


def _run(
    store: Store, name: str, soups: int, settings: dict[str, Any], scheduler: str | None
) -> None:
    began = False
    try:
        with ExitStack() as stack:
            cluster, update = None, None
            if scheduler is not None:
                from lifestore.surveys.cluster import Cluster

                cluster = stack.enter_context(Cluster(scheduler))
                settings |= {"executor": cluster.executor, "jobs": cluster.threads}

            def progress(done: int, total: int) -> None:
                nonlocal update, began
                update = update or stack.enter_context(progress_bar("Soups", total))
                began = True
                update(done)
                if cluster:
                    cluster.check()

            store.survey(name, soups, **settings, progress=progress)
    except (LifeError, MemoryError, KeyboardInterrupt) as error:
        with suppress(LifeError):
            if began:
                kept = counted(len(store.survey(name)), "soup")
                error.add_note(f"{name!r} has kept {kept}. The same command finishes it.")
                if isinstance(error, KeyboardInterrupt):
                    say(f"Interrupted. {error.__notes__[-1]}")
        raise
