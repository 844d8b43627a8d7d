"""Measures of a language model: from its responses to results."""
