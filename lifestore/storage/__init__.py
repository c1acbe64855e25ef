"""Tables, connections and the snapshot codec. The only place that knows SQL."""
