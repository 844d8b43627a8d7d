"""A module for each question that a report asks: its metrics, its sums, and then its words."""
