"""Results by job, employer or period. `sections` lists the views, and `result` shows them."""
