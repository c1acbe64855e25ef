"""`life dump`: a world's whole history in a small file."""

from lifestore.cli import options as o
from lifestore.cli.arguments import is_file_path, output_file
from lifestore.cli.output import say
from lifestore.worlds.store import Store


def command(name: o.Name = None, output: o.OutputFile = None, db: o.Db = None) -> None:
    """Write a world's whole history to a small file.

    It holds the start and the edits as JSON Lines, from which `life load` computes the rest.

    life dump gun -o gun.jsonl
    life dump gun | life load - --db other.db
    """
    with Store(db) as store:
        world = store.world(name)
        world.dump(output_file(output))
        say(f"Dumped {world.name!r}" + (f" to {output}." if is_file_path(output) else "."))
