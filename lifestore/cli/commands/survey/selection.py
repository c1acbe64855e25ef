"""Parts of a survey: the rows that left an object, and the map of some edits."""

from contextlib import suppress
from itertools import islice

from lifestore.cli import output as out
from lifestore.cli.arguments import pattern_meant
from lifestore.cli.commands.survey.report import command_for, print_csv
from lifestore.cli.progress import start_spinner
from lifestore.errors import NotFoundError, UsageError
from lifestore.formats.files import check_writable, ending_of
from lifestore.formats.parsing import State
from lifestore.surveys.ash_search import is_a_word
from lifestore.surveys.starts import Flips
from lifestore.surveys.survey import Survey, flips_of, plan_of, rows_leaving
from lifestore.worlds.store import Store

_MOST_SHOWN = 20


def print_leaving(
    store: Store, survey: Survey, text: str, only: bool, *, csv: bool, as_json: bool
) -> None:
    what: State = text if is_a_word(text) else pattern_meant(store, text)
    rows = rows_leaving(survey, what, only)
    if csv:
        print_csv(survey, rows)
        return
    start_spinner("Looking through the soups")
    shown = list(islice(rows, None if as_json else _MOST_SHOWN))
    rest = sum(1 for _ in rows)
    if as_json:
        found = [{"command": command_for(survey, row), **row._asdict()} for row in shown]
        out.print_json(out.survey_json(survey) | {"rows": found})
        return
    among = f"{len(shown) + rest:,} of {out.counted(len(survey), 'soup')}"
    left = f"only {text}" if only else text
    out.print_wrapped(f"{survey.name}: {among} left {left}", "bold")
    for row in shown:
        cells = out.counted(row.population or 0, "cell")
        fate = "Grows" if row.lifespan is None else f"Settles at {row.lifespan:,} with {cells}"
        print(f"{fate}\n  {command_for(survey, row)}")
    if rest:
        out.print_wrapped(f"And {rest:,} more, which --csv lists.")


def check_map(store: Store, name: str, is_of_edits: bool, path: str) -> None:
    """Refuse a map that could not be written, before any time is spent on the survey."""
    if ending_of(path) != "png":
        raise UsageError("The map of a survey's edits is a .png file. For its rows, give --csv.")
    with suppress(NotFoundError):  # If the survey exists, its stored plan decides.
        is_of_edits = isinstance(plan_of(store.survey(name)).starts, Flips)
    if not is_of_edits:
        raise UsageError("Only a survey of --edits has a map to write.")
    check_writable(path)


def write_map(survey: Survey, path: str) -> None:
    from lifestore.display.edit_map import save_edit_map

    plan = plan_of(survey)
    assert isinstance(plan.starts, Flips)
    save_edit_map(path, plan.starts.grid, flips_of(survey))
    out.say(f"Wrote {path}: {plan.starts.in_words}, under {plan.settings[0].rule}.")
