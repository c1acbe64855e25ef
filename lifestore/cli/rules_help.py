"""`life help rules`: the rules that have names, and how to write any other."""

from textwrap import fill

from lifestore.engine.rule_names import named_rules

_FAMOUS = {
    "Life": "Conway's own, and the default",
    "HighLife": "like Life, with a pattern that copies itself",
    "Day & Night": "live and dead cells behave alike",
    "Seeds": "every cell dies at once, yet most patterns explode",
    "Maze": "grows into corridors",
    "Replicator": "every pattern copies itself",
}
_HOW = (
    "--rule takes any of these {count} names, in any letter case, or a rule itself. B36/S23 means "
    "that a dead cell is born with 3 or 6 live neighbours, and a live one survives with 2 or 3. "
    "Some to try first:"
)


def print_rules() -> None:
    """The list is long, so what a newcomer needs comes last, where it stays on the screen."""
    rules = named_rules()
    width = max(map(len, rules))
    for name, rule in rules.items():
        print(f"{name:{width}}  {rule}")
    print()
    print(fill(_HOW.format(count=len(rules)), 78))
    for name, about in _FAMOUS.items():
        print(f"  {name:11}  {rules[name]:12}  {about}")
    print("\nFor example: life new --size 40x20 --random 0.3 --rule maze")
