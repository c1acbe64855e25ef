"""How a rule is handed to a kernel."""

import numpy as np

from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.selects import workspace

# The adder's table and whether it is B3/S23's. Or else so many selects, and room to run them.
RULE_FIELDS = "table", "conway", "select_count", "selects", "workspace"


def rule_numbers(rule: Rule) -> dict[str, int]:
    return {"conway": rule == CONWAY, "select_count": len(rule.selects)}


def rule_arrays(rule: Rule) -> dict[str, np.ndarray]:
    """They have to be kept for as long as the kernel may run."""
    if rule.is_totalistic:
        return {"table": rule.table}
    return {"table": rule.table, "selects": rule.selects, "workspace": workspace(rule.selects)}
