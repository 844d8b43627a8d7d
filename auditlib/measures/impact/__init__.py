"""Are groups favoured at similar rates? `tables` has the sums, and `result` the result."""
