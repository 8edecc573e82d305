"""One reader for each format that vocabularies come in."""
