"""Linkers: from mentions in context to concepts."""
