"""`life show`: one generation, on the terminal or in a file."""

from typing import Annotated

from lifestore.cli import options as o
from lifestore.cli.arguments import generation_of, is_file_path, output_file, world_at
from lifestore.cli.drawing import ash_if_too_large, output_format, print_generation
from lifestore.cli.output import say
from lifestore.display.export import Format, caveat, render, save
from lifestore.display.framing import out_of_view
from lifestore.display.look import Look
from lifestore.engine import CONWAY, Region
from lifestore.queries.generation import Generation
from lifestore.worlds.store import Store


@o.with_options(look=o.look_options)
def command(
    name: o.NameAt = None,
    generation: o.Gen = None,
    region: o.RegionOption = None,
    chosen: Annotated[
        Format | None,
        o.choice_option(
            Format,
            "--format",
            metavar="FORMAT",
            help="text, rle, mc (macrocell), cells, json, png or apgcode. By default it follows "
            "from the ending of FILE.",
        ),
    ] = None,
    output: o.OutputFile = None,
    *,
    look: Look,
    as_json: o.Json = False,
    db: o.Db = None,
) -> None:
    """Draw one generation, or write it to a file.

    life show --gen 3
    life show gun@300 --region 0,0,40x20
    life show gun -o gun.rle
    life show gun -o gun.png --grid --colors black,white
    """
    format = output_format(chosen, as_json, output)
    look.check(format)
    with Store(db) as store:
        shown = generation_of(*world_at(store, name, generation))
    if format is None:
        print_generation(shown, region)
    else:
        _write(shown, region, format, chosen is not None, output, look)


def _write(
    shown: Generation,
    region: Region | None,
    format: Format,
    is_format_chosen: bool,
    output: str | None,
    look: Look,
) -> None:
    """To a pipe or a file, with a notice of whatever that leaves out."""
    is_plain_pipe = format is Format.TEXT and not (is_format_chosen or is_file_path(output))
    if is_plain_pipe:
        region = region or ash_if_too_large(shown)
    if format is Format.APGCODE and not is_file_path(output):
        print(render(shown, format, region), end="")  # The spinner turns until the code is found.
    else:
        save(shown, output_file(output), format, region, **look._asdict())
    if is_file_path(output):
        say(f"Wrote generation {shown.number:,} of {shown.world!r} to {output}.")
    if format is Format.PNG and not region and (notice := out_of_view(shown)):
        say(notice)
    # Say what the format leaves out. A plain pipe is spared that, unless it loses an unusual rule.
    is_export = is_format_chosen or output
    has_unusual_rule = shown.grid.rule != CONWAY
    if (is_export or has_unusual_rule) and (notice := caveat(shown.grid, format, region)):
        say(notice)
