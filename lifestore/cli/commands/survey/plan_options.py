"""The options that say what a survey runs, and where."""

from typing import Annotated, Any

from typer import Option

from lifestore.cli import options as o
from lifestore.cli.arguments import generation_of, input_file, stamps_from, world_at
from lifestore.engine import Size
from lifestore.errors import at_most_one
from lifestore.formats.pattern import Pattern, with_source
from lifestore.worlds.store import Store


def survey_options(
    root: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help="Without --size, the soups are Catagolue's 16x16 ones, of the seeds TEXT0, TEXT1 "
            "and so on. By default TEXT is the survey's name.",
        ),
    ] = None,
    symmetry: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Catagolue's symmetric soups, such as C2_4 or D8_1. May be repeated.",
        ),
    ] = None,
    collide: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT",
            help="Given twice, every way in which two objects meet. Given more often, --soups "
            "random meetings. WHAT is as in a stamp.",
        ),
    ] = None,
    edits: Annotated[
        str | None,
        Option(
            metavar="NAME[@GEN]",
            help="A generation with one cell flipped: each cell near a live one, or of --region.",
        ),
    ] = None,
    region: o.RegionOption = None,
    starts: Annotated[
        str | None,
        Option(
            metavar="FILE", help="A start on each line: RLE, a picture or an apgcode. - is stdin."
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
            parser=o.parse_density,
            metavar="DENSITY",
            help="The share of cells that start alive. By default 0.5. May be repeated.",
        ),
    ] = None,
    edges: o.EdgesOption = None,
    rule: Annotated[
        list[str] | None,
        Option(
            "--rule",
            metavar="RULE",
            help="Such as B36/S23 or Maze. By default B3/S23. May be repeated.",
        ),
    ] = None,
    steps: Annotated[
        int | None,
        o.number_option(
            "--steps", help="Cut a soup off after so many generations. By default 100,000."
        ),
    ] = None,
    jobs: Annotated[
        int | None, o.number_option(least=1, help="How many cores to use. By default all.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
    ] = None,
) -> dict[str, Any]:
    """The options that were given, as keywords for `Store.survey`."""
    at_most_one(jobs=jobs, scheduler=scheduler)
    given = {
        "root": root,
        "symmetry": symmetry,
        "collide": collide,
        "edits": edits,
        "region": region,
        "starts": starts,
        "size": size,
        "density": density,
        "edges": edges,
        "rule": rule,
        "steps": steps,
        "jobs": jobs,
        "scheduler": scheduler,
    }
    return {name: value for name, value in given.items() if value not in (None, [])}


def looked_up(store: Store, options: dict[str, Any]) -> dict[str, Any]:
    """The options, with each name of a pattern, a generation or a file replaced by its content."""
    from lifestore.surveys.own_starts import lines_of

    options = dict(options)
    if "collide" in options:
        options["collide"] = stamps_from(store, options["collide"])
    if "edits" in options:
        found = generation_of(*world_at(store, options["edits"], None))
        options["edits"] = with_source(Pattern.of(found.grid), f"{found.world}@{found.number}")
    if "starts" in options:
        options["starts"] = lines_of(input_file(options["starts"]))
    return options
