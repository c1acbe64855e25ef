"""Rules as people write them, and as Golly spells them."""

import re
from base64 import b64decode, b64encode

import numpy as np
from numpy.typing import NDArray

from lifestore.engine import neighbourhoods
from lifestore.engine.geometry import Ints
from lifestore.engine.neighbourhoods import BLOCKS, IS_ALIVE, MIDDLE, NEIGHBOURHOODS, Outcomes
from lifestore.errors import InputError, within

# Counts, each perhaps with letters. Any letter is let through, so that a wrong one can be named.
_COUNTS = r"(?:\d[-ac-rt-z]*?)*"
_BIRTH, _SURVIVAL = f"(?P<birth>{_COUNTS})", f"(?P<survival>{_COUNTS})"
_SPELLINGS = (
    f"b{_BIRTH}[/_]?s{_SURVIVAL}",
    f"s{_SURVIVAL}[/_]?b{_BIRTH}",
    f"{_SURVIVAL}/{_BIRTH}",
    # With one letter, the other part is whatever is left, if anything.
    f"b{_BIRTH}(?:/{_SURVIVAL})?",
    f"s{_SURVIVAL}(?:/{_BIRTH})?",
    f"{_BIRTH}/s{_SURVIVAL}",
    f"{_SURVIVAL}/b{_BIRTH}",
)
# A Generations rule of two states is the plain rule in its groups.
_TWO_STATES = r"(?i)^(?:([^/]*/[^/]*)/[cg]?2([hv]?)|g2(b.*s.*)|(map.{86}=*)/2)$"
# A whole MAP may happen to end in the same letters.
_ANNOTATED = r"(?i)(?!map(?:.{6}|.{86})$)(.+)(?:history|super)"
_UNSUPPORTED = {
    r"[bs]?\d[\dbcsxyz/_]*l[eiov]?": "a rule for triangular grids",
    r"[^/]*/[^/]*/[cg]?\d+[hv]?|g\d+b.*s.*|map.{86}=*/\d+": "a multi-state (Generations) rule",
    r"map[^=]{22}=*": "a hexagonal MAP rule in its short form. Its 86-character form runs",
    r"r\d+,.*": "a Larger than Life rule",
    r".*:[tpkcs][\d,*+-]+": "a rule with a size, which goes in size and edges here",
}
_LONGEST = 200
# The neighbourhood that a MAP of so many characters is of.
_MAPS = {6: "V", 86: ""}


def outcomes_of(typed: str) -> Outcomes:
    if len(squeezed := "".join(typed.split())) > _LONGEST:
        raise InputError(f"A rule has at most {_LONGEST} characters, but got {len(squeezed):,}.")
    plain = under_annotations(typed) or typed.strip()
    text = re.sub(_TWO_STATES, r"\1\2\3\4", "".join(plain.split()))
    kinds = (kind for form, kind in _UNSUPPORTED.items() if re.fullmatch(form, text.lower()))
    if kind := next(kinds, None):
        raise _unsupported(typed, f"{kind}.")
    try:
        if (outcomes := _in_notation(text)) is not None:
            return outcomes
        from lifestore.engine import rule_names

        if spelling := rule_names.rule_named(plain):
            return outcomes_of(spelling)
    except InputError as error:
        raise within(f"The rule {typed[:60]!r} cannot be read.", error) from None
    hint = rule_names.suggested_name(plain)
    raise _unsupported(typed, f"a named rule table, or no rule at all.{hint}")


def under_annotations(typed: str) -> str | None:
    """`Life` for `LifeHistory` or `LifeSuper`, whose further states only mark cells."""
    match = re.fullmatch(_ANNOTATED, "".join(typed.split()))
    return match[1] if match else None


def is_name(typed: str) -> bool:
    from lifestore.engine import rule_names

    return bool(rule_names.names_like(under_annotations(typed) or typed))


def _unsupported(typed: str, what: str) -> InputError:
    return InputError(
        f"The rule {typed[:60]!r} is not supported: it is {what} "
        "Two-state rules such as B3/S23, B3/S2-i34q, B2/S34H and MAP rules run."
    )


def _in_notation(text: str) -> Outcomes | None:
    for spelling in _SPELLINGS:
        if match := re.fullmatch(f"{spelling}(?P<ending>[hv]?)", text.lower()):
            return _counted(match["birth"] or "", match["survival"] or "", match["ending"])
    if match := re.fullmatch(r"[wW](\d+)", text):
        return _of_wolfram(int(match[1]))
    return _mapped(text[3:].rstrip("=")) if text.lower().startswith("map") else None


