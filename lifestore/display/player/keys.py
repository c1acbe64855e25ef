"""Binding keys so that they act in the order in which they were typed."""

from textual.binding import Binding, BindingType


def in_order(actions: dict[str, str]) -> list[BindingType]:
    """Without priority, a key travels through queues, and a later one may overtake it."""
    return [Binding(keys, action, priority=True) for keys, action in actions.items()]
