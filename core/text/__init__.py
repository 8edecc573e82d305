"""Words, sentences, abbreviations and coordinations."""
