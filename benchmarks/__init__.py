"""Measurements of speed, memory and accuracy on public data."""
