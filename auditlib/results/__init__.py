"""What every measure gives: figures, claims and exhibits, and the one judge of claims."""
