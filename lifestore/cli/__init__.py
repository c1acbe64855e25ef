"""The `life` command. Each command parses its options, calls the library, and prints.

Read `application.py` first, which lists the commands and turns errors into messages, and then a
small command such as `commands/use.py`. The other modules are what commands share. On the way in,
`options` and `option_groups` declare options, `arguments` looks up what they name, and `guesses`
suggests what a wrong line meant. On the way out, `output` prints text, `drawing` prints cells,
`progress` fills the wait, `help` writes `--help`, and `rules_help` writes `life help rules`.

Most of a small command's time goes on imports. So whatever `life new`, `life evolve` and
`life show` can do without is imported inside the function that needs it.
"""
