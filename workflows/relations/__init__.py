"""Reads, saves, suggests and adjudicates relations."""
