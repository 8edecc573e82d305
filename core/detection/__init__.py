"""Finding mentions in text that has no annotations."""
