"""Readers and writers for corpus and vocabulary files."""
