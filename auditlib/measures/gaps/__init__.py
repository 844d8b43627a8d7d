"""Groups against each other, in any view. `views` has `gaps`; the rest are its estimators."""
