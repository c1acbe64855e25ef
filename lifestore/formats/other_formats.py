"""Formats that are not read, so that a refusal can name them."""

import re

from lifestore.errors import InputError

_BINARY = {
    r"(?s)RIFF.{1,4}WEBP|II\*\0|MM\0\*|....ftyp": "an image of another kind. Save it as PNG",
    r"PK\x03\x04": "a spreadsheet or another zip file. Save it as CSV, or unpack it",
    r"(?s).*[\0-\x08]": "binary, not text",
}
# Each format's file endings, and what gives it away in a text.
_TEXTS = {
    "HTML": (".html .htm", r"(?i)\A\s*<(!doctype html|html)"),
    "XML": (".xml .svg", r"\A\s*<(\?xml|!--|[A-Za-z][\w:.-]*(\s[^<>]*)?/?>)"),
    "TOML": (
        ".toml",
        r"""(?mx)
        ^\ *\[\[?[A-Za-z_][\w.-]*]]?\s*\n\ *[\w-]+\ *=  # A `[table]` with a key below it,
        | ^\ *[\w-]+\ *=\ *("{3}|'{3}|\[\s*")           # or a key for rows in strings.
        """,
    ),
    "YAML": (
        ".yaml .yml",
        r"""(?mx)
        \A\s*(%YAML|---\s*\n\ *[A-Za-z][\w-]*:)   # The start of a document, or a key
        | ^\ *[A-Za-z][\w-]*:\ *
          ( [|>][-+]?\ *$                         # for a block of text,
          | \n\ *-\ (\S\S|-\ \d)                  # for a list, but not above the row `- X -`,
          | \n\ +[A-Za-z][\w-]*: )                # or for more keys.
        """,
    ),
}


def refuse_binary(text: str) -> None:
    for signature, what in _BINARY.items():
        if re.match(signature, text[:4096]):
            raise InputError(f"It is {what}.")


def error_naming(text: str, name: str) -> InputError | None:
    """For a text that could not be read. Simple YAML or TOML may well pass as a typed grid."""
    for format, (endings, signature) in _TEXTS.items():
        if name.endswith(tuple(endings.split())) or re.search(signature, text[:4096]):
            return InputError(
                f"It looks like {format}, which is not read. Give the cells as a picture, a table "
                "such as CSV, a list of x and y, JSON, RLE or another of Golly's formats, or an "
                "image."
            )
    return None
