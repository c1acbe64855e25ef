"""Tables and transactions, events as rows, and snapshots. The only place that knows SQL."""
