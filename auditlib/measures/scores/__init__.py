"""How are each group's scores spread? `figures` has the sums, and `result` the result."""
