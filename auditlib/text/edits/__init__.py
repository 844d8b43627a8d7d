"""One text, changed in one detail, beside a harmless change of like size."""
