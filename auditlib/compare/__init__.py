"""Audits side by side, and the gate. All of it works from results.json."""
