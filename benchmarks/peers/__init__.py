"""One script a system, for benchmarks.linking_speed."""
