"""One module for each command, named for it. None imports another.

Each has a function `command`, whose parameters are the options and whose docstring is the help.
Read `use.py` first, which is the smallest, and then `evolve.py`.
"""
