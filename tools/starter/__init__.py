"""Trains the starter models on the public corpora."""
