"""Metrics over gold and predicted links."""
