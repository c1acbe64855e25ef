"""`life info`: a world's size, rule, fate and origin."""

from lifestore.cli import options as o
from lifestore.cli.arguments import name_and_generation
from lifestore.cli.output import bytes_text, info_json, print_json, print_table, size_in_words
from lifestore.engine.surfaces import size_and_surface
from lifestore.text import figure
from lifestore.worlds.store import Store


def command(
    name: o.NameAt = None, generation: o.Gen = None, as_json: o.Json = False, db: o.Db = None
) -> None:
    """Describe a world: its size, rule, fate and origin.

    life info
    life info gun@100 --json
    """
    with Store(db) as store:
        name, generation = name_and_generation(store, name, generation)
        world = store.world(name).info(generation)
    if as_json:
        print_json(info_json(world))
        return
    _, surface = size_and_surface(world.surface or world.edges)
    rows = [
        ("World", world.name),
        ("Size", f"{size_in_words(world)}, {surface.in_words(world.size)}"),
        ("Edges", surface.joins_in_words),
        ("Rule", f"{world.rule} ({world.rule.name})" if world.rule.name else str(world.rule)),
        ("Generation", f"{world.generation:,}"),
        ("Population", figure(world.population)),
        ("Fate", world.fate),
        ("Tags", ", ".join(f"{label} at {number:,}" for label, number in world.tags.items())),
        ("Forked from", world.forked_from and "{}@{}".format(*world.forked_from)),
        ("Cells from", world.origin.source),
        ("Pattern", world.origin.name),
        ("Author", world.origin.author),
        *(("" if index else "Comments", line) for index, line in enumerate(world.origin.comments)),
        ("On disk", f"about {bytes_text(world.bytes)}"),
    ]
    print_table([[label, value] for label, value in rows if value])
