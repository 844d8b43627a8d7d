"""Does the result hold when like is compared with like? `pooling` combines the strata."""
