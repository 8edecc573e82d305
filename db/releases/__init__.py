"""Corpus releases: their files, their documents and their samples."""
