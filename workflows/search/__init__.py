"""Searches a corpus, and changes many of its mentions as one action."""
