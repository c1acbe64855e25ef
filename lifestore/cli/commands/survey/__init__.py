"""`life survey`: the fates of many starts.

Read this file first: it runs the survey and chooses what to print. `plan_options` has the options
that say what is run, `report` prints a whole survey, and `selection` prints a part of one. Those
two are imported late, so that `life --help` does not load the surveys.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from lifestore.cli import options as o
from lifestore.cli.commands.survey.plan_options import looked_up, survey_options
from lifestore.cli.output import counted, saying_what_is_kept
from lifestore.cli.progress import progress_bar
from lifestore.errors import UsageError, at_most_one
from lifestore.worlds.store import Store

if TYPE_CHECKING:
    from lifestore.surveys.survey import Survey


@o.with_options(options=survey_options)
def command(
    name: Annotated[str, Argument(metavar="NAME", help="The survey's name.")],
    soups: Annotated[
        int | None,
        o.number_option(
            least=1,
            help="Run this many soups for each combination of options.",
        ),
    ] = None,
    *,
    options: dict[str, Any],
    leaves: Annotated[
        str | None,
        Option(
            metavar="WHAT",
            help="Only the rows that left this object, such as boat. Those that died out left "
            "`nothing`.",
        ),
    ] = None,
    only: Annotated[bool, Option("--only", help="With --leaves: and no other object.")] = False,
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="FILE.png", help="Map what each flip of --edits leads to."
        ),
    ] = None,
    csv: Annotated[bool, Option("--csv", help="Print a row for each soup, as CSV.")] = False,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Run many starts, and report on what becomes of them.

    The starts are random soups, collisions, small edits or your own. The store keeps their
    lifespans and the objects that they leave. The same command finishes a survey that was stopped,
    and its name alone prints the report again.

    life survey search --soups 10000
    life survey sweep --soups 200 --size 64x64 --random 0.2 --random 0.4
    life survey pairs --collide glider --collide glider --leaves block --only
    life survey sweep --csv > sweep.csv
    """
    from lifestore.cli.commands.survey import report, selection

    at_most_one(csv=csv, json=as_json, output=output)
    at_most_one(leaves=leaves, output=output)
    if only and leaves is None:
        raise UsageError("--only narrows --leaves, so it needs --leaves WHAT.")
    with Store(db) as store:
        if output is not None:
            selection.check_map(store, name, "edits" in options, output)
        if soups is not None or options:
            survey = _run(store, name, soups, looked_up(store, options))
        else:
            survey = store.survey(name)
        if output is not None:
            selection.write_map(survey, output)
        elif leaves is not None:
            selection.print_leaving(store, survey, leaves, only, csv=csv, as_json=as_json)
        elif csv:
            report.print_csv(survey, rows=survey)
        elif as_json:
            report.print_as_json(survey)
        else:
            report.print_report(survey)


def _run(store: Store, name: str, soups: int | None, options: dict[str, Any]) -> "Survey":
    # The bar is made at the first report of progress, which brings the total.
    update: Callable[[int], None] | None = None

    def kept(_error: BaseException) -> str | None:
        if update is None:  # The run has not begun.
            return None
        count = counted(len(store.survey(name)), "soup")
        return f"{name!r} has kept {count}. The same command finishes it."

    with saying_what_is_kept(kept), ExitStack() as stack:
        cluster = None
        if (scheduler := options.pop("scheduler", None)) is not None:
            from lifestore.surveys.cluster import Cluster

            cluster = stack.enter_context(Cluster(scheduler))
            options |= {"executor": cluster, "jobs": cluster.threads}

        def progress(done: int, total: int) -> None:
            nonlocal update
            if update is None:
                # A file of starts is read as it is run, so its length is not known.
                known_total = None if "starts" in options else total
                update = stack.enter_context(progress_bar("Soups", known_total))
            update(done)
            if cluster:
                cluster.check()

        return store.survey(name, soups, **options, progress=progress)
