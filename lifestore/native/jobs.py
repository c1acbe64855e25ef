"""A job is the arguments of a kernel: numbers, and arrays given by their addresses."""

import ctypes

import numpy as np

from lifestore.engine.muxes import workspace
from lifestore.engine.rule import CONWAY, Rule
from lifestore.engine.rule_circuit import circuit_of

# Every job starts with its rule. A B/S rule is the adder's `table`, and `conway` says that it is
# B3/S23. Any other rule is `mux_count` `muxes`, with a `workspace` to run them in.
_RULE_FIELDS = "table", "conway", "mux_count", "muxes", "workspace"

Values = dict[str, int | np.ndarray]


def fields(*names: str) -> list[tuple[str, type[ctypes.c_int64]]]:
    """The `_fields_` of a kind of job, which its kernel reads by the same names."""
    return [(name, ctypes.c_int64) for name in (*_RULE_FIELDS, *names)]


class Job(ctypes.Structure):
    """It keeps its `arrays` alive, for as long as the kernel may run."""

    def __init__(self, rule: Rule, **values: int | np.ndarray) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.set(table=circuit_of(rule).table, conway=rule == CONWAY, **values)
        if not rule.is_totalistic:
            muxes = circuit_of(rule).muxes
            self.set(mux_count=len(muxes), muxes=muxes, workspace=workspace(muxes))

    def set(self, **values: int | np.ndarray) -> None:
        for name, value in values.items():
            if not hasattr(type(self), name):  # Or a misspelling would leave the kernel a zero.
                raise AttributeError(f"{type(self).__name__} has no field {name!r}.")
            if isinstance(value, np.ndarray):
                self.arrays[name], value = value, value.ctypes.data
            setattr(self, name, value)
