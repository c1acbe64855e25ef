"""`life log`: what has happened to a world."""

from lifestore.cli import options as o
from lifestore.cli.output import counted, print_json, print_table, terminal
from lifestore.history.endings import Cycle
from lifestore.history.events import JUMP
from lifestore.queries.info import ending_in_words
from lifestore.queries.log import LogEntry, edit_in_words
from lifestore.text import figure
from lifestore.worlds.store import Store


def command(name: o.Name = None, as_json: o.Json = False, db: o.Db = None) -> None:
    """List what has happened to a world.

    life log
    life log gun --json
    """
    with Store(db) as store:
        world = store.world(name)
        if name is None and not as_json and (console := terminal()):
            console.print(world.name, "bold")
        entries = world.log()
    if as_json:
        for entry in entries:
            head = {"kind": entry.kind, "generation": entry.generation}
            print_json(head | {"time": entry.time.isoformat()} | entry.details)
    else:
        print_table([_log_row(entry) for entry in entries])


def _log_row(entry: LogEntry) -> list[str]:
    time = f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}"
    return [time, entry.kind, f"gen {entry.generation:,}", _in_words(entry)]


def _in_words(entry: LogEntry) -> str:
    details, parts = entry.details, []
    if "source" in details:
        parts.append(f"from {details['source']}")
    if "steps" in details:
        parts.append(counted(details["steps"], "step"))
    if "thinned_from" in details:
        parts.append(f"thinned out from generation {details['thinned_from']:,}")
    if details.get("every") == JUMP:
        parts.append("in a jump")
    elif details.get("every", 1) > 1:
        parts.append(f"storing every {details['every']:,}")
    parts += edit_in_words(details)
    parts.append(f"population {figure(details['population'])}")
    if "lifespan" in details:
        cycle = Cycle(**details["cycle"]) if "cycle" in details else None
        parts.append(ending_in_words(cycle, details["lifespan"], details["population"]))
    parts += [f"tag {label} at {number:,}" for label, number in details.get("tags", {}).items()]
    return ", ".join(parts)
