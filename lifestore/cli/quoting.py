"""Commands that are printed for the user to paste into a shell."""

import os
import re
import shlex


def command_line(words: list[str]) -> str:
    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes suit both cmd and PowerShell. Where they cannot, PowerShell comes first."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    if re.search(r'[$`"\u201c-\u201e]|\\$', word):
        # PowerShell takes curly quotes for straight ones.
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'
