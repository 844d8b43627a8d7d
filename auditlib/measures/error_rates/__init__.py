"""Are the tool's mistakes shared evenly? `confusion` has the sums, and `result` the result."""
