"""What could lie behind a gap, and whether another score would narrow it."""