def _of_wolfram(number: int) -> Outcomes:
    """A rule for one row of cells, as Golly runs it: live cells stay, and grow the row below."""
    if number > 255:
        raise InputError("Wolfram's rules are numbered from 0 to 255.")
    if number % 2:
        raise InputError("An odd one has B0, so it would fill every row at once.")
    three_cells_above = BLOCKS >> 6
    return IS_ALIVE | (number >> three_cells_above & 1 > 0)


def _counted(birth: str, survival: str, ending: str) -> Outcomes:
    born, survives = (_chosen(part, ending.upper()) for part in (birth, survival))
    return np.where(IS_ALIVE, survives, born)


def _chosen(part: str, neighbourhood: str) -> Outcomes:
    """The blocks that text such as `2-i34q` stands for.

    As in Golly, a count's first mention starts it with all its arrangements, or with none if plain
    letters follow. Then each letter, there or in a later mention, adds or removes its own.
    """
    chosen, most = np.zeros(512, np.bool_), NEIGHBOURHOODS[neighbourhood].bit_count()
    mentioned = set()
    for count, but, letters in re.findall(r"(\d)(-?)(\D*)", part):
        if int(count) > most:
            raise InputError(f"It counts {count} neighbours, and a cell has only {most} in it.")
        blocks_of_count = neighbourhoods.neighbours(neighbourhood) == int(count)
        if neighbourhood == "V" and (but or letters):
            raise InputError("Von Neumann rules with letters are not supported.")
        if count not in mentioned:
            chosen[blocks_of_count] = bool(but) or not letters
            mentioned.add(count)
        if letters:
            _check_letters(count, letters, _letters_of(blocks_of_count, neighbourhood))
            is_named = np.isin(_letter_by_block(neighbourhood), list(letters))
            chosen[blocks_of_count & is_named] = not but
    return chosen


def _letter_by_block(neighbourhood: str) -> NDArray[np.str_]:
    return neighbourhoods.hexagonal_letters() if neighbourhood == "H" else neighbourhoods.letters()


def _letters_of(blocks: Outcomes, neighbourhood: str = "") -> str:
    return "".join(np.unique(_letter_by_block(neighbourhood)[blocks]))


def _check_letters(count: str, letters: str, known: str) -> None:
    if "-" in letters:
        raise InputError(f"The count {count} may have one -, which comes before all its letters.")
    for letter in letters:
        if letter not in known:
            own = f"Its letters are {', '.join(known)}." if known else "It takes none."
            raise InputError(f"The count {count} has no letter {letter!r}. {own}")


def _map_places(neighbourhood: str) -> Ints:
    """Where each block's outcome stands in a MAP, which leaves out the cells that do not count."""
    counted = BLOCKS & (NEIGHBOURHOODS[neighbourhood] | MIDDLE)
    places: Ints = np.unique(counted, return_inverse=True)[1]
    return places


def _mapped(code: str) -> Outcomes:
    if stray := re.search("[^A-Za-z0-9+/]", code):
        raise InputError(f"After MAP comes base64, which has no {stray[0]!r}.")
    if len(code) not in _MAPS:
        raise InputError(f"After MAP come 86 or 6 characters, but it has {len(code)}.")
    bits = np.unpackbits(np.frombuffer(b64decode(code + "=="), np.uint8))
    return bits[_map_places(_MAPS[len(code)])] > 0


def spelling_of(outcomes: Outcomes) -> str:
    """The plainest way to write a rule: by counts, else with letters, else as a MAP."""
    counted = neighbourhoods.counted_neighbourhood(outcomes)
    if counted is not None or neighbourhoods.is_isotropic(outcomes):
        birth, survival = (_spelt(outcomes, own, counted or "") for own in (~IS_ALIVE, IS_ALIVE))
        return f"B{birth}/S{survival}{counted or ''}"
    places = next(
        p for p in map(_map_places, _MAPS.values()) if neighbourhoods.depends_only_on(outcomes, p)
    )
    bits = np.zeros(places.max() + 1, np.bool_)
    bits[places] = outcomes
    return "MAP" + b64encode(np.packbits(bits).tobytes()).decode().rstrip("=")


def _spelt(outcomes: Outcomes, own: Outcomes, neighbourhood: str) -> str:
    text, counts = "", neighbourhoods.neighbours(neighbourhood)
    for count in sorted(set(counts[own & outcomes].tolist())):
        text += str(count)
        if not outcomes[alike := own & (counts == count)].all():
            has, lacks = _letters_of(alike & outcomes), _letters_of(alike & ~outcomes)
            text += min(has, f"-{lacks}", key=len)
    return text
